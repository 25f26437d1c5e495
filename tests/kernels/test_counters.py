"""The sorted counters against naive models, through late events and months of event time."""

import random
from collections import Counter

import pytest
from support.kit import T0, Allowing, article_columns, reloaded

from edgerec.domain.times import DAY, HOUR, MAX_SKEW, MINUTE
from edgerec.kernels.articles import Mask
from edgerec.kernels.counters import DecayedCounter, WindowCounter
from edgerec.kernels.ranking import Ranking

seeds = pytest.mark.parametrize("seed", range(8))
ALL = 10**6


def hits(rng, count=500):
    now = T0
    for _ in range(count):
        now += rng.choice([0, 1, MINUTE, 7 * MINUTE, 40 * MINUTE]) if rng.random() < 0.98 else 20 * DAY
        yield rng.randint(1, 15), now - rng.choice([0, 0, 0, 1700, 30 * MINUTE, 3 * HOUR]), now


def ranked(scores):
    """An article's id is its number as text."""
    return sorted(scores.items(), key=lambda entry: (-entry[1], str(entry[0])))


@seeds
def test_a_ranking_matches_a_sorted_dict(seed):
    rng, articles, model = random.Random(seed), article_columns(60), {}
    ranking = Ranking(articles)
    for _ in range(1500):
        article, action = rng.randint(1, 60), rng.random()
        if action < 0.7:
            model[article] = rng.randint(-3, 9)
            ranking.put(article, model[article])
        elif action < 0.99:
            model.pop(article, None)
            ranking.discard(article)
        else:
            model = dict(ranked(model)[:10])
            ranking.keep_best(10)
        allowed, count = set(rng.sample(range(1, 61), 30)), rng.randrange(12)
        assert (
            ranking.top(Allowing(allowed), count, 0) == [each for each in ranked(model) if each[0] in allowed][:count]
        )
        assert ranking.is_among_best(article, count) == (article in dict(ranked(model)[:count]))
    assert [articles.references[article] for article in range(1, 61)] == [each in model for each in range(1, 61)]


@seeds
def test_a_decayed_counter_matches_a_sum_over_every_hit(seed):
    rng, counter, seen = random.Random(seed), DecayedCounter(article_columns(15), HOUR, 100), []
    for article, time, now in hits(rng):
        seen.append((article, time, rng.choice([0.2, 1, 5])))
        counter.add(*seen[-1])
        if rng.random() < 0.1:
            model = Counter()
            for old, old_time, weight in seen:
                model[old] += weight * 0.5 ** ((now - old_time) / HOUR)
            values = dict(counter.top(Mask(), ALL, now))
            assert [values.get(each, 0) for each in model] == pytest.approx(list(model.values()), rel=1e-6, abs=1e-200)
            assert list(values.values()) == sorted(values.values(), reverse=True)
    assert seen[-1][1] - T0 > 60 * DAY


def test_a_full_decayed_counter_drops_its_weakest_articles():
    counter = DecayedCounter(article_columns(1000), HOUR, 8)
    counter.add(1, T0, 50)
    for article in range(2, 1001):
        counter.add(article, T0 + article, 1)
    assert counter.size <= 10
    assert [article for article, _ in counter.top(Mask(), 2, T0)] == [1, 1000]


def test_a_changed_half_life_keeps_the_values_so_far():
    counter = DecayedCounter(article_columns(2), HOUR, 8)
    counter.add(1, T0, 100)
    counter.add(2, T0 + 3 * HOUR, 1)
    slower = reloaded(counter, DecayedCounter(article_columns(2), DAY, 8))
    assert slower.value(1, T0 + 3 * HOUR) == pytest.approx(12.5)
    assert slower.value(1, T0 + 3 * HOUR + DAY) == pytest.approx(6.25)


@seeds
def test_a_window_of_hits_matches_the_newest(seed):
    rng, window, seen = random.Random(seed), WindowCounter(article_columns(15), 40, 0), []
    for article, time, now in hits(rng):
        window.add(article, time)
        seen.append((time, article))
        newest = sorted(seen, key=lambda hit: hit[0])[-40:]
        assert window.top(Mask(), ALL, now) == ranked(Counter(article for _, article in newest))
        if rng.random() < 0.02:
            window = reloaded(window, WindowCounter(article_columns(15), 40, 0))


@seeds
def test_a_window_of_time_matches_a_filter_whatever_was_asked_before(seed):
    rng, window, seen = random.Random(seed), WindowCounter(article_columns(15), ALL, HOUR), []
    for article, time, now in hits(rng):
        window.add(article, time)
        seen.append((time, article))
        for _ in range(rng.randrange(3)):
            asked = now + rng.choice([-MAX_SKEW, 0, 20 * MINUTE, HOUR, DAY])
            model = Counter(article for time, article in seen if time > asked - HOUR)
            assert window.top(Mask(), ALL, asked) == ranked(model)
        if rng.random() < 0.02:
            window = reloaded(window, WindowCounter(article_columns(15), ALL, HOUR))


def test_a_full_window_of_time_drops_its_oldest_hits():
    window = WindowCounter(article_columns(2), 3, HOUR)
    for number, article in enumerate([1, 1, 2, 2, 2]):
        window.add(article, T0 + number)
    assert window.top(Mask(), ALL, T0 + 5) == [(2, 3)]
