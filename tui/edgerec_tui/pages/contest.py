"""The leaderboards: teams, and our own strategies."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from edgerec.reports.contest import CtrRow, GetContest
from edgerec.reports.experiments import GetExperiments
from edgerec.reports.terminal import DASH, decimal, interval, percent, plain
from edgerec_tui.drawing import Canvas, Drawing, bar, grid, note
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Page, Row


def leaderboard(kind: str, rows: Sequence[tuple[Text, CtrRow]], canvas: Canvas) -> RenderableType:
    table = grid("", f"{kind}*", "Clicks>", "Out of>", "", "CTR>", "95 % interval>", "", canvas=canvas)
    best = max((row.ctr or 0 for _, row in rows), default=0) or 1
    for place, (name, row) in enumerate(rows, start=1):
        table.add_row(
            DASH if row.ctr is None else str(place),
            name,
            f"{row.clicks:,}",
            f"{row.out_of:,}",
            note(row.ctr_over, canvas),
            Text(percent(row.ctr, 2), "bold"),
            note(interval(row.ctr_interval), canvas),
            bar((row.ctr or 0) / best, max(canvas.width - 66, 4) * 2 // 3, canvas.palette.primary),
        )
        if canvas.height > 2 * len(rows) + 6:
            table.add_row()
    return table


def teams(frame: Frame, canvas: Canvas) -> Drawing:
    rows = [(plain(row.name, "bold" if row.ours else ""), row) for row in frame[GetContest].teams]
    if len(rows) == 1:
        return Drawing("Teams", Group(leaderboard("Team", rows, canvas), note("No event names a rival team.", canvas)))
    why = note("We never see rivals' requests, so theirs is over the lists that were shown.", canvas)
    return Drawing("Teams", Group(leaderboard("Team", rows, canvas), why))


def strategies(frame: Frame, canvas: Canvas) -> Drawing:
    rows: list[tuple[Text, CtrRow]] = [(plain(row.strategy), row) for row in frame[GetContest].strategies]
    rows += [(plain(f"{row.experiment}/{row.arm}"), row) for row in frame[GetContest].arms]
    body = leaderboard("Strategy", rows, canvas) if rows else note("No list has been asked for yet.", canvas)
    return Drawing("Our strategies and arms", body)


def experiments(frame: Frame, canvas: Canvas) -> Drawing:
    table = grid("Arm*", "Traffic>", "Readers>", "CTR>", "Bounce>", "Seconds>", "Pages>", canvas=canvas)
    verdicts = []
    for each in frame[GetExperiments].experiments:
        verdict = f"{each.winner} wins" if each.winner else "no winner yet"
        verdict = "a bandit moves its traffic" if each.mode == "bandit" else verdict
        verdicts.append(plain(f"{each.name}: {each.warning or verdict}", "bold"))
        for arm in each.arms:
            table.add_row(
                plain(f"{each.name}/{arm.arm}"),
                percent(arm.share, 0),
                f"{arm.readers:,}",
                percent(arm.ctr, 2),
                percent(arm.bounce_rate),
                decimal(arm.seconds_on_site, 0),
                decimal(arm.articles_per_visit),
            )
    return Drawing("Experiments", Group(*verdicts, table) if verdicts else note("None is in the config.", canvas))


PAGE = Page(
    "Contest",
    "Clicks over lists or showings, for all time. Where intervals overlap much, the order is still chance.",
    (Row("", (teams,)), Row("", (strategies,)), Row("", (experiments,))),
    extra=(GetExperiments,),
)
