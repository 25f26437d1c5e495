"""The leaderboards: teams, and our own strategies."""

from rich.console import Group, RenderableType
from rich.text import Text

from edgerec.reports.terminal import DASH, decimal, interval, percent, plain
from edgerec_tui.drawing import Canvas, Drawing, bar, grid, note
from edgerec_tui.frames import Frame, Report
from edgerec_tui.panel import Page, Row


def leaderboard(kind: str, rows: list[tuple[Text, Report]], canvas: Canvas) -> RenderableType:
    table = grid("", f"{kind}*", "Clicks>", "Out of>", "", "CTR>", "95 % interval>", "", canvas=canvas)
    best = max((row["ctr"] or 0 for _, row in rows), default=0) or 1
    for place, (name, row) in enumerate(rows, start=1):
        table.add_row(
            DASH if row["ctr"] is None else str(place),
            name,
            f"{row['clicks']:,}",
            f"{row[row['ctr_over']]:,}",
            note(row["ctr_over"], canvas),
            Text(percent(row["ctr"], 2), "bold"),
            note(interval(row["ctr_interval"]), canvas),
            bar((row["ctr"] or 0) / best, max(canvas.width - 66, 4) * 2 // 3, canvas.palette.primary),
        )
        if canvas.height > 2 * len(rows) + 6:
            table.add_row()
    return table


def teams(frame: Frame, canvas: Canvas) -> Drawing:
    rows = [
        (plain(f"{row['team'] or 'edgerec'} (ours)", "bold") if row["ours"] else plain(row["team"]), row)
        for row in frame.reports["contest"]["teams"]
    ]
    if len(rows) == 1:
        return Drawing("Teams", Group(leaderboard("Team", rows, canvas), note("No event names a rival team.", canvas)))
    why = note("We never see rivals' requests, so theirs is over the lists that were shown.", canvas)
    return Drawing("Teams", Group(leaderboard("Team", rows, canvas), why))


def strategies(frame: Frame, canvas: Canvas) -> Drawing:
    rows = [(plain(row["strategy"]), row) for row in frame.reports["contest"]["strategies"]]
    rows += [(plain(f"{row['experiment']}/{row['arm']}"), row) for row in frame.reports["contest"]["arms"]]
    body = leaderboard("Strategy", rows, canvas) if rows else note("No list has been asked for yet.", canvas)
    return Drawing("Our strategies and arms", body)


def experiments(frame: Frame, canvas: Canvas) -> Drawing:
    table = grid("Arm*", "Traffic>", "Readers>", "CTR>", "Bounce>", "Seconds>", "Pages>", canvas=canvas)
    verdicts = []
    for each in frame.reports["experiments"]["experiments"]:
        verdict = f"{each['winner']} wins" if each["winner"] else "no winner yet"
        verdict = "a bandit moves its traffic" if each["mode"] == "bandit" else verdict
        verdicts.append(plain(f"{each['name']}: {each['warning'] or verdict}", "bold"))
        for arm in each["arms"]:
            table.add_row(
                plain(f"{each['name']}/{arm['arm']}"),
                percent(arm["share"], 0),
                f"{arm['readers']:,}",
                percent(arm["ctr"], 2),
                percent(arm["bounce_rate"]),
                decimal(arm["seconds_on_site"], 0),
                decimal(arm["articles_per_visit"]),
            )
    return Drawing("Experiments", Group(*verdicts, table) if verdicts else note("None is in the config.", canvas))


PAGE = Page(
    "Contest",
    "Clicks over lists, for all time. Where intervals overlap much, the order is still chance.",
    (Row("", (teams,)), Row("", (strategies,)), Row("", (experiments,))),
    extra=("experiments",),
)
