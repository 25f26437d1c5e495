"""Counting a view, and choosing candidates, against naive models."""

import random
from collections import Counter

import pytest
from support.kit import T0, Allowing, article_columns

from edgerec.domain.times import HOUR, SECOND
from edgerec.kernels.clock import TrafficClock
from edgerec.kernels.context import Context, key_kind
from edgerec.kernels.counting import ActiveCounts, TableWriter
from edgerec.kernels.covisitation import ROW_WIDTH, CovisitationTable
from edgerec.kernels.readers import ReaderColumns
from edgerec.kernels.retrieval import Retrieval, TableReader
from edgerec.kernels.view_counts import ViewCounts

seeds = pytest.mark.parametrize("seed", range(4))


def test_time_runs_ten_times_slower_with_a_hundredth_of_the_traffic():
    def ticks_in_a_day(gap):
        clock = TrafficClock()
        for time in range(T0, T0 + 24 * HOUR, gap):
            clock.advance(time)
        return clock.tick

    assert ticks_in_a_day(SECOND) / ticks_in_a_day(100 * SECOND) == pytest.approx(10, rel=0.05)


def row_of(table, key, tick):
    row = table.find(key)
    cells = range(table.rows.starts[row], table.rows.starts[row] + table.rows.lengths[row])
    return Counter({table.slots[cell]: table.counts[cell] * table.decay.fading(row, tick) for cell in cells})


@seeds
def test_a_table_matches_a_sum_over_every_hit_and_a_crowded_row_never_overcounts(seed):
    rng, table, seen, tick = random.Random(seed), CovisitationTable(500, 10), [], 0.0
    calm, crowded = 1, 2
    for _ in range(3000):
        tick += rng.choice([0, 1, 5])
        key, lateness = rng.choice([calm, crowded]), rng.choice([0, 0, 300])
        slot = rng.choice([1, 256, 257, 513]) if key == calm else rng.randrange(1, 400)
        table.add(key, slot, 2, tick, lateness)
        seen.append((key, slot, tick - lateness))
    model = {calm: Counter(), crowded: Counter()}
    for key, slot, time in seen:
        model[key][slot] += 2 * 0.5 ** ((tick - time) / 500)
    assert row_of(table, calm, tick) == pytest.approx(model[calm], rel=1e-4)
    found = row_of(table, crowded, tick)
    assert len(found) == ROW_WIDTH
    assert all(count <= model[crowded][slot] * 1.001 for slot, count in found.items())


def test_a_table_evicts_the_key_longest_unused_and_reuses_a_faded_row():
    table = CovisitationTable(100, 3)
    for key in (1, 2, 3, 1, 4):
        table.add(key, key, 1, 0, 0)
    assert ([dict(row_of(table, key, 0)) for key in (1, 2, 4)], table.evictions) == ([{1: 2}, {}, {4: 1}], 1)
    roomy = CovisitationTable(100, 1000)
    for key in range(1, 500):
        roomy.add(key, 1, 1, key * 100, 0)
    assert (roomy.order.size < 25, roomy.evictions) == (True, 0)


class Counts:
    """One view count and one table, keyed by the page."""

    def __init__(self, articles, capacity):
        self.readers = ReaderColumns(article_columns(articles), 10, 5)
        views, table = ViewCounts(HOUR, False, 0.25), CovisitationTable(HOUR, 1000)
        writer = TableWriter(table, key_kind("page"), 1, False, False, False)
        self.active = ActiveCounts(self.readers.articles, capacity, [views], views, [writer])
        self.retrieval = Retrieval(self.active, [TableReader(table, key_kind("page"), 0, 0.5, 1, "")])

    def on(self, page):
        context = Context(self.readers, 0, T0, 0, 0)
        context.on_page(page, 0, 0, 0)
        return context

    def best(self, page, allowed, size):
        self.retrieval.score(self.on(page))
        self.retrieval.select(Allowing(allowed), size)
        return dict(self.retrieval.chosen())


@seeds
def test_the_candidates_are_the_best_inside_the_mask_however_few_that_allows(seed):
    rng, counts, views, pairs = random.Random(seed), Counts(400, 400), Counter(), Counter()
    for _ in range(3000):
        page, article = rng.randrange(8), 1 + int(400 * rng.random() ** 3)
        if len({after for before, after in pairs if before == page} | {article}) <= ROW_WIDTH:
            counts.active.count(article, counts.on(page), 1, 1, 0)
            views[article] += 1
            pairs[page, article] += bool(page)
    for _ in range(60):
        page, size = rng.randrange(9), rng.choice([1, 6, 48, 500])
        allowed = set(rng.sample(range(1, 401), rng.choice([0, 3, 40, 400])))
        after = sum(count for (before, _), count in pairs.items() if before == page)
        model = {
            article: 0.25 * views[article] / (views.total() + 1) + 0.5 * pairs[page, article] / (after + 5)
            for article in allowed & views.keys()
        }
        found = counts.best(page, allowed, size)
        assert found == pytest.approx({article: model[article] for article in found}, rel=1e-4)
        assert list(found.values()) == pytest.approx(sorted(model.values(), reverse=True)[:size], rel=1e-4)


def test_the_least_read_are_evicted_and_a_reused_slot_inherits_nothing():
    counts, everything = Counts(200, 16), set(range(201))
    for _ in range(5):
        counts.active.count(1, counts.on(0), 1, 1, 0)
    counts.active.count(2, counts.on(1), 0.5, 1, 0)
    for article in range(3, 201):
        counts.active.count(article, counts.on(0), 1, 1, 0)
    found = counts.best(1, everything, 100)
    assert (len(found) <= 16, 2 in found, next(iter(found))) == (True, False, 1)
    assert len({round(score, 7) for score in found.values()}) == 2
    assert sum(counts.readers.articles.references[article] for article in range(1, 201)) == len(found)
