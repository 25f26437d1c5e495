"""The leaderboards: boxes, our own strategies, and a contest's teams."""

from collections.abc import Sequence

from rich.text import Text

from edgerec.reports.contest import CtrRow, GetContest, GetWidgets
from edgerec.reports.terminal import interval, percent, plain
from edgerec_tui.charts import bar
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Page, Row, panel
from edgerec_tui.tables import Table

CTR = {
    "Out of": "How many lists were shown, or else how many were asked for.",
    "CTR": "Click-through rate: clicks over that number, for all time.",
    "95 % interval": "Where the true rate probably lies. Where intervals overlap much, the order is still chance.",
}


def _leaderboard(kind: str, rows: Sequence[tuple[Text, CtrRow]], empty: str, canvas: Canvas) -> Table:
    table = Table(f"{kind}*", "Clicks>", "Out of>", "", "CTR>", "95 % interval>?", "#?", empty=empty)
    best = max((row.ctr or 0 for _, row in rows), default=0)
    for name, row in rows:
        table.add(
            name,
            f"{row.clicks:,}",
            f"{row.out_of:,}",
            canvas.muted(row.ctr_over),
            plain(percent(row.ctr, 2), "bold"),
            canvas.muted(interval(row.ctr_interval)),
            bar(row.ctr, best, canvas.palette.primary),
        )
    return table


@panel(
    GetWidgets,
    explains={"Box": "A list's place on the site: its `widget`. The editors' own count too.", **CTR},
    is_table=True,
)
def boxes(frame: Frame, canvas: Canvas) -> Drawing:
    rows = [(plain(row.widget or "(no name)"), row) for row in frame[GetWidgets].widgets]
    return Drawing(
        "Boxes, the most shown first", _leaderboard("Box", rows, "No box was shown or asked for yet.", canvas)
    )


@panel(explains={"Strategy": "A way of choosing articles, over all boxes.", **CTR}, is_table=True)
def strategies(frame: Frame, canvas: Canvas) -> Drawing:
    rows = [(plain(row.strategy), row) for row in frame[GetContest].strategies]
    return Drawing("Our strategies", _leaderboard("Strategy", rows, "No list has been asked for yet.", canvas))


@panel(
    explains={"Team": "We never see rivals' requests, so a rival's CTR is over its lists that were shown.", **CTR},
    is_table=True,
)
def teams(frame: Frame, canvas: Canvas) -> Drawing:
    rows = [(plain(row.name, "bold" if row.ours else ""), row) for row in frame[GetContest].teams]
    return Drawing("Contest teams", _leaderboard("Team", rows, "", canvas))


def layout(frame: Frame, is_large: bool) -> list[Row]:
    most = 12 if is_large else 5
    contest = [Row({teams: 1}, most=most)] if frame.has_contest else []
    return [*contest, Row({strategies: 1}, most=most), Row({boxes: 1}, weight=1)]


PAGE = Page("Boxes", layout)
