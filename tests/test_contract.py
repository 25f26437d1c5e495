"""What holds for every answer, from every strategy in the registry."""

import random

import pytest
from kit import T0, Site, random_traffic

from edgerec.engine import Engine
from edgerec.engine.eligibility import Eligibility
from edgerec.engine.lookup import select
from edgerec.events import Request
from edgerec.strategies import STRATEGIES
from edgerec.times import DAY, HOUR, MINUTE

pytestmark = pytest.mark.parametrize("strategy", STRATEGIES)
OTHERS = [f"other{number}" for number in range(8)]


@pytest.fixture
def site():
    """`star` leads by every measure."""
    site = Site()
    site.publish("page", *OTHERS, category="world", tags=("flood",))
    site.now += 1
    site.publish("star", category="world", tags=("flood",))
    site.view("page", reader="ann")
    site.visit("page", "star", times=20)
    site.click("star", times=5)
    return site


def assert_full_without(article, ids):
    assert len(set(ids)) == len(ids) == 6
    assert article not in ids


def test_the_leader_is_offered(site, strategy):
    assert "star" in site.ask(strategy, article="page", reader="ann")


def test_never_the_open_page(site, strategy):
    assert_full_without("star", site.ask(strategy, article="star"))


def test_never_an_excluded_article(site, strategy):
    assert_full_without("star", site.ask(strategy, article="page", exclude=("star",)))


@pytest.mark.parametrize("act", [Site.view, Site.click])
def test_never_what_the_reader_has_read(site, strategy, act):
    act(site, "star", reader="ann")
    assert_full_without("star", site.ask(strategy, article="page", reader="ann"))


@pytest.mark.parametrize(
    "fields",
    [
        {"recommendable": False},
        {"published_at": T0 + MINUTE},
        {"expires_at": T0},
        {"published_at": T0 - 15 * DAY},
    ],
    ids=["unrecommendable", "embargoed", "expired", "too old"],
)
def test_never_an_article_that_is_out_of_bounds(site, strategy, fields):
    site.publish("star", **fields)
    site.publish("star", title="A later change leaves the other fields alone")
    assert_full_without("star", site.ask(strategy, article="page", reader="ann"))


def test_embargo_and_expiry_need_no_event(site, strategy):
    site.publish("star", published_at=T0 + 10 * MINUTE, expires_at=T0 + 20 * MINUTE)
    site.now = T0 + 10 * MINUTE
    assert "star" in site.ask(strategy, limit=20)
    site.now = T0 + 20 * MINUTE
    assert_full_without("star", site.ask(strategy))


def test_never_another_publishers_article(site, strategy):
    rival = Site("rival", site.engine)
    rival.view("theirs", times=100, reader="ann")
    assert_full_without("theirs", site.ask(strategy))
    assert rival.ask(strategy) == ["theirs"]
    assert Site("unknown", site.engine).ask(strategy) == []


def test_filler_says_so(strategy):
    site = Site()
    site.publish(*OTHERS)
    answer = site.answer(strategy)
    assert answer.filler == 6
    assert all("filler" in offer.reason for offer in answer.offers)


def test_past_fresh_for_only_while_readers_go_on_to_it(site, strategy):
    site.now += 4 * DAY
    site.view("other0", times=50)
    assert site.ask(strategy) == []
    site.visit("page", "star")
    assert site.ask(strategy) == ["star"]
    site.now += 2 * DAY
    assert site.ask(strategy) == []


def test_an_archive_article_stays_out_however_many_come(site, strategy):
    site.publish("archive", published_at=T0 - 9 * 365 * DAY, category="world")
    site.visit("page", "archive", times=500)
    assert_full_without("archive", site.ask(strategy, article="page"))


def test_eviction_does_not_make_an_article_new_or_recommendable(strategy):
    site = Site(max_articles=3)
    site.view("old")
    site.now += 20 * DAY
    site.publish("withdrawn", recommendable=False)
    site.publish("a", "b", "c")
    site.view("old")
    site.view("withdrawn")
    assert site.ask(strategy) == ["c"]


def test_full_when_hundreds_of_leaders_are_withdrawn(site, strategy):
    for number in range(400):
        site.view(f"gone{number}", times=2, category="world")
        site.publish(f"gone{number}", recommendable=False)
    assert len(site.ask(strategy, article="page")) == 6


def test_numeric_ids_only_when_asked(site, strategy):
    site.publish("12", "0", "007", "1" * 30)
    assert site.ask(strategy, numeric_ids=True) == ["12"]


def test_no_lookup_walks_the_catalogue(strategy, monkeypatch):
    site, looked_at = Site(), []
    for number in range(3000):
        site.view(f"stale{number}")
        site.publish(f"expired{number}", published_at=T0 + 4 * DAY, expires_at=T0 + 4 * DAY + HOUR)
        site.publish(f"embargoed{number}", published_at=T0 + 9 * DAY)
    site.now += 5 * DAY
    site.view("fresh")
    check = Eligibility.objection
    monkeypatch.setattr(Eligibility, "objection", lambda self, id: looked_at.append(id) or check(self, id))
    assert site.ask(strategy) == ["fresh"]
    assert len(looked_at) < 1000


def test_random_traffic_gives_full_lists_and_asking_or_restarting_changes_nothing(strategy):
    rng, asked, quiet = random.Random(1), Site(fresh_for="3h"), Site(fresh_for="3h")
    for number, event in enumerate(random_traffic(rng, 2000)):
        asked.engine.apply(event)
        quiet.engine.apply(event)
        fields = {
            "reader": str(rng.randrange(30)),
            "article": str(rng.randrange(20)),
            "limit": rng.randint(1, 9),
        }
        asked.now = quiet.now = asked.state.now
        if number % 7 == 0:
            ids = asked.ask(strategy, **fields)
            eligible = eligible_articles(asked, Request(**fields))
            assert len(set(ids) & eligible) == len(ids) == min(len(eligible), fields["limit"])
            asked.now += 2 * HOUR
            asked.ask(strategy)
            asked.now = quiet.now
        if number % 400 == 399:
            asked.restart()
            assert asked.answer(strategy, **fields) == quiet.answer(strategy, **fields)


def eligible_articles(site, request):
    state = site.state
    reader = state.readers.by_id.get(request.reader)
    read = reader.known_articles() if reader else set()
    return {
        id
        for id, article in state.catalogue.articles.items()
        if article.recommendable and id not in read and id != request.article
        if site.now - article.born <= 3 * HOUR or state.signals.is_still_read(id, site.now, 50)
    }


def test_an_anonymous_request_stores_nothing(strategy):
    site = Site(engine=Engine())
    site.publish(*OTHERS)
    assert len(site.serve(strategy, article="other0")) == 6
    assert not site.state.readers.by_id


@pytest.mark.parametrize("target", [{"article": "star"}, {"category": "Scoops"}, {"tag": "LEAK"}])
def test_a_takedown_beats_a_pin_and_outlives_a_restart_and_a_reimport(site, strategy, target):
    site.publish("star", category="scoops", tags=("leak",))
    site.publish("aged", published_at=site.now - 14 * DAY + 1)
    site.visit("page", "aged", times=30)
    site.rule("pin", article="star")
    assert site.ask(strategy, article="page")[0] == "star"
    site.rule("block", **target)
    site.now += 2
    for _ in range(2):
        ids = site.ask(strategy, article="page")
        assert_full_without("star", ids)
        assert "aged" not in ids
        site.restart()
        site.publish("star", title="Imported again", recommendable=True)


def test_a_timed_pin(site, strategy):
    site.publish("E", published_at=T0 - 9 * 365 * DAY)
    site.view("E", reader="ann")
    site.rule("pin", article="E", end=T0 + 18 * HOUR)
    site.now = T0 + 18 * HOUR - MINUTE
    ids = site.ask(strategy, reader="ann")
    assert (ids[0], ids.count("E"), len(ids)) == ("E", 1, 6)
    assert_full_without("E", site.ask(strategy, article="E"))
    assert_full_without("E", site.ask(strategy, exclude=("E",)))
    site.now += MINUTE
    assert_full_without("E", site.ask(strategy))


def test_a_widgets_limits_hold_for_filler_too(site, strategy):
    site.publish("star", *OTHERS[:4], premium=True)
    site.publish("gossip", category="Celebrity")
    site.rule("widget", widget="box", max_premium=1, not_categories=["celebrity"])
    ids = site.ask(strategy, widget="box", limit=20)
    assert (len(ids), sum(site.state.catalogue.articles[id].premium for id in ids)) == (6, 1)
    assert len(site.ask(strategy, limit=20)) == 11


def test_many_requests_at_one_moment_get_what_each_would_alone(strategy):
    rng, site = random.Random(2), Site()
    for number, event in enumerate(random_traffic(rng, 1500)):
        site.engine.apply(event)
        site.now = site.state.now
        if number % 100 == 99:
            kind, fields = rng.choice([("block", {}), ("block", {}), ("pin", {}), ("bury", {"widget": "w"})])
            for turn in range(16):
                if turn == 8:
                    site.rule(kind, article=site.ask(strategy)[0], end="1m", **fields)
                asked = {"reader": str(rng.randrange(60)), "article": str(rng.randrange(9)), "limit": rng.randint(1, 6)}
                request = Request(strategy=strategy, widget=rng.choice([None, "w"]), **asked)
                assert (
                    site.engine.recommend("news", request, site.now) == select(site.state, request, site.now).answer()
                )
