"""What holds for every answer, from every strategy in the registry."""

import random

import pytest
from support.kit import T0, Site, random_traffic

from edgerec.catalogue.recency import RecencyIndex
from edgerec.domain.events import Interest
from edgerec.domain.requests import Request
from edgerec.domain.times import DAY, HOUR, MINUTE
from edgerec.engine import Engine
from edgerec.kernels.articles import Mask
from edgerec.readers import ACTIONS
from edgerec.recommend import STRATEGIES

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
    answer = site.answer(strategy, article="new page")
    assert answer.filler == 6
    assert all(offer.filler and offer.reason.startswith("filler") for offer in answer.offers)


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
    recency, newest = site.state.catalogue.recency, RecencyIndex.newest
    monkeypatch.setattr(
        recency, "newest", lambda *bounds: looked_at.extend(newest(recency, *bounds)) or iter(looked_at)
    )
    assert site.ask(strategy) == ["fresh"]
    assert len(set(looked_at)) == 1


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
    reader, onward = state.readers.numbers.get(request.reader, 0), state.features.popularity.onward
    read = {
        article for action in range(len(ACTIONS)) for article, _ in state.readers.columns.history(reader, action, 999)
    }
    still_read = {article for article, count in onward.top(Mask(), 50, site.now) if count >= 2**-24}
    return {
        article.id
        for article in map(state.catalogue.get, state.catalogue)
        if article.recommendable and article.number not in read and article.id != request.article
        if site.now - article.publish_time <= 3 * HOUR or article.number in still_read
    }


def test_an_anonymous_request_stores_nothing(strategy):
    site = Site(engine=Engine())
    site.publish(*OTHERS)
    assert len(site.serve(strategy, article="other0")) == 6
    assert not site.state.readers.numbers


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
    assert (len(ids), sum(site.state.catalogue.get(id).premium for id in ids)) == (6, 1)
    assert len(site.ask(strategy, limit=20)) == 11


@pytest.mark.parametrize("has_read_it", [False, True])
def test_never_a_label_that_the_reader_has_muted_unless_it_is_asked_for(site, strategy, has_read_it):
    site.publish("star", tags=("flood", "Gossip"))
    if has_read_it:
        site.publish("more gossip", tags=("gossip",))
        site.view("more gossip", reader="ann")
    site.send(Interest, reader="ann", tag="GOSSIP", weight=-1)
    assert "star" not in site.ask(strategy, article="page", reader="ann", limit=20)
    assert site.ask(strategy, reader="ann", tag="gossip") == ["star"]
    assert "star" in site.ask(strategy, article="page", reader="bob", limit=20)


@pytest.mark.parametrize("narrowing", ["tag", "widget", "not_categories", "sections", "exclude"])
def test_a_small_section_gets_what_the_strategy_would_give_it_alone(strategy, narrowing):
    small, big = [f"chess{number}" for number in range(8)], [f"big{number}" for number in range(400)]
    sites = alone, among_others = [Site(sections="same" if narrowing == "sections" else "any") for _ in range(2)]
    for site, others in ((alone, []), (among_others, big)):
        site.publish("page", title="Match report", category="chess")
        site.view("page", reader="ann")
        for articles, category, times in ((small, "chess", 1), (others, "football", 3)):
            for article in articles:
                site.publish(article, tags=("match", "report")[:times], category=category)
                site.visit(*["page"] * (category == "chess"), article, times=times)
                site.show(article)
                site.click(article, times=times)
        site.rule("widget", widget="widget", categories=["Chess"])
        site.rule("widget", widget="not_categories", not_categories=["football"])
    request = {"tag": "chess"} if narrowing == "tag" else {"exclude": tuple(big)} if narrowing == "exclude" else {}
    first, second = (site.answer(strategy, article="page", reader="ann", widget=narrowing, **request) for site in sites)
    assert len(second.offers) == 6 and {offer.id for offer in second.offers} <= set(small)
    assert second.filler <= first.filler
