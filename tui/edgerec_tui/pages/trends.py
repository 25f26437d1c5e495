"""Trend scores: what does better or worse than its positions would explain."""

from rich.text import Text

from edgerec.reports.terminal import percent
from edgerec.reports.trends import ArticleTrend, GetTrends
from edgerec_tui.charts import sparkline, whisker
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Page, Row, panel, target_of
from edgerec_tui.tables import Table

NO_DATA = "No data: trend scores need shown events, and clicks on those teasers."


def _colour(row: ArticleTrend, canvas: Canvas) -> str:
    """Only where the interval leaves out zero."""
    low, high = row.interval or (0, 0)
    return canvas.palette.good if low > 0 else canvas.palette.bad if high < 0 else ""


@panel(
    GetTrends,
    explains={
        "Expected": "The clicks that an average article would have got in the same boxes, positions and devices.",
        "Trend": "Clicks against those expected: +50% is half as many again. With few clicks it is held near zero.",
        "95 %": "Where the true trend probably lies. While it crosses zero, ┼, the trend may be chance.",
    },
    is_table=True,
)
def scores(frame: Frame, canvas: Canvas) -> Drawing:
    trends = frame[GetTrends]
    table = Table("Article*", "Clicks>", "Expected>", "Trend>", "95 %>", "#?", empty=NO_DATA)
    reach = max([1, *(abs(row.trend) for row in trends.articles)])
    for row in trends.articles:
        colour = _colour(row, canvas)
        table.add(
            canvas.name(row),
            f"{row.clicks:,}",
            f"{row.expected:,.1f}",
            Text(f"{row.trend:+.0%}", colour),
            canvas.muted("{:+.0%} to {:+.0%}".format(*row.interval) if row.interval else ""),
            whisker(row.trend, row.interval, reach, colour or canvas.palette.muted) if row.interval else "",
            target=target_of(row),
        )
    whole = f"; the page as a whole is at {trends.page.trend:+.0%} this hour" if trends.page else ""
    return Drawing(f"Trends{whole}", table)


def _short_list(title: str, rows: list[ArticleTrend], canvas: Canvas) -> Drawing:
    table = Table("*", ">", empty="None for sure.", has_header=False)
    for row in rows:
        table.add(canvas.name(row), Text(f"{row.trend:+.0%}", _colour(row, canvas)), target=target_of(row))
    return Drawing(title, table)


@panel(GetTrends, explains={"Hidden gems": "Surely above what is expected, and little promoted."}, is_table=True)
def hidden_gems(frame: Frame, canvas: Canvas) -> Drawing:
    return _short_list("Hidden gems", frame[GetTrends].hidden_gems, canvas)


@panel(GetTrends, explains={"Over-promoted": "Surely below what is expected, and much promoted."}, is_table=True)
def over_promoted(frame: Frame, canvas: Canvas) -> Drawing:
    return _short_list("Over-promoted", frame[GetTrends].over_promoted, canvas)


@panel(
    GetTrends, explains={"By position": "How a box's click rate falls from its first slot to its last."}, is_table=True
)
def curves(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("", "", ">", ">", "#", empty="No box has enough clicks yet.", has_header=False)
    for curve in frame[GetTrends].curves:
        first, last = curve.positions[0], curve.positions[-1]
        table.add(
            (curve.widget or "(no name)")[:24],
            canvas.muted((curve.device or "")[:12]),
            f"{percent(first.ctr, 2)} at {first.position}",
            canvas.muted(f"{percent(last.ctr, 2)} at {last.position}"),
            sparkline([point.ctr for point in curve.positions], canvas.palette.accent),
        )
    return Drawing("An average article's CTR, position by position", table)


def layout(frame: Frame, is_large: bool) -> list[Row]:
    if frame.has(GetTrends) and not frame[GetTrends].articles:
        return [Row({scores: 1}, weight=1)]
    most = 8 if is_large else 3
    return [Row({scores: 1}, weight=1), Row({hidden_gems: 1, over_promoted: 1}, most=most), Row({curves: 1}, most=most)]


PAGE = Page("Trends", layout)
