"""Experiments' results."""

from collections.abc import Mapping
from typing import Any, Literal

from edgerec.engine.publisher import Publisher
from edgerec.experiments import statistics
from edgerec.experiments.assignment import VISIT_MEASURES, ArmResults, Experiments
from edgerec.reports import verdicts
from edgerec.reports.calls import Interval, Reply, ReportCall


class ArmRow(Reply, kw_only=True):
    arm: str
    share: float
    readers: int
    requests: int
    shown: int
    clicks: int
    ctr_over: Literal["requests", "shown"]
    ctr: float | None
    ctr_interval: Interval | None
    bounce_rate: float | None
    bounce_rate_interval: Interval | None
    seconds_on_site: float | None
    seconds_on_site_interval: Interval | None
    articles_per_visit: float | None
    articles_per_visit_interval: Interval | None
    # Against the first arm.
    ctr_gain_interval: Interval | None
    # Against the first arm too, and relative: 0.12 is 12 % more.
    ctr_lift: float | None
    ctr_lift_interval: Interval | None
    bounce_rate_lift: float | None
    bounce_rate_lift_interval: Interval | None
    seconds_on_site_lift: float | None
    seconds_on_site_lift_interval: Interval | None
    articles_per_visit_lift: float | None
    articles_per_visit_lift_interval: Interval | None


class ExperimentRow(Reply):
    name: str
    mode: Literal["split", "bandit", "ended"]
    winner: str | None
    warning: str | None
    arms: list[ArmRow]
    is_decided: bool
    # The result in a sentence or two, for an editor.
    verdict: str


class ExperimentsReport(Reply):
    experiments: list[ExperimentRow]


class GetExperiments(ReportCall[ExperimentsReport], frozen=True):
    """Each experiment's arms, with intervals that stay valid however often they are looked at."""

    ROUTE = "GET /v1/experiments"

    def answer(self, publisher: Publisher, now: int) -> ExperimentsReport:
        return ExperimentsReport(experiment_rows(publisher.experiments))


def experiment_rows(held: Experiments) -> list[ExperimentRow]:
    """Those that have left the config keep their results."""
    arms: dict[str, dict[str, ArmResults]] = {
        name: dict.fromkeys(experiment.arms, ArmResults()) for name, experiment in held.running.items()
    }
    for key, results in held.results.items():
        name, arm = key.split("~")
        arms.setdefault(name, {})[arm] = results
    return [_experiment(held, name, its_arms) for name, its_arms in arms.items()]


def _experiment(held: Experiments, name: str, arms: dict[str, ArmResults]) -> ExperimentRow:
    mode: Literal["split", "bandit", "ended"] = held.running[name].mode if name in held.running else "ended"
    shares = held.shares(name) if name in held.running else {}
    shown, asked = ([_ratio(results, name) for results in arms.values()] for name in ("shown_ctr", "ctr"))
    is_shown = statistics.is_over_showings(
        sum(each.n for each in shown), sum(each.y for each in shown), sum(each.y for each in asked)
    )
    ctrs = statistics.Comparison({arm: _ctr(results, is_shown) for arm, results in arms.items()})
    measures = {"ctr": ctrs} | {
        measure: statistics.Comparison({arm: (_ratio(each, measure), each.readers) for arm, each in arms.items()})
        for measure in VISIT_MEASURES
    }
    warning = _warning(arms, shares if mode == "split" else {})
    # A bandit's arms see different readers at different times, so their totals are no fair test.
    is_fair = not warning and name not in held.bandits
    winner = ctrs.winner() if is_fair else None
    if is_fair:
        verdict = verdicts.of_split(ctrs, winner, has_ended=mode == "ended")
    else:
        verdict = verdicts.of_warning(warning) if warning else verdicts.of_bandit(shares)
    rows = [
        ArmRow(arm=arm, share=shares.get(arm, 0), **_counts(results, is_shown), **_figures(arm, measures, is_fair))
        for arm, results in arms.items()
    ]
    return ExperimentRow(name, mode, winner, warning, rows, winner is not None, verdict)


def _warning(arms: dict[str, ArmResults], fixed_shares: Mapping[str, float]) -> str | None:
    if any(2 * results.crowded_clicks > _ratio(results, "ctr").y for results in arms.values()):
        return verdicts.IS_CROWDED
    readers = sum(results.readers for results in arms.values())
    is_off = any(statistics.is_split_off(arms[arm].readers, readers, share) for arm, share in fixed_shares.items())
    return verdicts.SPLIT_IS_OFF if is_off else None


def _ratio(results: ArmResults, measure: str) -> statistics.Ratio:
    return results.ratios.get(measure) or statistics.Ratio()


def _ctr(results: ArmResults, is_shown: bool) -> tuple[statistics.Ratio, int]:
    """With its number of units."""
    measure, anonymous = ("shown_ctr", results.anonymous_shown) if is_shown else ("ctr", results.anonymous)
    return _ratio(results, measure), results.readers + anonymous


def _counts(results: ArmResults, is_shown: bool) -> dict[str, Any]:
    asked, shown = _ratio(results, "ctr"), _ratio(results, "shown_ctr")
    counts = {"readers": results.readers, "requests": round(asked.n), "shown": round(shown.n), "clicks": round(asked.y)}
    return counts | {"ctr_over": "shown" if is_shown else "requests"}


def _figures(arm: str, measures: dict[str, statistics.Comparison], is_fair: bool) -> dict[str, Any]:
    first = next(iter(measures["ctr"].arms))
    figures: dict[str, Any] = {"ctr_gain_interval": None if arm == first else measures["ctr"].difference(arm, first)}
    for measure, comparison in measures.items():
        ratio, units = comparison.arms[arm]
        lift = None if arm == first else comparison.lift(arm, first)
        figures |= {
            measure: ratio.value,
            f"{measure}_interval": ratio.interval(units),
            f"{measure}_lift": lift.value if lift else None,
            f"{measure}_lift_interval": lift.interval if lift and is_fair else None,
        }
    return figures
