import math
import random

import msgspec
import pytest
from support.kit import T0, Site

from edgerec.domain.events import Interest
from edgerec.domain.times import HOUR, MINUTE, SECOND
from edgerec.kernels.budget import MOST_SAVED_STEPS


def test_reasons_go_from_filler_to_read_after(site):
    site.publish("a", title="Dam {breaks}")
    site.publish("b", "c")
    assert all(offer.filler and offer.reason.startswith("filler") for offer in site.answer(article="a").offers)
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
    assert site.state.blend.model.steps > 30
    assert not site.state.readers.numbers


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
        < site.state.blend.model.steps
        <= MOST_SAVED_STEPS + 61 * SECOND / site.state.settings.learn_every
    )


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
    assert site.state.features.covisitation.active.extent <= 17
    assert site.answer("also-read", article="page").filler == 6


def test_a_small_section_is_ranked_though_its_articles_are_no_longer_active():
    site = Site(active_articles=16)
    for number in range(8):
        site.view(f"chess{number}", category="chess")
    for number in range(100):
        site.view(f"big{number}", times=5, category="football")
    site.publish("unread", category="chess")
    answer = site.answer(tag="chess", limit=9)
    assert [offer.filler for offer in answer.offers] == [False] * 8 + [True]


def test_a_list_is_ranked_though_its_first_candidates_are_over_the_premium_cap(site):
    for number in range(100):
        site.publish(str(number), premium=number < 80)
        site.view(str(number), times=10 if number < 80 else 1)
    site.rule("widget", max_premium=1)
    answer = site.answer()
    assert (len(answer.offers), answer.filler) == (6, 0)


@pytest.mark.parametrize("way", ["block", "mute", "cap of 0", "cap of 1"])
def test_whatever_narrows_a_list_it_is_ranked(way):
    site = Site(active_articles=256)
    site.publish(*(f"chess{number}" for number in range(8)), category="chess")
    for number in range(8):
        site.view(f"chess{number}")
    for number in range(400):
        site.publish(f"big{number}", category="football", premium=True)
        site.view(f"big{number}", times=5)
    if way == "block":
        site.rule("block", category="football")
    elif way == "mute":
        site.send(Interest, reader="ann", tag="football", weight=-1)
    else:
        site.rule("widget", max_premium=int(way[-1]))
    for strategy in ("blend", "popular"):
        answer = site.answer(strategy, reader="ann")
        assert (answer.filler, sum("chess" in id for id in answer.ids)) == (0, 5 if way == "cap of 1" else 6)


def test_a_snapshot_opens_without_a_retired_table(site, monkeypatch):
    site.visit("a", "b")
    saved = msgspec.msgpack.decode(site.engine.dump())
    tables = saved["news"]["features"]["covisitation"]["tables"]
    tables["tried"] = tables["device"]
    monkeypatch.setattr("edgerec.features.covisitation.RETIRED", ["tried"])
    before = site.ask(article="a")
    site.engine.load(msgspec.msgpack.encode(saved))
    assert site.ask(article="a") == before == ["b"]
