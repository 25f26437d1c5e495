"""The counters against naive models, through late events and months of event time."""

import random
from collections import Counter

import msgspec
import pytest
from kit import T0

from edgerec.signals.decayed import DecayedCounter
from edgerec.signals.reader import Trail
from edgerec.signals.windows import CountWindow, TimeWindow
from edgerec.times import DAY, HOUR, MAX_SKEW, MINUTE

seeds = pytest.mark.parametrize("seed", range(8))


def hits(rng, count=500):
    now = T0
    for _ in range(count):
        now += rng.choice([0, 1, MINUTE, 7 * MINUTE, 40 * MINUTE]) if rng.random() < 0.98 else 20 * DAY
        yield f"k{rng.randrange(15)}", now - rng.choice([0, 0, 0, 1700, 30 * MINUTE, 3 * HOUR]), now


def ranked(counts):
    return sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))


def reloaded(old, new):
    new.load(msgspec.msgpack.encode(old.dump()))
    return new


@seeds
def test_decayed_counter_matches_a_sum_over_every_hit(seed):
    rng, counter, seen = random.Random(seed), DecayedCounter(HOUR), []
    for key, time, now in hits(rng):
        seen.append((key, time, rng.choice([0.2, 1, 5])))
        counter.add(*seen[-1])
        if rng.random() < 0.1:
            model = Counter()
            for old_key, old_time, weight in seen:
                model[old_key] += weight * 0.5 ** ((now - old_time) / HOUR)
            values = dict(counter.strongest(now))
            assert values == pytest.approx(dict(model), rel=1e-6, abs=1e-200)
            assert list(values.values()) == sorted(values.values(), reverse=True)
    assert seen[-1][1] - T0 > 60 * DAY


def test_a_full_decayed_counter_drops_its_weakest_keys():
    counter = DecayedCounter(HOUR, capacity=8)
    counter.add("strong", T0, 50)
    for number in range(1000):
        counter.add(f"weak{number}", T0 + number)
    assert len(counter) <= 10
    assert [key for key, _ in counter.best()][:2] == ["strong", "weak999"]


def test_a_changed_half_life_keeps_the_values_so_far():
    counter = DecayedCounter(HOUR)
    counter.add("a", T0, 100)
    counter.add("b", T0 + 3 * HOUR)
    slower = reloaded(counter, DecayedCounter(DAY))
    assert slower.value("a", T0 + 3 * HOUR) == pytest.approx(12.5)
    assert slower.value("a", T0 + 3 * HOUR + DAY) == pytest.approx(6.25)


@seeds
def test_count_window_matches_the_newest_hits(seed):
    def parity(key):
        return str(int(key[1:]) % 2)

    rng, window, seen = random.Random(seed), CountWindow(40, parity), []
    for key, time, _ in hits(rng):
        window.add(key, time)
        seen.append((time, key))
        if rng.random() < 0.2:
            model = ranked(Counter(key for _, key in sorted(seen, key=lambda hit: hit[0])[-40:]))
            assert list(window.counts.best()) == model
            assert list(window.counts.best("1")) == [entry for entry in model if parity(entry[0]) == "1"]
        if rng.random() < 0.02:
            window = reloaded(window, CountWindow(40, parity))


@seeds
def test_time_window_matches_a_filter_whatever_was_asked_before(seed):
    rng, window, seen = random.Random(seed), TimeWindow(HOUR), []
    for key, time, now in hits(rng):
        window.add(key, time)
        seen.append((time, key))
        for _ in range(rng.randrange(3)):
            asked = now + rng.choice([-MAX_SKEW, 0, 20 * MINUTE, HOUR, DAY])
            model = Counter(key for time, key in seen if time > asked - HOUR)
            assert list(window.most_frequent(asked)) == ranked(model)
        if rng.random() < 0.02:
            window = reloaded(window, TimeWindow(HOUR))


def test_a_full_time_window_drops_its_oldest_hits():
    window = TimeWindow(HOUR, size=3)
    for number, key in enumerate("aabbb"):
        window.add(key, T0 + number)
    assert list(window.most_frequent(T0 + 5)) == [("b", 3)]


@seeds
def test_a_trail_stays_distinct_bounded_and_in_time_order(seed):
    trail = Trail()
    for key, time, _ in hits(random.Random(seed)):
        before = dict(zip(trail.articles, trail.times, strict=True))
        counted = trail.record(key, time, length=10)
        assert counted == (key not in before or abs(time - before[key]) >= HOUR)
        assert len(set(trail.articles)) == len(trail.times) <= 10
        assert list(trail.times) == sorted(trail.times)
