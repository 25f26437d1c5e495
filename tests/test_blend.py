import math
import random
from collections import Counter

import msgspec
import numpy as np
import pytest
from kit import T0, Site

from edgerec.signals.blend import MOST_SAVED_STEPS, evidence
from edgerec.signals.blend.associations import LEAST_WIDTH, Associations
from edgerec.signals.blend.kinds import Table, Trait
from edgerec.signals.blend.model import Model
from edgerec.signals.blend.pace import TrafficClock
from edgerec.times import HOUR, MINUTE, SECOND


def test_reasons_go_from_filler_to_read_after(site):
    site.publish("a", title="Dam {breaks}")
    site.publish("b", "c")
    assert all("filler" in offer.reason for offer in site.answer(article="a").offers)
    site.visit("a", "b", times=50)
    answer = site.answer(article="a")
    assert answer.strategy == "blend"
    assert (answer.offers[0].id, answer.offers[0].reason) == ("b", "often read after Dam {breaks}")


def test_anonymous_readers_teach_through_previous(site):
    site.view("x", times=200)
    for _ in range(20):
        site.view("b", previous="a")
        site.view("d", previous="c")
    assert [site.ask(article=page)[0] for page in "ac"] == ["b", "d"]
    assert site.state.signals.blend.model.steps > 30
    assert not site.state.readers.by_id


def test_a_small_fresh_burst_beats_a_big_old_one(site):
    site.view("a", times=100)
    site.now += 3 * HOUR
    site.view("b", times=20)
    assert site.ask() == ["b", "a"]


def test_it_learns_what_its_first_guess_cannot_know(site):
    """Here the referrer decides, and the mixture that the model starts from gives it no weight."""
    rng, hits = random.Random(0), []
    for number in range(600):
        site.now += MINUTE
        reader, referrer = str(number), str(rng.randrange(8))
        site.view("page", reader=reader, referrer=f"https://site{referrer}.example/{number}")
        hits.append(site.ask(article="page", reader=reader)[:1] == [referrer])
        site.view(referrer, reader=reader)
    assert sum(hits[:20]) < 10
    assert sum(hits[-100:]) > 90


def test_learning_is_bounded_by_event_time_at_any_rate(site):
    for number in range(6000):
        site.now = T0 + number * 10
        site.view(str(number % 5), previous=str(number % 7 + 5))
    assert (
        MOST_SAVED_STEPS / 2
        < site.state.signals.blend.model.steps
        <= MOST_SAVED_STEPS + 61 * SECOND / site.state.settings.learn_every
    )


@pytest.mark.parametrize("poison", [math.nan, math.inf, -1e30])
def test_a_value_that_is_not_finite_cannot_poison_it(site, monkeypatch, poison):
    monkeypatch.setattr(evidence, "TRAITS", [Trait("broken", lambda _: poison), *evidence.TRAITS[1:]])
    site.view("x", times=5)
    site.visit("a", "b", times=50)
    offers = site.answer(article="a").offers
    assert [offer.id for offer in offers] == ["b", "x"]
    assert sum(offer.score for offer in offers) == pytest.approx(1)
    assert np.isfinite(site.state.signals.blend.model.average).all()


def test_explanations_account_for_the_scores(site):
    site.visit("x", "y", times=9)
    site.visit("a", "b", times=30)
    first, second, *_ = site.answer(article="a", explain=True).offers
    gap = sum(first.signals.values()) - sum(second.signals.values())
    assert gap == pytest.approx(math.log(first.score / second.score), abs=0.02)
    assert first.signals["mixture"] > 0
    assert site.answer(article="a").offers[0].signals is None


def test_a_reused_slot_inherits_nothing():
    site = Site(active_articles=16)
    site.visit("page", "follower")
    for number in range(100):
        site.now += MINUTE
        site.view("page")
        site.view(f"other{number}", times=2)
    assert len(site.state.signals.blend.active.slots) <= 16
    assert site.answer("also-read", article="page").filler == 6


def test_a_saved_model_opens_with_a_new_input_and_scores_as_before():
    rng, old = np.random.default_rng(0), Model(["a", "b", "gone"], {"a": 1})
    inputs = rng.normal(size=(3, 10)).astype(np.float32)
    for _ in range(50):
        old.learn(inputs, 3)
    new = Model(["a", "added", "b"], {})
    new.load(msgspec.msgpack.encode(old.dump()))
    assert new.score(inputs[[0, 2, 1]]) == pytest.approx(old.score(inputs * [[1], [1], [0]]), abs=1e-5)


def test_time_runs_ten_times_slower_with_a_hundredth_of_the_traffic():
    def ticks_in_a_day(gap):
        clock = TrafficClock()
        for time in range(T0, T0 + 24 * HOUR, gap):
            clock.advance(time)
        return clock.tick

    assert ticks_in_a_day(SECOND) / ticks_in_a_day(100 * SECOND) == pytest.approx(10, rel=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_associations_match_a_naive_model_and_never_overcount(seed):
    rng, table, model, tick = random.Random(seed), Associations({"t": 10}), Counter(), 0.0
    kind = Table("t", 100, None, None)
    for _ in range(3000):
        step = rng.choice([0, 1, 5])
        tick += step
        model = Counter({cell: count * 0.5 ** (step / 100) for cell, count in model.items()})
        key = rng.choice(["calm", "crowded"])
        slot = rng.choice([1, 256, 257, 513]) if key == "calm" else rng.randrange(1, 400)
        table.add(kind, [key], slot, 1, tick)
        model[key, slot] += 1

    def counts(key):
        slots, counts = table.look_up([kind], [key], tick)
        return np.bincount(slots[0], counts[0], 600)

    assert counts("calm") == pytest.approx([model["calm", slot] for slot in range(600)], rel=1e-4)
    assert all(counts("crowded")[slot] <= model["crowded", slot] * 1.001 for slot in range(600))
    assert table.width > LEAST_WIDTH
