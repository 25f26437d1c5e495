"""Rolling sums against a naive model, through late events, merges and weeks of event time."""

import random
from collections import Counter

import pytest
from support.kit import T0, article_columns, reloaded

from edgerec.domain.times import DAY, HOUR, MINUTE
from edgerec.kernels.articles import Mask
from edgerec.kernels.rolling import RollingSums

STEPS = {MINUTE: MINUTE, 2 * HOUR: MINUTE, 3 * HOUR: 10 * MINUTE, DAY: 10 * MINUTE, 25 * HOUR: HOUR, 7 * DAY: HOUR}


@pytest.mark.parametrize("seed", range(4))
def test_every_window_has_the_sums_since_its_edge(seed):
    rng, columns, hits, now = random.Random(seed), article_columns(9), [], T0
    for article in range(1, 10):
        columns.held.touch(article)
    sums = RollingSums(columns)
    for count in range(2500):
        now += rng.choice([0, 0, 0, 7_000, MINUTE, 40 * MINUTE])
        hits.append([rng.randint(1, 9), now - rng.choice([0, 0, 0, 5 * HOUR]), rng.randint(1, 3)])
        sums.add(*hits[-1])
        if count % 500 == 499:
            sums.merge(1, 2)
            hits = [[max(article, 2), *rest] for article, *rest in hits]
            sums = reloaded(sums, RollingSums(columns))
        if count % 7 == 0:
            length, step = rng.choice(list(STEPS.items()))
            expected = Counter()
            for article, time, amount in hits:
                expected[article] += amount * (time >= (now - length) // step * step)
            assert dict(sums.over(length, now).top(Mask(), 9, now)) == +expected
    assert sums.size < len(hits) * 0.7


def test_a_window_slides_as_time_passes_and_holds_what_a_new_one_would():
    rng, columns, now = random.Random(0), article_columns(300), T0
    for article in range(1, 301):
        columns.held.touch(article)
    sums = RollingSums(columns)
    windows = {length: sums.over(length, now) for length in (30 * MINUTE, 3 * HOUR)}
    for _ in range(250):
        for _ in range(40):
            sums.add(rng.randint(1, 300), now - rng.choice([0, 0, 0, 20 * MINUTE]), rng.randint(0, 2))
        columns.held.discard(rng.randint(1, 300))
        now += MINUTE
        for length, window in windows.items():
            assert sums.over(length, now) is window
            fresh = reloaded(sums, RollingSums(columns)).over(length, now)
            assert window.top(Mask(), 300, now) == fresh.top(Mask(), 300, now)
