"""The day as a grid of hours and ranks, after figure 2 of the NewsREEL paper."""

from collections import Counter

from rich.text import Text

from edgerec.reports.hours import GetHours, HourRow
from edgerec.reports.terminal import DASH
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Page, Row, panel, target_of
from edgerec_tui.tables import Table

HOURS, RANKS = 24, 6
_MARGIN = 4
# From this width on, a cell also has room for its count.
_ROOMY_CELL = 6


def day_in_view(frame: Frame) -> list[HourRow]:
    """The last 24 hours, or the earlier 24 that hold the chosen one."""
    hours = frame.all_hours
    days_back = (len(hours) - len(frame.hours)) // HOURS
    return hours[: len(hours) - days_back * HOURS][-HOURS:]


@panel(
    GetHours,
    explains={
        "The grid": "Each column is an hour's top 6. An article keeps its letter and colour as it moves through the "
        "ranks; one that was on top for a single hour is a grey dot.",
        "%": "The top 6's share of that hour.",
    },
)
def hour_grid(frame: Frame, canvas: Canvas) -> Drawing:
    hours, palette = day_in_view(frame), canvas.palette
    if not hours:
        return Drawing("The day", canvas.note("No traffic yet."))
    width, chosen = max((canvas.width - _MARGIN) // HOURS, 1), frame.hours[-1]
    is_roomy, row = width >= _ROOMY_CELL, min(canvas.row, len(frame.top) - 1)

    def line(label: str, cells: list[Text]) -> Text:
        return Text.assemble((label.ljust(_MARGIN), palette.muted), *cells)

    def cell(hour: HourRow, rank: int, shows_count: bool) -> Text:
        entry = hour.top[rank] if rank < len(hour.top) else None
        text = (_short(entry.count) if shows_count else palette.letter(entry.id)) if entry else " "
        if hour is chosen and rank == row and not shows_count:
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
    lines += [
        line("", [palette.badge(entry.id), Text(" "), canvas.name(entry, "bold")]) for entry in frame.top[row:][:1]
    ]
    title = f"Top 6 by {frame.by} in each hour, from {hours[0].start[:10]}; % is their share"
    return Drawing(title, lines, [target_of(entry) for entry in frame.top])


def _short(count: int) -> str:
    return str(count) if count < 10_000 else f"{count // 1000}k"


@panel(GetHours, explains={"Hours": "How many of these hours the article spent in the top 6."}, is_table=True)
def legend(frame: Frame, canvas: Canvas) -> Drawing:
    hours, palette = day_in_view(frame), canvas.palette
    entries = {entry.id: entry for hour in hours for entry in hour.top}
    stays = Counter(entry.id for hour in hours for entry in hour.top)
    ranks = [{entry.id: str(rank) for rank, entry in enumerate(hour.top, 1)} for hour in hours]
    table = Table("", "Article*", "Hours>", "Rank in each hour", empty="No traffic yet.")
    for id, count in stays.most_common():
        path = (" " * (canvas.width > 120)).join(hour.get(id, "·") for hour in ranks)
        table.add(
            palette.badge(id),
            canvas.name(entries[id]),
            str(count),
            Text(path, palette.colour(id)),
            target=target_of(entries[id]),
        )
    return Drawing("Who stayed longest", table)


def layout(frame: Frame, is_large: bool) -> list[Row]:
    return [Row({hour_grid: 1}, most=2 * RANKS + 3), Row({legend: 1}, weight=1)]


PAGE = Page("Day", layout)
