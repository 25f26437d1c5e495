"""Trend scores: what does better or worse than its positions would explain."""

from rich.text import Text

from edgerec.reports.terminal import percent, plain
from edgerec.reports.trends import ArticleTrend, GetTrends
from edgerec_tui.drawing import Canvas, Drawing, bar, grid, in_view, name_of, note, sparkline
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Page, Row


def _trend(row: ArticleTrend, canvas: Canvas) -> Text:
    """Coloured only where the interval leaves out zero."""
    low, high = row.interval or (0, 0)
    return Text(f"{row.trend:+.0%}", canvas.palette.good if low > 0 else canvas.palette.bad if high < 0 else "")


def scores(frame: Frame, canvas: Canvas) -> Drawing:
    trends = frame[GetTrends]
    if not (trends.articles and trends.page):
        return Drawing("Trends", note("No data: trend scores need shown events, and clicks on those teasers.", canvas))
    table = grid("", "Article*", "Clicks>", "Expected>", "Trend>", "95 %>", "Actual / expected", canvas=canvas)
    most = max(max(row.clicks, row.expected) for row in trends.articles) or 1
    width = 9 if canvas.width < 100 else canvas.width // 8
    for is_chosen, row in in_view(trends.articles, frame.choice.row, canvas.height - 1):
        table.add_row(
            "▸" if is_chosen else " ",
            name_of(row, "bold" if is_chosen else ""),
            f"{row.clicks:,}",
            f"{row.expected:,.1f}",
            _trend(row, canvas),
            note("{:+.0%}..{:+.0%}".format(*row.interval) if row.interval else "", canvas),
            bar(row.clicks / most, width, canvas.palette.primary)
            + " "
            + bar(row.expected / most, width, canvas.palette.muted),
        )
    return Drawing(f"Trends; the page as a whole is at {trends.page.trend:+.0%} this hour", table)


def _short_list(title: str, rows: list[ArticleTrend], canvas: Canvas) -> Drawing:
    table = grid("*", ">")
    for row in rows:
        table.add_row(name_of(row), _trend(row, canvas))
    return Drawing(title, table if rows else note("None for sure.", canvas))


def hidden_gems(frame: Frame, canvas: Canvas) -> Drawing:
    return _short_list("Hidden gems", frame[GetTrends].hidden_gems, canvas)


def over_promoted(frame: Frame, canvas: Canvas) -> Drawing:
    return _short_list("Over-promoted", frame[GetTrends].over_promoted, canvas)


def curves(frame: Frame, canvas: Canvas) -> Drawing:
    table = grid("", "", ">", "*", ">")
    for curve in frame[GetTrends].curves:
        rates = [point.ctr for point in curve.positions]
        table.add_row(
            plain((curve.widget or "no widget")[:24]),
            plain((curve.device or "")[:12], canvas.palette.muted),
            percent(rates[0], 2),
            Text(sparkline(rates, 2 if canvas.width < 120 else 5), canvas.palette.accent),
            note(f"{percent(rates[-1], 2)} at {curve.positions[-1].position}", canvas),
        )
    return Drawing("An average article's CTR, position by position", table)


PAGE = Page(
    "Trends",
    "Trend is an article's clicks against what an average one would get in the same widgets, positions and "
    "devices. A hidden gem is surely above that and little promoted; an over-promoted article is surely below.",
    (Row("", (scores,)), Row("five tall", (hidden_gems, over_promoted)), Row("curves tall", (curves,))),
    extra=(GetTrends,),
    articles=lambda frame: frame[GetTrends].articles,
)
