"""Errors that are meant for users, and are shown without a traceback."""


class UserError(Exception):
    """A command cannot go on. The message is one line that names the cause and the way out."""


class BadInput(Exception):
    """One event, request or line is unusable; the ones around it are not affected.

    `kind` is a short fixed phrase to count by, so it never holds the sender's text.
    """

    def __init__(self, kind: str, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.kind = kind
        self.status = status
        # Whose input it was, where that is known.
        self.publisher = ""


class NotFound(BadInput):
    def __init__(self, reason: str) -> None:
        super().__init__("not found", reason, status=404)


def quoted(value: object, width: int = 60) -> str:
    """A sender's value, made short and free of control characters for a message."""
    text = repr(value[:width] if isinstance(value, str | list) else value)
    return text if len(text) <= width else text[: width - 3] + "..."
