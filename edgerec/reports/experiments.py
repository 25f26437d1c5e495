"""Experiments' results."""

from typing import Any, Literal

from edgerec.engine.publisher import Publisher
from edgerec.experiments import statistics
from edgerec.experiments.assignment import VISIT_MEASURES, ArmResults, Experiments
from edgerec.reports.calls import Interval, Reply, ReportCall

SPLIT_IS_OFF = "the split is off: readers are not spread as the shares say, so do not trust this"
IS_CROWDED = "most of an arm's clicks are from a few addresses: behind a CDN, set server.client_ip_header"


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


class ExperimentRow(Reply):
    name: str
    mode: Literal["split", "bandit", "ended"]
    winner: str | None
    warning: str | None
    arms: list[ArmRow]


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
    is_shown = any(_ratio(results, "shown_ctr").n for results in arms.values())
    ctrs = {arm: _ctr(results, is_shown) for arm, results in arms.items()}
    # The 5 % of false winners is shared among all pairs of arms.
    alpha = statistics.ALPHA / max(len(arms) * (len(arms) - 1) / 2, 1)
    control, readers = next(iter(arms)), sum(results.readers for results in arms.values())

    def beats(arm: str, other: str) -> bool:
        interval = statistics.difference(ctrs[arm], ctrs[other], alpha)
        return interval is not None and interval[0] > 0

    is_off = mode == "split" and any(
        statistics.is_split_off(arms[arm].readers, readers, share) for arm, share in shares.items()
    )
    winners = [arm for arm in arms if len(arms) > 1 and all(beats(arm, other) for other in arms if other != arm)]
    is_crowded = any(2 * results.crowded_clicks > _ratio(results, "ctr").y for results in arms.values())
    warning = IS_CROWDED if is_crowded else SPLIT_IS_OFF if is_off else None
    # A bandit's arms see different readers at different times, so their totals are no fair test.
    is_fair = not warning and name not in held.bandits
    gains = {arm: statistics.difference(ctrs[arm], ctrs[control], alpha) for arm in arms if arm != control}
    rows = [_arm(arm, results, shares.get(arm, 0), gains.get(arm), is_shown) for arm, results in arms.items()]
    return ExperimentRow(name, mode, winners[0] if winners and is_fair else None, warning, rows)


def _ratio(results: ArmResults, measure: str) -> statistics.Ratio:
    return results.ratios.get(measure) or statistics.Ratio()


def _ctr(results: ArmResults, is_shown: bool) -> tuple[statistics.Ratio, int]:
    """With its number of units."""
    measure, anonymous = ("shown_ctr", results.anonymous_shown) if is_shown else ("ctr", results.anonymous)
    return _ratio(results, measure), results.readers + anonymous


def _arm(arm: str, results: ArmResults, share: float, gain: Interval | None, is_shown: bool) -> ArmRow:
    asked, shown = _ratio(results, "ctr"), _ratio(results, "shown_ctr")
    figures: dict[str, Any] = {"requests": round(asked.n), "shown": round(shown.n), "clicks": round(asked.y)}
    ratios = {"ctr": _ctr(results, is_shown)} | {
        name: (_ratio(results, name), results.readers) for name in VISIT_MEASURES
    }
    for measure, (ratio, units) in ratios.items():
        figures |= {measure: ratio.value, f"{measure}_interval": ratio.interval(units)}
    figures["ctr_over"] = "shown" if is_shown else "requests"
    return ArmRow(arm=arm, share=share, readers=results.readers, ctr_gain_interval=gain, **figures)
