"""Experiments: whether each is decided, and each arm's lift with its interval."""

from collections.abc import Callable

from rich.text import Text

from edgerec.reports.experiments import ArmRow, ExperimentRow, GetExperiments
from edgerec.reports.terminal import DASH, decimal, percent, plain
from edgerec_tui.charts import whisker
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Page, Row, panel
from edgerec_tui.tables import Table, Target

# By field: its name, how it is written, and the sign of a change for the better.
MEASURES: dict[str, tuple[str, Callable[[float | None], str], int]] = {
    "ctr": ("CTR", lambda value: percent(value, 2), 1),
    "bounce_rate": ("Bounce", percent, -1),
    "seconds_on_site": ("Seconds", lambda value: decimal(value, 0), 1),
    "articles_per_visit": ("Pages", decimal, 1),
}
NONE = "There is no experiment. The config's `experiments` tables start one."


def _interval(arm: ArmRow, field: str, experiment: ExperimentRow) -> str:
    if ends := getattr(arm, f"{field}_lift_interval"):
        return "{:+.0%} to {:+.0%}".format(*ends)
    # A lift has no bounds while the first arm's figure may be zero, but a difference has.
    if field == "ctr" and experiment.is_decided and arm.ctr_gain_interval:
        return "{:+.1f} to {:+.1f} points".format(*(100 * end for end in arm.ctr_gain_interval))
    is_fair = experiment.mode != "bandit" and not experiment.warning
    return "too early" if is_fair and getattr(arm, f"{field}_lift") is not None else DASH


def _chosen(frame: Frame, canvas: Canvas) -> ExperimentRow | None:
    name = canvas.chosen.get(experiments, Target()).experiment
    return next((each for each in frame[GetExperiments].experiments if each.name == name), None)


@panel(
    GetExperiments,
    explains={
        "Decided": "One arm's CTR is surely above all the others'. It is safe to look as often as you like.",
        "Mode": "A split keeps fixed shares. A bandit moves traffic to the best arm, and so is never decided.",
    },
    is_table=True,
)
def experiments(frame: Frame, canvas: Canvas) -> Drawing:
    table, palette = Table("Experiment", "Mode", "Readers>", "Result*", empty=NONE), canvas.palette
    for each in frame[GetExperiments].experiments:
        result = canvas.muted("not decided")
        if each.is_decided or each.warning:
            words = f"decided: {each.winner} wins" if each.is_decided else "not to be trusted"
            result = plain(words, palette.good if each.is_decided else palette.bad)
        readers = sum(arm.readers for arm in each.arms)
        table.add(each.name, each.mode, f"{readers:,}", result, target=Target(experiment=each.name))
    return Drawing("Experiments", table)


@panel(GetExperiments)
def verdict(frame: Frame, canvas: Canvas) -> Drawing:
    chosen = _chosen(frame, canvas)
    return Drawing(chosen.name, canvas.prose(chosen.verdict, "bold")) if chosen else Drawing("Verdict", [])


@panel(
    GetExperiments,
    explains={
        "Lift": "How much more or less an arm has than the first arm: +12% is 12 % more.",
        "95 % interval": "Where the true lift probably lies. While it crosses zero, ┼, the lift may be chance. "
        "The drawing runs from -100% to +100%.",
        "CTR": "Clicks over the lists that were shown, or else asked for.",
        "Bounce": "The share of visits with one article only. Less is better.",
        "Seconds, Pages": "The time on the site, and the articles read, in a visit.",
    },
)
def lifts(frame: Frame, canvas: Canvas) -> Drawing:
    if not (chosen := _chosen(frame, canvas)):
        return Drawing("Lift", [])
    (first, *others), palette = chosen.arms, canvas.palette
    table = Table("Measure", "Arm", "This arm>", "First arm>", "Lift>", "95 % interval>", "#")
    for field, (name, written, better) in MEASURES.items():
        for arm in others:
            lift, ends = getattr(arm, f"{field}_lift"), getattr(arm, f"{field}_lift_interval")
            is_sure = ends and not ends[0] <= 0 <= ends[1]
            style = (palette.good if ends[0] * better > 0 else palette.bad) if is_sure else palette.muted
            table.add(
                name,
                arm.arm,
                written(getattr(arm, field)),
                written(getattr(first, field)),
                Text(DASH if lift is None else f"{lift:+.1%}", f"bold {style}" if is_sure else ""),
                canvas.muted(_interval(arm, field, chosen)),
                whisker(lift, ends, 1, style) if ends and lift is not None else "",
            )
    return Drawing(f"Lift against {first.arm}", table)


@panel(GetExperiments, explains={"Traffic": "The share of readers that an arm gets now."})
def arms(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("Arm", "Traffic>", "Readers>", "Requests>", "Shown>", "Clicks>")
    for arm in chosen.arms if (chosen := _chosen(frame, canvas)) else ():
        counts = (arm.readers, arm.requests, arm.shown, arm.clicks)
        table.add(arm.arm, percent(arm.share, 0), *(f"{count:,}" for count in counts))
    return Drawing("Arms", table)


def layout(frame: Frame, is_large: bool) -> list[Row]:
    if frame.has(GetExperiments) and not frame[GetExperiments].experiments:
        return [Row({experiments: 1}, weight=1)]
    head = [Row({experiments: 1}, most=10 if is_large else 3), Row({verdict: 1}, most=4)]
    if is_large:
        return [*head, Row({lifts: 1}, most=21), Row({arms: 1}, weight=1)]
    return [*head, Row({lifts: 1}, weight=1), Row({arms: 1}, most=4)]


PAGE = Page("Experiments", layout, "Tests")
