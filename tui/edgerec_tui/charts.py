"""Bars and charts. Shape carries the meaning and colour only repeats it, so all reads without colour."""

from collections.abc import Callable, Sequence

from rich.text import Text

from edgerec.reports.terminal import decimal
from edgerec_tui.panel import Canvas, Chart

_EIGHTHS_UP = " ▁▂▃▄▅▆▇█"
_WIDEST_COLUMN = 9


def bar(part: float | None, whole: float, style: str) -> Callable[[int], Text]:
    share = min((part or 0) / (whole or 1), 1)
    return lambda width: Text("■" * max(round(share * width), share > 0), style)


def whisker(value: float, ends: Sequence[float], reach: float, style: str) -> Callable[[int], Text]:
    """A value and its interval, on a scale from -reach to reach with zero in the middle."""

    def draw(width: int) -> Text:
        half = (width - 1) // 2
        low, at, high = (half + round(max(min(each / reach, 1), -1) * half) for each in (ends[0], value, ends[1]))
        line = ["─" if low <= place <= high else " " for place in range(2 * half + 1)]
        line[half] = "┼" if ends[0] <= 0 <= ends[1] else "│"
        line[at] = "●"
        return Text("".join(line), style)

    return draw


def sparkline(values: Sequence[float], style: str) -> Callable[[int], Text]:
    def draw(width: int) -> Text:
        most, step = max(values) or 1, max(min(width // len(values), _WIDEST_COLUMN), 1)
        return Text("".join(_column(max(round(value / most * 7), 1), step) for value in values), style)

    return draw


def _column(eighths: int, step: int) -> str:
    return (_EIGHTHS_UP[min(max(eighths, 0), 8)] * max(step - 1, 1)).ljust(step)


def column_chart(
    points: Sequence[tuple[str, float | None]],
    canvas: Canvas,
    style: str,
    ceiling: float | None = None,
    digits: int = 0,
) -> Chart:
    """A column for each of the latest (label, value) pairs that fit. No value is a dot, which is not zero."""
    margin = len(decimal(ceiling or max((value or 0 for _, value in points), default=0), digits)) + 1
    room = max(canvas.width - margin, 1)
    step = max(1, min(room // max(len(points), 1), _WIDEST_COLUMN))
    points = points[-(room // step) :]
    top, muted = ceiling or max((value or 0 for _, value in points), default=0) or 1, canvas.palette.muted
    axis = ""
    for index, (label, _) in enumerate(points):
        start = min(index * step, room - len(label))
        if label and (not axis or start > len(axis)):
            axis = axis.ljust(start) + label

    def draw(height: int) -> list[Text]:
        has_axis = bool(axis) and height > 4
        levels, lines = height - has_axis, []
        for level in reversed(range(levels)):
            label = decimal(top, digits) if level == levels - 1 else "" if level else "0"
            columns = (
                ("" if level else "·").ljust(step)
                if value is None
                else _column(max(round(value / top * levels * 8), value > 0) - level * 8, step)
                for _, value in points
            )
            lines.append(Text.assemble((f"{label} ".rjust(margin), muted), ("".join(columns), style)))
        return lines + [Text(" " * margin + axis, muted)] * has_axis

    return draw


def hour_chart(
    hours: Sequence[tuple[str, float | None]], canvas: Canvas, style: str, ceiling: float | None = None
) -> Chart:
    """Takes each hour's start and its value."""
    every = 3 if canvas.width > 3 * len(hours) else 6 if canvas.width > 2 * len(hours) else 12

    def label(start: str) -> str:
        clock = start[11:13]
        return start[5:10] if clock == "00" else "" if int(clock) % every else f"{clock}h"

    return column_chart([(label(start), value) for start, value in hours], canvas, style, ceiling)
