"""One article's own page."""

from rich.console import Group
from rich.text import Text

from edgerec.reports.articles import GetArticle
from edgerec.reports.rules import GetWhy
from edgerec.reports.terminal import DASH, percent, plain
from edgerec_tui.drawing import Canvas, Drawing, bar, grid, hour_chart, in_view, name_of, note
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Page, Row


def about(frame: Frame, canvas: Canvas) -> Drawing:
    article = frame[GetArticle]
    dated = "published" if article.published_at else "first seen"
    facts = [
        f"{dated} {(article.published_at or article.first_seen)[:16].replace('T', ' ')}",
        f"{sum(hour.views for hour in article.history):,} views",
        f"{sum(hour.clicks for hour in article.history):,} clicks",
        article.category and f"in {article.category}",
        "" if article.recommendable else "unrecommendable",
    ]
    table = grid("*")
    table.add_row(Text.assemble(canvas.palette.badge(article.id), " ", name_of(article, "bold")))
    table.add_row(plain(", ".join(filter(None, facts))))
    table.add_row(plain(", ".join(article.keywords or article.tags) or article.url or DASH, canvas.palette.muted))
    return Drawing(f"Article {article.id}", table)


def why(frame: Frame, canvas: Canvas) -> Drawing:
    verdict = frame[GetWhy]
    rules = [plain(f"Rule: {rule.in_a_line()}", canvas.palette.accent) for rule in verdict.rules]
    return Drawing("For a new reader with no open page", Group(plain(verdict.why), *rules))


def history(frame: Frame, canvas: Canvas) -> Drawing:
    hours = [(hour.start, getattr(hour, frame.by)) for hour in frame[GetArticle].history]
    return Drawing(f"{frame.by.title()} an hour", hour_chart(hours, canvas, canvas.palette.primary))


def read_after(frame: Frame, canvas: Canvas) -> Drawing:
    followers, table = frame[GetArticle].read_after, grid("", "*", ">", "")
    for is_chosen, entry in in_view(followers, frame.choice.row, canvas.height):
        table.add_row(
            "▸" if is_chosen else " ",
            name_of(entry, "bold" if is_chosen else ""),
            percent(entry.share),
            bar(entry.share / followers[0].share, canvas.width // 4, canvas.palette.accent),
        )
    return Drawing("Read right after it, of late", table if followers else note("Nobody has gone on from it.", canvas))


PAGE = Page(
    "Article",
    "Why an article is or is not shown, its hourly history, and where its readers went next.",
    (Row("five", (about,)), Row("five", (why,)), Row("", (history,)), Row("five tall", (read_after,))),
    articles=lambda frame: frame[GetArticle].read_after,
)
