"""Experiments' results as plain data."""

from edgerec.analytics.patterns import Report
from edgerec.experiments import statistics
from edgerec.experiments.assignment import MEASURES, ArmResults, Experiments


def experiments(held: Experiments) -> Report:
    """Those that have left the config keep their results."""
    arms: dict[str, dict[str, ArmResults]] = {
        name: dict.fromkeys(experiment.arms, ArmResults()) for name, experiment in held.running.items()
    }
    for key, results in held.results.items():
        name, arm = key.split("~")
        arms.setdefault(name, {})[arm] = results
    return {"experiments": [_experiment(held, name, its_arms) for name, its_arms in arms.items()]}


def _experiment(held: Experiments, name: str, arms: dict[str, ArmResults]) -> Report:
    mode = held.running[name].mode if name in held.running else "ended"
    shares = held.shares(name) if name in held.running else {}
    ctrs = {arm: (_ratio(results, "ctr"), results.readers + results.anonymous) for arm, results in arms.items()}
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
    # A bandit's arms see different readers at different times, so their totals are no fair test.
    is_fair = not is_off and name not in held.bandits
    return {
        "name": name,
        "mode": mode,
        "winner": winners[0] if winners and is_fair else None,
        "warning": "the split is off: readers are not spread as the shares say, so do not trust this"
        if is_off
        else None,
        "arms": [
            {
                "arm": arm,
                "share": shares.get(arm, 0),
                **_figures(results),
                "ctr_gain_interval": None if arm == control else statistics.difference(ctrs[arm], ctrs[control], alpha),
            }
            for arm, results in arms.items()
        ],
    }


def _ratio(results: ArmResults, measure: str) -> statistics.Ratio:
    return results.ratios.get(measure) or statistics.Ratio()


def _figures(results: ArmResults) -> Report:
    ctr = _ratio(results, "ctr")
    figures: Report = {"readers": results.readers, "requests": round(ctr.n), "clicks": round(ctr.y)}
    for measure in MEASURES:
        ratio, units = _ratio(results, measure), results.readers + (results.anonymous if measure == "ctr" else 0)
        figures |= {measure: ratio.value, f"{measure}_interval": ratio.interval(units)}
    return figures
