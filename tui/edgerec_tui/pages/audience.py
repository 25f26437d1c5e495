"""Who is reading, what, for how long, and from where."""

from typing import Literal

from edgerec.reports.audience import GetAudience
from edgerec.reports.terminal import DASH, percent
from edgerec_tui.charts import bar, column_chart
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Page, Panel, Row, panel, target_of, tile
from edgerec_tui.tables import Table

PERIODS = {"live": "in the last 30 min", "today": "today", "week": "in the last 7 days"}
READERS_NOW = {"Readers now": "Readers who were active in the last 5 minutes, anonymous ones too."}
ENGAGED = {"Engaged": "The mean time spent reading an article, in minutes and seconds, of the reads that were timed."}
GO_ON = {"Go on": "Recirculation: the share of views after which the reader opened another article."}


def _minutes(seconds: float | None) -> str:
    return DASH if seconds is None else "{}:{:02}".format(*divmod(round(seconds), 60))


def _when(frame: Frame) -> str:
    return PERIODS[frame[GetAudience].period]


@panel(GetAudience, explains=READERS_NOW)
def readers_now(frame: Frame, canvas: Canvas) -> Drawing:
    return tile("Readers now", f"{frame[GetAudience].readers_now:,}", "in 5 min", canvas)


@panel(GetAudience, explains={"Views": "Articles opened in the period."})
def views(frame: Frame, canvas: Canvas) -> Drawing:
    return tile("Views", f"{frame[GetAudience].views:,}", _when(frame).replace("the last ", ""), canvas)


@panel(GetAudience, explains=ENGAGED)
def engaged(frame: Frame, canvas: Canvas) -> Drawing:
    seconds = frame[GetAudience].engaged_seconds
    return tile("Engaged", _minutes(seconds), "not timed" if seconds is None else "a read", canvas)


@panel(GetAudience, explains=GO_ON)
def go_on(frame: Frame, canvas: Canvas) -> Drawing:
    return tile("Go on", percent(frame[GetAudience].recirculation), "of views", canvas)


@panel(GetAudience, explains={"Now": "An article's readers in the last 5 minutes."} | ENGAGED | GO_ON, is_table=True)
def most_read(frame: Frame, canvas: Canvas) -> Drawing:
    rows, is_live = frame[GetAudience].articles, frame[GetAudience].period == "live"
    table = Table("Article*", "Now>", "Views>", "Engaged>?", "Go on>?", "Section?", "#?", empty="Nothing was read.")
    sizes = [row.readers_now if is_live else row.views for row in rows]
    for row, size in zip(rows, sizes, strict=True):
        table.add(
            canvas.name(row),
            f"{row.readers_now:,}",
            f"{row.views:,}",
            _minutes(row.engaged_seconds),
            percent(row.recirculation, 0),
            canvas.muted(row.section or ""),
            bar(size, sizes[0], canvas.palette.primary),
            target=target_of(row),
        )
    return Drawing("Being read now" if is_live else f"Most read {_when(frame)}", table)


@panel(
    GetAudience,
    explains={"Rising": "Views a minute in the last 10 minutes, as a multiple of those in the 20 before."},
    is_table=True,
)
def rising(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("*", ">", empty="Nothing is clearly rising.", has_header=False)
    for row in frame[GetAudience].rising:
        table.add(canvas.name(row), f"{row.growth:.1f}x", target=target_of(row))
    return Drawing("Rising", table)


@panel(GetAudience, explains={"Views a minute": "The last 30 minutes. The last one is not over."})
def by_minute(frame: Frame, canvas: Canvas) -> Drawing:
    counts = frame[GetAudience].views_by_minute
    ages = range(len(counts) - 1, -1, -1)
    labels = ("" if age % 10 else f"-{age} min" if age else "now" for age in ages)
    return Drawing(
        "Views a minute", column_chart(list(zip(labels, counts, strict=True)), canvas, canvas.palette.primary)
    )


def _breakdown(kind: Literal["sections", "authors", "referrers"], meaning: str) -> Panel:
    @panel(GetAudience, explains={kind.title(): meaning}, is_table=True)
    def draw(frame: Frame, canvas: Canvas) -> Drawing:
        rows = getattr(frame[GetAudience], kind)
        table = Table("*", ">", "#?", empty="None is known.", has_header=False)
        for row in rows:
            table.add(row.name, f"{row.views:,}", bar(row.views, rows[0].views, canvas.palette.accent))
        return Drawing(kind.title(), table)

    return draw


sections = _breakdown("sections", "Views by the article's category.")
authors = _breakdown("authors", "Views by the article's author.")
referrers = _breakdown("referrers", "Views by the site that the reader came from.")
TILES = Row(dict.fromkeys((readers_now, views, engaged, go_on), 1))


def layout(frame: Frame, is_large: bool) -> list[Row]:
    return [
        TILES,
        Row({most_read: 1}, weight=1),
        Row({by_minute: 1, rising: 1}, most=7 if is_large else 2),
        Row({sections: 1, authors: 1, referrers: 1}, most=8 if is_large else 3),
    ]


PAGE = Page("Audience", layout)
