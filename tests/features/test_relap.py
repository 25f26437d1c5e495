"""Relap's methods: co-reading, vote weights, bots, actions and rising."""

import pytest
from support.kit import Site

from edgerec.domain.times import HOUR, MINUTE

voting = pytest.mark.parametrize("strategy", ["popular", "also-read"])


def score(site, strategy, wanted, **fields):
    return {offer.id: offer.score for offer in site.answer(strategy, limit=100, **fields).offers}.get(wanted, 0)


@pytest.mark.parametrize("strategy", ["also-read", "blend"])
def test_each_page_gets_its_own_list(site, strategy):
    site.visit("s1", "s2", times=300)
    site.visit("p1", "p2", times=300)
    site.visit("x", times=1000)
    assert site.ask(strategy, article="s1")[0] == "s2"
    assert site.ask(strategy, article="p1")[0] == "p2"


def test_also_read_looks_both_ways_across_sections_and_visits(site):
    for reader in "abc":
        site.view("before", reader=reader, category="sport")
        site.now += HOUR
        site.view("page", reader=reader, category="world")
    site.view("x", times=50, category="world")
    assert site.ask("also-read", article="page")[0] == "before"
    site.view("page", reader="dee")
    assert site.ask("also-read", reader="dee")[0] == "before"


@voting
def test_a_vote_weighs_less_the_more_its_reader_has_read(site, strategy):
    site.visit("page", "second")
    site.visit(*"abcde", "page", "seventh")
    assert score(site, strategy, "second", article="page") == pytest.approx(0.631, abs=0.001)
    assert score(site, strategy, "seventh", article="page") == pytest.approx(1 / 3)


def test_activity_is_that_of_the_last_twelve_hours(site):
    for article in "abcdef":
        site.view(article, reader="ann")
    site.now += 12 * HOUR
    site.view("fresh", reader="ann")
    assert score(site, "popular", "fresh") == pytest.approx(1)


@voting
def test_past_100_articles_in_a_day_a_reader_has_no_vote(site, strategy):
    site.visit(*map(str, range(98)), "page", "hundredth", "one more")
    assert score(site, strategy, "hundredth", article="page", exclude=tuple(map(str, range(98)))) > 0
    assert score(site, strategy, "one more", article="page", exclude=tuple(map(str, range(98)))) == 0


def test_a_bot_that_only_likes_is_cut_off_too(site):
    for number in range(101):
        site.engage(str(number), "like", reader="bot")
    votes, numbers = site.state.features.popularity.votes, site.state.catalogue.numbers
    assert (votes.has(numbers["99"]), votes.has(numbers["100"])) == (True, False)


@pytest.mark.parametrize("strategy", ["popular", "blend"])
def test_three_finishes_outweigh_ten_views(site, strategy):
    site.visit("a", times=10)
    for reader in "xyz":
        site.engage("b", "finish", reader=reader)
    assert site.ask(strategy) == ["b", "a"]


def test_also_read_weighs_actions_and_counts_a_repeated_one_once(site):
    site.view("page", reader="ann")
    site.engage("b", "finish", reader="ann", times=2)
    assert score(site, "also-read", "b", article="page") == pytest.approx(5)


def test_an_actions_weight_is_a_setting():
    site = Site(share_weight=2.5, like_weight=0)
    site.engage("a", "share")
    site.engage("a", "like")
    assert score(site, "popular", "a") == pytest.approx(2.5)


def test_rising_prefers_a_surge_to_a_steady_leader_or_a_blip(site):
    for _ in range(24 * 12):
        site.now += 5 * MINUTE
        site.view("steady", times=20)
    site.view("surge", times=30)
    site.view("blip", times=2)
    assert site.ask("popular")[0] == "steady"
    assert site.ask("rising")[0] == "surge"
    assert score(site, "rising", "blip") < 1.5
