"""A page during a search: its tables with the rows that match, and below them the catalogue's matches."""

from edgerec.reports.search import GetArticles
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Row, day_and_time, panel, target_of
from edgerec_tui.tables import Table


@panel(GetArticles, explains={"All articles": "Found by words of the title, by id or by address; views are all time."})
def catalogue(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("Article*", "Section?", "Author?", "Published?", "Views>", empty="No article matches.")
    for row in frame[GetArticles].articles:
        facts = (row.section or "", row.author or "", day_and_time(row.published_at))
        table.add(canvas.name(row), *map(canvas.muted, facts), f"{row.views:,}", target=target_of(row))
    return Drawing("Among all articles", table)


def narrowed(rows: list[Row]) -> list[Row]:
    tables = [kept for row in rows if (kept := {each: share for each, share in row.panels.items() if each.is_table})]
    return [Row(panels, weight=1) for panels in (*tables, {catalogue: 1})]
