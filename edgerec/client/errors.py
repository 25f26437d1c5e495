"""What a call can raise."""

from collections.abc import Sequence
from typing import Any

from edgerec.domain.errors import UserError
from edgerec.reports.calls import Refusal


class ClientError(UserError):
    # From `send`: the events with no receipt. They have their ids, so it is safe to send them again.
    unsent: Sequence[dict[str, Any]] = ()


class Unavailable(ClientError):
    """No usable answer came in time. The server may have done what was asked."""


class Busy(Unavailable):
    """The server is overloaded or cannot store, and asks for the same again later."""

    def __init__(self, message: str, retry_after: float = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class WrongToken(ClientError):
    """The server does not know the token."""


class Refused(ClientError):
    """The server found fault with what was sent."""

    def __init__(self, reply: Refusal, status: int) -> None:
        # Pickling, as by a task queue, passes these arguments again.
        super().__init__(reply, status)
        self.reply, self.status = reply, status

    def __str__(self) -> str:
        return self.reply.error
