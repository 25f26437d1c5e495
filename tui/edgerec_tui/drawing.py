"""Small drawing tools. Shape carries the meaning and colour only repeats it, so all reads without colour."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from edgerec.reports.terminal import plain
from edgerec_tui.frames import Listed
from edgerec_tui.palette import Palette

T = TypeVar("T")
_EIGHTHS_ACROSS = " ▏▎▍▌▋▊▉█"
_EIGHTHS_UP = " ▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Canvas:
    """The room that a panel has, and its colours."""

    width: int
    height: int
    palette: Palette


@dataclass(frozen=True)
class Drawing:
    title: str
    body: RenderableType


def name_of(article: Listed, style: str = "") -> Text:
    return plain(article.title or article.id, style)


def note(text: str, canvas: Canvas) -> Text:
    return Text(text, canvas.palette.muted)


def grid(*columns: str, canvas: Canvas | None = None) -> Table:
    """A table whose cells never wrap. A column's name ends in > if it is set right, and in * if it takes the slack.

    With a canvas the names are shown as a header.
    """
    header_style = canvas.palette.muted if canvas else ""
    table = Table(
        box=None,
        padding=(0, 2 if canvas and canvas.width > 110 else 1, 0, 0),
        pad_edge=False,
        expand=True,
        show_header=bool(canvas),
        header_style=header_style,
    )
    for name in columns:
        justify: Literal["left", "right"] = "right" if name.endswith(">") else "left"
        ratio = 1 if name.endswith("*") else None
        table.add_column(name.rstrip(">*"), justify=justify, ratio=ratio, no_wrap=True, overflow="ellipsis")
    return table


def bar(fraction: float | None, width: int, style: str) -> Text:
    whole, part = divmod(round(min(fraction or 0, 1) * width * 8), 8)
    return Text(("█" * whole + _EIGHTHS_ACROSS[part].strip()).ljust(width), style)


def sparkline(values: Sequence[float], step: int) -> str:
    most = max(values) or 1
    return "".join((_EIGHTHS_UP[max(round(value / most * 8), 1)] * (step - 1)).ljust(step) for value in values)


def in_view(rows: list[T], chosen: int, room: int) -> list[tuple[bool, T]]:
    """Scrolls so that the chosen row shows, and marks it."""
    first = max(chosen - max(room, 1) + 1, 0)
    return [(number == chosen, row) for number, row in enumerate(rows[first : first + room], start=first)]


def hour_chart(
    hours: Sequence[tuple[str, float | None]], canvas: Canvas, style: str, ceiling: float | None = None
) -> RenderableType:
    """A column for each of the latest (start, value) pairs that fit. No value is a dot, which is not zero."""
    top_label = f"{ceiling or max((value or 0 for _, value in hours), default=0):,}"
    room = max(canvas.width - len(top_label) - 1, 1)
    step = max(1, min(room // max(len(hours), 1), 4))
    hours = hours[-(room // step) :]
    ceiling = ceiling or max((value or 0 for _, value in hours), default=0) or 1
    height, muted, lines = max(canvas.height - 1, 1), canvas.palette.muted, []
    for level in reversed(range(height)):
        label = f"{ceiling:,}" if level == height - 1 else "" if level else "0"
        line = Text(f"{label:>{len(top_label)}} ", muted, no_wrap=True)
        for _, value in hours:
            if value is None:
                line.append(("·" if level == 0 else "").ljust(step))
            else:
                eighths = max(round(value / ceiling * height * 8), value > 0) - level * 8
                line.append((_EIGHTHS_UP[min(max(eighths, 0), 8)] * max(step - 1, 1)).ljust(step), style)
        lines.append(line)
    return Group(*lines, Text(" " * (len(top_label) + 1) + _hour_axis(hours, step), muted, no_wrap=True))


def _hour_axis(hours: Sequence[tuple[str, float | None]], step: int) -> str:
    axis = ""
    for index, (start, _) in enumerate(hours):
        clock = start[11:13]
        label = start[5:10] if clock == "00" else f"{clock}h"
        if int(clock) % (6 if step < 3 else 3) == 0 and index * step + len(label) <= len(hours) * step:
            axis = axis.ljust(index * step) + label
    return axis
