"""The first screen: the top six, and the four figures to watch."""

from rich.text import Text

from edgerec.reports.contest import GetContest
from edgerec.reports.hours import GetHours, TopArticle
from edgerec.reports.operations import PlaybackStatus
from edgerec.reports.terminal import DASH, percent
from edgerec_tui.drawing import Canvas, Drawing, bar, grid, hour_chart, name_of, note
from edgerec_tui.frames import Frame
from edgerec_tui.pages.contest import teams
from edgerec_tui.panel import Page, Row

EARLIER_HOURS = 24


def _tile(title: str, figure: str, detail: str, canvas: Canvas) -> Drawing:
    text = Text(figure, "bold", no_wrap=True)
    if len(figure) + len(detail) < canvas.width:
        text.append(f" {detail}", f"not bold {canvas.palette.muted}")
    return Drawing(title, text)


def share(frame: Frame, canvas: Canvas) -> Drawing:
    part, total = (frame.hours[-1].share, frame.hours[-1].total) if frame.hours else (None, 0)
    return _tile(f"{frame.by[:-1].title()} share", percent(part), f"of {total:,}", canvas)


def ctr(frame: Frame, canvas: Canvas) -> Drawing:
    ours = frame[GetContest]
    return _tile("Contest CTR", percent(ours.ctr, 2), f"of {ours.out_of:,}", canvas)


def rate(frame: Frame, canvas: Canvas) -> Drawing:
    if isinstance(frame.server, PlaybackStatus):
        return _tile("Events played", f"{frame.server.events:,}", "", canvas)
    requests = f"and {frame.server.requests_per_second:,.1f} requests/s"
    return _tile("Events", f"{frame.server.events_per_second:,.1f}/s", requests, canvas)


def latency(frame: Frame, canvas: Canvas) -> Drawing:
    if isinstance(frame.server, PlaybackStatus) or frame.server.p99_ms is None:
        return _tile("Lookup p99", DASH, "no requests", canvas)
    return _tile("Lookup p99", f"{frame.server.p99_ms:.2f} ms", f"median {frame.server.p50_ms:.2f} ms", canvas)


def top_six(frame: Frame, canvas: Canvas) -> Drawing:
    hours, palette = frame.hours, canvas.palette
    title = f"Top 6 by {frame.by}, " + (f"{hours[-1].start[11:16]} hour" if frame.choice.hour else "this hour")
    if not frame.top:
        scope = " with a contest team" if frame.choice.scope == "contest" else ""
        return Drawing(title, note(f"No {frame.by}{scope} in this hour.", canvas))
    before = [entry.id for entry in hours[-2].top] if len(hours) > 1 else []
    table, most = grid("", "", "", "*", ">", ""), frame.top[0].count
    for row, entry in enumerate(frame.top):
        is_chosen = row == frame.choice.row
        table.add_row(
            Text(f"{'▸' if is_chosen else ' '}{row + 1}", "bold" if is_chosen else palette.muted),
            _movement(entry, row, before, canvas),
            palette.badge(entry.id),
            name_of(entry, "bold" if is_chosen else ""),
            f"{entry.count:,}",
            bar(entry.count / most, canvas.width // (5 if canvas.width < 100 else 3), palette.colour(entry.id)),
        )
        if canvas.height >= 11:
            table.add_row()
    return Drawing(title, table)


def _movement(entry: TopArticle, row: int, before: list[str], canvas: Canvas) -> Text:
    """Against the hour before."""
    if entry.id not in before:
        return Text("new" if before else "   ", canvas.palette.accent)
    places = before.index(entry.id) - row
    if not places:
        return Text(" = ", canvas.palette.muted)
    return Text(f"▲{places} ", canvas.palette.good) if places > 0 else Text(f"▼{-places} ", canvas.palette.bad)


def forecast(frame: Frame, canvas: Canvas) -> Drawing:
    table = grid("", "", "*")
    for rank, entry in enumerate(frame[GetHours].forecast, start=1):
        table.add_row(Text(str(rank), canvas.palette.muted), canvas.palette.badge(entry.id), name_of(entry))
        if canvas.height >= 11:
            table.add_row()
    return Drawing("Forecast for the coming hour", table if table.rows else note("Nothing to go on yet.", canvas))


def earlier(frame: Frame, canvas: Canvas) -> Drawing:
    table = grid("Hour", f"{frame.by.title()}>", "Share>", "Top 6", "Leader*", canvas=canvas)
    for hour in frame.hours[-2 : -min(canvas.height, EARLIER_HOURS) - 1 : -1]:
        table.add_row(
            hour.start[11:16],
            f"{hour.total:,}",
            percent(hour.share),
            Text().join(canvas.palette.badge(entry.id) for entry in hour.top),
            name_of(hour.top[0]) if hour.top else "",
        )
    return Drawing("Earlier hours", table if table.rows else note("This is the first hour.", canvas))


def traffic(frame: Frame, canvas: Canvas) -> Drawing:
    totals = [(hour.start, hour.total) for hour in frame.hours]
    return Drawing(f"{frame.by.title()} an hour", hour_chart(totals, canvas, canvas.palette.primary))


PAGE = Page(
    "Live",
    "The hour's top 6, with each one's move since the hour before. Share is their part of the hour. "
    "CTR is clicks on our lists over the requests that we answered.",
    (
        Row("tiles", (share, ctr, rate, latency)),
        Row("six", ((top_six, "double"), (forecast, "large"))),
        Row("", (earlier, (teams, "large"))),
        Row("large", (traffic,)),
    ),
    articles=lambda frame: frame.top,
)
