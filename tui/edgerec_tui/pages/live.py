"""The first screen: the top six, and the figures to watch."""

from rich.text import Text

from edgerec.reports.contest import GetContest
from edgerec.reports.hours import GetHours, TopArticle
from edgerec.reports.operations import PlaybackStatus, ServerReport
from edgerec.reports.terminal import DASH, percent
from edgerec_tui.charts import bar, hour_chart
from edgerec_tui.frames import Frame
from edgerec_tui.pages.audience import most_read, readers_now
from edgerec_tui.pages.boxes import boxes, teams
from edgerec_tui.panel import Canvas, Drawing, Page, Panel, Row, panel, target_of, tile
from edgerec_tui.tables import Table

EARLIER_HOURS = 48


@panel(GetHours, explains={"Share": "The part of the hour's clicks, or views, that went to its top 6."})
def share(frame: Frame, canvas: Canvas) -> Drawing:
    part, total = (frame.hours[-1].share, frame.hours[-1].total) if frame.hours else (None, 0)
    return tile(f"{frame.by[:-1].title()} share", percent(part), f"of {total:,}", canvas)


def _ctr(title: str) -> Panel:
    @panel(
        explains={title: "Click-through rate: clicks on our lists over the requests that we answered, for all time."}
    )
    def draw(frame: Frame, canvas: Canvas) -> Drawing:
        ours = frame[GetContest]
        return tile(title, percent(ours.ctr, 2), f"of {ours.out_of:,}", canvas)

    return draw


our_ctr, contest_ctr = _ctr("Our CTR"), _ctr("Contest CTR")


@panel(explains={"Events": "Views, clicks and other events that the server takes, for all publishers."})
def rate(frame: Frame, canvas: Canvas) -> Drawing:
    if not isinstance(server := frame.server, ServerReport):
        return tile("Events played", f"{server.events if server else 0:,}", "", canvas)
    return tile(
        "Events", f"{server.events_per_second:,.1f}/s", f"and {server.requests_per_second:,.1f} lookups/s", canvas
    )


@panel(explains={"Lookup p99": "99 in 100 requests for a list were answered within this time, in the last 10 seconds."})
def latency(frame: Frame, canvas: Canvas) -> Drawing:
    if not isinstance(server := frame.server, ServerReport) or server.p99_ms is None:
        return tile("Lookup p99", DASH, "no requests", canvas)
    return tile("Lookup p99", f"{server.p99_ms:.2f} ms", f"median {server.p50_ms:.2f} ms", canvas)


@panel(
    GetHours,
    explains={
        "Top 6": "The hour's most clicked, or most viewed, articles. Views lead where clicks are few.",
        "▲2 ▼1 = new": "An article's move since the hour before.",
        "A, B, ·": "An article keeps its letter and colour from hour to hour; a dot was on top for one hour only.",
    },
    is_table=True,
)
def top_six(frame: Frame, canvas: Canvas) -> Drawing:
    hours, palette = frame.hours, canvas.palette
    when = f"{hours[-1].start[11:16]} hour" if frame.choice.hour and hours else "this hour"
    scope = " with a contest team" if frame.choice.scope == "contest" else ""
    before = [entry.id for entry in hours[-2].top] if len(hours) > 1 else []
    table = Table("", "", "", "*", ">", "#", empty=f"No {frame.by}{scope} in this hour.", has_header=False)
    for row, entry in enumerate(frame.top):
        table.add(
            str(row + 1),
            _movement(entry, row, before, canvas),
            palette.badge(entry.id),
            canvas.name(entry),
            f"{entry.count:,}",
            bar(entry.count, frame.top[0].count, palette.colour(entry.id)),
            target=target_of(entry),
        )
    return Drawing(f"Top 6 by {frame.by}, {when}", table)


def _movement(entry: TopArticle, row: int, before: list[str], canvas: Canvas) -> Text:
    """Against the hour before."""
    if entry.id not in before:
        return Text("new" if before else "", canvas.palette.accent)
    places = before.index(entry.id) - row
    if not places:
        return canvas.muted(" = ")
    return Text(f"▲{places} ", canvas.palette.good) if places > 0 else Text(f"▼{-places} ", canvas.palette.bad)


@panel(GetHours, explains={"Forecast": "The next hour's top 6, judged mostly by the last few minutes."}, is_table=True)
def forecast(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("", "", "*", empty="Nothing to go on yet.", has_header=False)
    for rank, entry in enumerate(frame[GetHours].forecast, start=1):
        table.add(str(rank), canvas.palette.badge(entry.id), canvas.name(entry), target=target_of(entry))
    return Drawing("Forecast for the coming hour", table)


@panel(GetHours, explains={"Earlier hours": "Each hour's total, its top 6 by letter, and its number 1."}, is_table=True)
def earlier(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("Hour", f"{frame.by.title()}>", "Share>", "Top 6", "Leader*", empty="This is the first hour.")
    for hour in frame.hours[-2 : -EARLIER_HOURS - 2 : -1]:
        table.add(
            hour.start[11:16],
            f"{hour.total:,}",
            percent(hour.share),
            Text().join(canvas.palette.badge(entry.id) for entry in hour.top),
            canvas.name(hour.top[0]) if hour.top else "",
            target=target_of(hour.top[0]) if hour.top else None,
        )
    return Drawing("Earlier hours", table)


@panel(GetHours, explains={"An hour": "The total of each hour. The present one is not over."})
def traffic(frame: Frame, canvas: Canvas) -> Drawing:
    totals = [(hour.start, hour.total) for hour in frame.hours]
    return Drawing(f"{frame.by.title()} an hour", hour_chart(totals, canvas, canvas.palette.primary))


def layout(frame: Frame, is_large: bool) -> list[Row]:
    has_lists = frame.has_contest or bool(frame[GetContest].out_of)
    has_server = isinstance(frame.server, ServerReport)
    shown = {
        share: True,
        contest_ctr if frame.has_contest else our_ctr: has_lists,
        readers_now: True,
        rate: isinstance(frame.server, PlaybackStatus) or (has_server and (is_large or not has_lists)),
        latency: has_server,
    }
    tiles = Row({each: 1 for each, is_shown in shown.items() if is_shown})
    if not is_large:
        return [tiles, Row({top_six: 1}, least=6), Row({earlier: 1}, weight=1)]
    board = {teams if frame.has_contest else boxes: 2} if has_lists else {}
    return [
        tiles,
        Row({top_six: 3, forecast: 2}, least=6),
        Row({earlier: 5, most_read: 6}, weight=1),
        Row({traffic: 3, **board}, most=8),
    ]


PAGE = Page("Live", layout)
