"""The day as a grid of hours and ranks, after figure 2 of the NewsREEL paper."""

from collections import Counter

from rich.console import Group
from rich.text import Text

from edgerec.reports.hours import HourRow
from edgerec.reports.terminal import DASH
from edgerec_tui.drawing import Canvas, Drawing, grid, name_of, note
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Page, Row

HOURS, RANKS = 24, 6
_MARGIN = 4


def day_in_view(frame: Frame) -> list[HourRow]:
    """The last 24 hours, or the earlier 24 that hold the chosen one."""
    hours = frame.all_hours
    days_back = (len(hours) - len(frame.hours)) // HOURS
    return hours[: len(hours) - days_back * HOURS][-HOURS:]


def hour_grid(frame: Frame, canvas: Canvas) -> Drawing:
    hours, palette = day_in_view(frame), canvas.palette
    if not hours:
        return Drawing("The day", note("No traffic yet.", canvas))
    width, chosen = max((canvas.width - _MARGIN) // HOURS, 1), frame.hours[-1]
    is_roomy = width >= 6 and canvas.height >= 2 * RANKS + 2

    def line(label: str, cells: list[Text]) -> Text:
        return Text.assemble((label.ljust(_MARGIN), palette.muted), *cells, no_wrap=True, overflow="crop")

    def cell(hour: HourRow, rank: int, shows_count: bool) -> Text:
        entry = hour.top[rank] if rank < len(hour.top) else None
        text = (_short(entry.count) if shows_count else palette.letter(entry.id)) if entry else " "
        if hour is chosen and rank == frame.choice.row and not shows_count:
            text = f"[{text}]"
        style = palette.filled(entry.id) if entry else ""
        return Text.assemble((text.center(width - is_roomy)[:width], style), " " * is_roomy)

    def heading(text: str, hour: HourRow) -> Text:
        return Text(text.center(width - is_roomy).ljust(width), "bold underline" if hour is chosen else palette.muted)

    lines = [line("", [heading(hour.start[11 : 16 if is_roomy else 13], hour) for hour in hours])]
    for rank in range(RANKS):
        lines.append(line(f"#{rank + 1}", [cell(hour, rank, False) for hour in hours]))
        if is_roomy:
            lines.append(line("", [cell(hour, rank, True) for hour in hours]))
    shares = [DASH if hour.share is None else f"{hour.share * 100:.0f}" for hour in hours]
    lines.append(line("%", list(map(heading, shares, hours))))
    return Drawing(f"Top 6 by {frame.by} in each hour, from {hours[0].start[:10]}; % is their share", Group(*lines))


def _short(count: int) -> str:
    return str(count) if count < 10_000 else f"{count // 1000}k"


def legend(frame: Frame, canvas: Canvas) -> Drawing:
    hours, palette = day_in_view(frame), canvas.palette
    entries = {entry.id: entry for hour in hours for entry in hour.top}
    stays = Counter(entry.id for hour in hours for entry in hour.top)
    chosen = [entry.id for entry in frame.top[frame.choice.row :][:1]]
    listed = [id for id, count in stays.most_common(canvas.height - 1) if count > 1]
    if chosen and chosen[0] not in listed:
        listed = [*listed[: canvas.height - 2], *chosen]
    table = grid("", "", "Article*", "Hours>", "Rank in each hour", canvas=canvas)
    for id in listed:
        ranks = [{entry.id: str(rank) for rank, entry in enumerate(hour.top, 1)}.get(id, "·") for hour in hours]
        table.add_row(
            "▸" if id in chosen else " ",
            palette.badge(id),
            name_of(entries[id], "bold" if id in chosen else ""),
            str(stays[id]),
            Text(("" if canvas.width < 120 else "  ").join(ranks), palette.colour(id)),
        )
    return Drawing("Who stayed; · is a one-hour visitor", table)


PAGE = Page(
    "Day",
    "Each column is an hour's top 6. An article keeps its letter and colour as it moves through the ranks; "
    "one that was on top for a single hour is a grey dot.",
    (Row("day", (hour_grid,)), Row("", (legend,))),
    articles=lambda frame: frame.top,
)
