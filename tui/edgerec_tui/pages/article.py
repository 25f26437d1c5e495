"""One article's own page."""

from edgerec.reports.articles import GetArticle
from edgerec.reports.rules import GetWhy
from edgerec.reports.terminal import percent, plain
from edgerec_tui.charts import bar, hour_chart
from edgerec_tui.frames import Frame
from edgerec_tui.pages.audience import TILES, referrers
from edgerec_tui.panel import Canvas, Drawing, Page, Row, counted, panel, target_of
from edgerec_tui.tables import Table


@panel(GetArticle, explains={"Views, clicks": "Openings of the article, and clicks on its teasers, in the hours kept."})
def about(frame: Frame, canvas: Canvas) -> Drawing:
    article = frame[GetArticle]
    dated = "published" if article.published_at else "first seen"
    facts = [
        f"{dated} {(article.published_at or article.first_seen)[:16].replace('T', ' ')}",
        counted(sum(hour.views for hour in article.history), "view"),
        counted(sum(hour.clicks for hour in article.history), "click"),
        article.category and f"in {article.category}",
        article.author and f"by {article.author}",
        "" if article.recommendable else "unrecommendable",
    ]
    details = (", ".join(article.keywords or article.tags), article.url)
    lines = [
        canvas.name(article, "bold"),
        plain(", ".join(filter(None, facts))),
        *map(canvas.muted, filter(None, details)),
    ]
    return Drawing(f"Article {article.id}", lines)


@panel(
    GetWhy, explains={"Why": "Where it would stand in a list made now for an unknown reader, and what decides that."}
)
def why(frame: Frame, canvas: Canvas) -> Drawing:
    verdict = frame[GetWhy]
    rules = [plain(f"Rule: {rule.in_a_line()}", canvas.palette.accent) for rule in verdict.rules]
    return Drawing("For a new reader with no open page", canvas.prose(verdict.why) + rules)


@panel(GetArticle, explains={"An hour": "Its count in each hour since it was first read. The last hour is not over."})
def history(frame: Frame, canvas: Canvas) -> Drawing:
    hours = [(hour.start, getattr(hour, frame.by)) for hour in frame[GetArticle].history]
    chart = hour_chart(hours, canvas, canvas.palette.primary) if hours else canvas.note("Nobody has read it yet.")
    return Drawing(f"{frame.by.title()} an hour", chart)


@panel(
    GetArticle, explains={"Read right after": "Of the readers who went on from it of late, the share that chose each."}
)
def read_after(frame: Frame, canvas: Canvas) -> Drawing:
    followers = frame[GetArticle].read_after
    table = Table("*", ">", "#", empty="Nobody has gone on from it.", has_header=False)
    for entry in followers:
        shape = bar(entry.share, followers[0].share, canvas.palette.accent)
        table.add(canvas.name(entry), percent(entry.share), shape, target=target_of(entry))
    return Drawing("Read right after it, of late", table)


def layout(frame: Frame, is_large: bool) -> list[Row]:
    return [
        Row({about: 1}),
        *([TILES] if is_large else []),
        Row({why: 1}, most=8 if is_large else 4),
        Row({history: 1}, weight=1),
        Row({read_after: 3, referrers: 1}, most=10) if is_large else Row({read_after: 1}, most=3),
    ]


PAGE = Page("Article", layout)
