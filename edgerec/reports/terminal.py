"""Users' text and figures, made fit for a terminal."""

from rich.text import Text

DASH = "\N{EN DASH}"


def printable(text: str) -> str:
    """Escape codes, line breaks and direction overrides lose their power."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() else " " if char.isspace() else "\N{REPLACEMENT CHARACTER}"
        for char in text
        if char not in "\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{ZERO WIDTH JOINER}\N{ZERO WIDTH NON-JOINER}"
    )


def plain(text: str, style: str = "") -> Text:
    """Never read as markup."""
    return Text(printable(text), style)


def percent(fraction: float | None, digits: int = 1) -> str:
    """A ratio with no denominator is a dash, not 0."""
    return DASH if fraction is None else f"{fraction * 100:.{digits}f}%"


def decimal(number: float | None, digits: int = 2) -> str:
    return DASH if number is None else f"{number:,.{digits}f}"


def interval(fractions: list[float] | None, digits: int = 2) -> str:
    return f"{fractions[0] * 100:.{digits}f}{DASH}{percent(fractions[1], digits)}" if fractions else DASH
