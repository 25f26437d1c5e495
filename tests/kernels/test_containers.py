"""The containers and the reader table against Python's own."""

import math
import random
import sys
import weakref
from array import array

import pytest
from support.kit import T0, article_columns, reloaded

from edgerec.domain.memory import LARGE_BYTES
from edgerec.domain.times import DAY, HOUR, MINUTE
from edgerec.kernels import vectors
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.lru import LruOrder
from edgerec.kernels.ragged import RaggedRows
from edgerec.kernels.readers import ACTIONS, ReaderColumns

pytestmark = pytest.mark.parametrize("seed", range(4))


def test_a_key_map_matches_a_dict(seed):
    rng, keys, model = random.Random(seed), KeyMap(), {}
    # They crowd a few cells, the last among them.
    pool = [rng.getrandbits(50) << 8 | rng.choice([0, 1, 254, 255]) for _ in range(80)]
    for step in range(2000):
        key = rng.choice(pool)
        if rng.random() < 0.55:
            model[key] = step
            keys.put(key, step)
        else:
            model.pop(key, None)
            keys.discard(key)
        other = rng.choice(pool)
        assert (keys.size, keys.has(other), keys.get(other, -1)) == (len(model), other in model, model.get(other, -1))
    assert not keys.has(0)


def test_an_lru_order_matches_a_list(seed):
    rng, order, model = random.Random(seed), LruOrder(), []
    for _ in range(1000):
        number = rng.randint(1, rng.choice([2, 40]))
        assert order.has(number) == (number in model)
        model = [each for each in model if each != number]
        if rng.random() < 0.6:
            order.touch(number)
            model.append(number)
        else:
            order.discard(number)
        assert (order.members(), order.size, order.oldest()) == (model, len(model), [*model, 0][0])


def test_ragged_rows_never_overlap_and_reuse_their_room(seed):
    rng, rows = random.Random(seed), RaggedRows()
    rows.reserve(10)
    for _ in range(2000):
        rows.resize(rng.randrange(10), rng.choice([0, 1, 2, 3, 9, 16, 17]))
        cells = [rows.starts[row] + cell for row in range(10) for cell in range(rows.lengths[row])]
        assert len(set(cells)) == len(cells) and all(cell < rows.extent for cell in cells)
    assert rows.extent <= 10 * (2 + 4 + 16 + 32)


def test_vector_loops_match_their_plain_forms_and_refuse_a_run_outside_the_array(seed):
    rng = random.Random(seed)
    for size in range(1, 70):
        values, start = array("f", [rng.randrange(9) for _ in range(size)]), rng.randrange(size)
        slots, run = array("H", rng.sample(range(100), size)), values[start:]
        assert vectors.total(values, start, len(run)) == sum(run)
        assert vectors.weakest(values, start, len(run)) == start + run.index(min(run))
        assert vectors.count_from(values, size, 4) == sum(value >= 4 for value in values)
        assert vectors.find_slot(slots, start, len(run), slots[-1]) == size - 1
        assert vectors.find_slot(slots, start, len(run), 100) == -1
        for outside in ((start, size + 1), (-1, 1), (0, -1)):
            with pytest.raises(IndexError):
                vectors.total(values, *outside)


def test_histories_and_vote_weights_match_dicts(seed):
    rng, articles, model, now = random.Random(seed), article_columns(30), {}, T0
    readers = ReaderColumns(articles, 10, 7)
    for _ in range(3000):
        now += rng.choice([0, MINUTE, 20 * MINUTE])
        reader, action, article = rng.randint(1, 5), rng.choice([0, 0, 0, 1, 4]), rng.randint(1, 30)
        time, history = now - rng.choice([0, 0, MINUTE, 3 * HOUR]), model.setdefault((reader, action), {})
        readers.see(reader, time, False)
        gap = time - history.get(article, -math.inf)
        assert readers.record(reader, action, article, time) == (abs(gap) >= HOUR)
        if gap >= HOUR:
            history.pop(article, None)
            history = model[reader, action] = dict(
                sorted([*history.items(), (article, time)], key=lambda x: x[1])[-10:]
            )
        assert readers.history(reader, action, 99) == list(history.items())

        own = [model.get((reader, each), {}).values() for each in range(len(ACTIONS))]
        lately, today = (max(sum(at > time - span for at in times) for times in own) for span in (12 * HOUR, DAY))
        assert readers.vote_weight(reader, time) == pytest.approx(0 if today > 7 else 1 / math.log2(1 + max(lately, 1)))
        if rng.random() < 0.01:
            readers.clear(reader)
            model = {key: history for key, history in model.items() if key[0] != reader}
    held = sorted(article for history in model.values() for article in history)
    assert sorted(filter(None, readers.history_articles)) == held
    for table in (articles, reloaded(readers, ReaderColumns(article_columns(30), 10, 7)).articles):
        assert [table.references[article] for article in range(1, 31)] == list(map(held.count, range(1, 31)))


def test_a_large_column_grows_in_place_and_keeps_its_cells(seed):
    order, size = LruOrder(), LARGE_BYTES // 4 * (seed + 1)
    for number in range(1, size):
        order.touch(number)
    order = reloaded(order, LruOrder())
    pages = weakref.ref(getattr(order.newer, "base", order.newer).obj)
    order.touch(2 * size)
    assert pages() or sys.platform != "linux"
    # With a view held, it is copied instead.
    held = memoryview(order.newer)
    order.touch(4 * size)
    assert len(held) < 4 * size
    assert list(order.members()) == [*range(1, size), 2 * size, 4 * size]
