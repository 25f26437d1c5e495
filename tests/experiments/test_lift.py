from random import Random

import pytest
from support.experiment_trials import Trial

from edgerec.experiments.statistics import Comparison, Ratio
from edgerec.reports import verdicts


def watched(seed, lift, share, readers=6000):
    """The comparison after every 100 readers, who differ widely in how much they ask and click."""
    rng, ratios, counts = Random(seed), {"a": Ratio(), "b": Ratio()}, {"a": 0, "b": 0}
    for reader in range(1, readers + 1):
        arm = "a" if rng.random() < share else "b"
        ctr, requests = rng.betavariate(1, 9) * (lift if arm == "b" else 1), min(int(rng.paretovariate(1.3)), 100)
        ratios[arm].move(0, 0, sum(rng.random() < ctr for _ in range(requests)), requests)
        counts[arm] += 1
        if reader % 100 == 0:
            yield Comparison({arm: (ratios[arm], counts[arm]) for arm in ratios})


@pytest.mark.parametrize(("lift", "share"), [(1, 0.5), (1.3, 0.5), (2, 0.1), (0.6, 0.9)])
def test_a_lifts_interval_holds_at_every_look_and_agrees_with_the_winner(lift, share):
    missed = set()
    for seed in range(20):
        for ctrs in watched(seed, lift, share):
            if (found := ctrs.lift("b", "a")) and found.interval:
                low, high = found.interval
                assert ctrs.winner() == ("b" if low > 0 else "a" if high < 0 else None)
                if not low <= lift - 1 <= high:
                    missed.add(seed)
        assert found.interval
    assert len(missed) <= 1


def compared(readers, **clicks):
    return Comparison({arm: (Ratio(y, readers, y, y, readers), readers) for arm, y in clicks.items()})


@pytest.mark.parametrize(
    ("ctrs", "words"),
    [
        (compared(50_000, a=5000, b=5600), "b gets 12 % more clicks than a (between 6 % and 19 %). Decided."),
        (compared(50_000, a=5600, b=5000), "a gets 12 % more clicks than b (between 6 % and 19 %). Decided."),
        (compared(5000, a=500, b=560), "but that may be chance (between 6 % fewer and 34 % more)."),
        (compared(50_000, a=5000, b=5600, c=5590), "but is not surely ahead of c."),
        (compared(200, a=10, b=150), "b gets 1,400 % more clicks than a. Decided."),
        (compared(50, a=5, b=9), "Not decided yet: too few readers"),
        (compared(0, a=0, b=0), "Not decided yet: too few readers"),
        (compared(500, a=50), "Not decided yet: too few readers"),
    ],
)
def test_the_verdict(ctrs, words):
    assert words in verdicts.of_split(ctrs, ctrs.winner(), has_ended=False)


@pytest.mark.parametrize(("mode", "is_decided"), [("split", True), ("bandit", False)])
def test_lifts_are_against_the_first_arm_and_only_a_fair_test_has_their_intervals(mode, is_decided):
    trial = Trial(0, mode)
    for reader in range(4000):
        trial.request(reader, {"a": 0.2, "b": 0.3})
    result = trial.result()
    first, second = result.arms
    assert (first.ctr_lift, first.ctr_lift_interval) == (None, None)
    assert second.ctr_lift == pytest.approx(second.ctr / first.ctr - 1)
    assert result.is_decided == bool(second.ctr_lift_interval) == is_decided
