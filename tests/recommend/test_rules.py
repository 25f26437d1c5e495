import json
import random

import pytest
from support.kit import T0, Site
from support.messages import recommended
from support.servers import edgerec, server_process, serving

from edgerec.domain.events import RuleChange
from edgerec.domain.requests import Request
from edgerec.domain.times import DAY, HOUR, parse_time
from edgerec.recommend import lookup
from edgerec.recommend.blend.click_model import CLICK_INPUTS
from edgerec.recommend.blend.explanations import Explanations
from edgerec.recommend.feature_phrases import FEATURE_PHRASES
from edgerec.reports.rules import GetWhy
from edgerec.store import journal


@pytest.fixture
def site():
    """`popular` ranks a to j in order."""
    site = Site(strategy="popular")
    for rank, article in enumerate("abcdefghij"):
        site.view(article, times=20 - rank, category="even" if rank % 2 else "odd")
    return site


def order(site, **fields):
    return "".join(site.ask(**fields))


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("boost", {"article": "h"}, "abchde"),
        ("boost", {"article": "j", "factor": 20}, "jabcde"),
        ("bury", {"article": "a"}, "bcdeaf"),
        ("bury", {"category": "ODD", "factor": 100}, "bdfhja"),
        ("pin", {"article": "j", "slot": 3}, "abjcde"),
        ("pin", {"article": "a", "slot": 7}, "abcdef"),
        ("pin", {"article": "not yet published"}, "abcdef"),
        ("block", {"article": "a", "start": "1h"}, "abcdef"),
        ("block", {"article": "a", "widget": "other"}, "abcdef"),
        ("widget", {"categories": ["even"]}, "bdfhj"),
        ("widget", {"min_views": 18}, "abc"),
    ],
)
def test_each_rules_effect(site, kind, fields, expected):
    site.rule(kind, **fields)
    assert order(site) == expected


def test_a_rule_starts_and_ends_with_no_event_and_time_may_be_asked_in_any_order(site):
    site.rule("block", article="a", start="1h", end="2h")
    for hours, is_offered in ((2, True), (1, False), (0, True), (1.5, False)):
        site.now = T0 + int(hours * HOUR)
        assert ("a" in site.ask()) == is_offered


def test_a_rule_on_a_category_spares_an_article_with_such_a_tag(site):
    site.publish("a", tags=("even",))
    site.rule("block", category="even")
    assert order(site) == "acegi"


def test_a_shelf_life_may_be_shorter_or_longer_than_the_usual(site):
    site.rule("shelf-life", article="a", life="1h")
    site.rule("shelf-life", article="j", life="90d")
    site.now += 2 * HOUR
    assert order(site) == "bcdefg"
    site.now += 30 * DAY
    assert order(site) == "j"


def test_a_minimum_count_reaches_past_fresh_for_but_not_past_max_age(site):
    site.rule("widget", min_count=3)
    site.now += 5 * DAY
    assert len(site.ask()) == 3
    site.now += 10 * DAY
    assert site.ask() == []


def test_rules_outlive_eviction():
    site = Site(max_articles=3)
    site.publish("pinned", "blocked", title="Kept")
    site.rule("pin", article="pinned")
    site.rule("block", article="blocked")
    site.publish(*"abcdef")
    site.view("blocked", times=9)
    offers = site.answer().offers
    assert (offers[0].title, "blocked" in [offer.id for offer in offers]) == ("Kept", False)


@pytest.mark.parametrize(
    ("article", "request_fields", "words"),
    [
        ("b", {}, "shown in slot 1: popular now"),
        ("a", {}, "desk has blocked it until further notice (Legal asked)"),
        ("b", {"article": "b"}, "the open page"),
        ("c", {"reader": "ann"}, "has read it"),
        ("j", {}, "it comes 9th, and the box has 6 slots."),
        ("j", {"strategy": "blend"}, "holds it back most is how many readers have chosen it lately"),
        ("old", {}, "20 days old, and nothing older than 14 days is shown"),
        ("tomorrow", {}, ":00 tomorrow"),
        ("unread", {}, "would only fill a spare slot"),
        ("typo", {}, "no such article"),
    ],
)
def test_why(site, article, request_fields, words):
    site.rule("block", article="a", author="desk", note="Legal asked")
    site.view("c", reader="ann", time=T0 - 3 * HOUR)
    site.publish("old", published_at=T0 - 20 * DAY)
    site.publish("tomorrow", published_at=T0 + DAY)
    site.publish("unread")
    assert words in site.report(GetWhy, id=article, request=Request(**request_fields))["why"]


def test_why_sums_the_signals_of_only_the_two_articles_that_it_compares(site, monkeypatch):
    asked = []
    monkeypatch.setattr(Explanations, "signals", lambda self, article: asked.append(article) or {})
    site.report(GetWhy, id="j", request=Request(strategy="blend"))
    assert len(asked) == 2


@pytest.mark.parametrize(
    ("rule", "error"),
    [
        ({"kind": "ban", "article": "a"}, "one of block, pin"),
        ({"kind": "block"}, "needs one of: article, category, tag"),
        ({"kind": "block", "article": "a", "until": "1h"}, "has no 'until'"),
        ({"kind": "block", "article": "a", "end": "2020-01-01"}, "in the past"),
        ({"kind": "pin", "article": "a", "slot": 0}, "`slot`"),
        ({"kind": "shelf-life", "article": "a"}, "`life` is missing"),
    ],
)
async def test_a_bad_rule_is_refused(api, rule, error):
    status, reply = await api.call("POST", "/v1/rules?publisher=news", json=rule)
    assert (status, error in reply["error"]) == (400, True)


async def test_a_rule_is_synced_before_its_reply_holds_for_orp_and_outlives_the_journal(tmp_path, monkeypatch):
    async with serving(tmp_path) as api:
        await api.send({"publisher": 1677, "article": 1}, {"publisher": 1677, "article": 2})
        synced = []
        with monkeypatch.context() as patch:
            patch.setattr(journal.os, "fsync", synced.append)
            await api.call("POST", "/v1/rules?publisher=1677", json={"kind": "block", "article": 1})
        assert (len(synced), await recommended(api)) == (1, [2])
    for segment in (tmp_path / "journal").iterdir():
        segment.unlink()
    async with serving(tmp_path) as api:
        assert await recommended(api) == [2]


def test_the_command_line_and_replay_which_sends_rules_only_when_asked(tmp_path):
    with server_process(tmp_path / "one") as one, server_process(tmp_path / "two") as two:
        one.call("/v1/events", [{"type": "view", "publisher": "news", "article": id} for id in "aab"])

        def run(*arguments):
            return edgerec(*arguments, "--to", one.url, "--data-dir", tmp_path / "one").stdout

        assert "block article a ([b]\ufffd)" in run("rule", "block", "a", "--note", "[b]\x1b")
        pin = json.loads(run("rule", "pin", "b", "--end", "6h", "--json"))
        assert "has blocked it" in run("why", "a")
        run("rule", "remove", pin["id"])
        assert "removed" in run("rule", "list", "--history")
        assert pin["id"] not in run("rule", "list")
        for flags, rules in (((), []), (("--rules", "--overlap", "send"), ["block"])):
            edgerec("replay", tmp_path / "one", "--to", two.url, "--data-dir", tmp_path / "two", *flags)
            assert [rule["kind"] for rule in two.call("/v1/rules?publisher=news")["rules"]] == rules


def test_a_block_on_a_category_or_tag_outlives_eviction():
    site = Site(max_articles=3)
    site.publish("by category", category="crime")
    site.publish("by tag", tags=("trial",))
    site.rule("block", category="crime")
    site.rule("block", tag="trial")
    site.publish(*"abcdef")
    site.visit("by category", "by tag")
    assert site.ask() == ["f"]


def test_a_late_update_cannot_undo_a_takedown(site):
    site.publish("a", recommendable=False)
    site.publish("a", recommendable=True, title="Filled in", time=site.now - HOUR)
    assert ("a" in site.ask(), site.state.catalogue.get("a").title) == (False, "Filled in")


def test_a_large_boost_brings_in_an_article_that_nobody_has_read(site):
    for number in range(300):
        site.view(str(number), times=2)
    site.publish("new")
    site.rule("boost", article="new", factor=100)
    assert site.ask()[0] == site.ask("blend")[0] == "new"


async def test_a_takedown_holds_though_clocks_disagree(api):
    ahead = api.service.now("news") + 60_000
    await api.send({"type": "article", "article": "a", "time": ahead})
    await api.send({"type": "article", "article": "b", "time": ahead, "recommendable": True})
    await api.send({"type": "article", "article": "a", "time": ahead - 2000, "recommendable": False})
    await api.send({"type": "article", "article": "b", "recommendable": False}, {"article": "c"})
    assert await api.ask() == ["c"]


def test_a_rule_by_address_finds_its_article_when_that_comes(site):
    site.rule("block", article="https://news.example/7")
    site.publish("7", url="http://www.news.example/7/")
    site.view("7", times=50)
    assert "7" not in site.ask()
    assert "has blocked it" in site.report(GetWhy, id="https://news.example/7")["why"]


def test_a_widgets_own_limit_stands_above_a_later_general_one(site):
    site.rule("widget", widget="side", min_views=19)
    site.rule("widget", min_views=17)
    assert (order(site, widget="side"), order(site)) == ("ab", "abcd")


async def test_a_rule_that_is_sent_again_is_not_made_again(api):
    rule = {"kind": "block", "article": "a", "id": "mine"}
    statuses = [(await api.call("POST", "/v1/rules?publisher=news", json=rule))[0] for _ in range(2)]
    added = api.service.engine.publisher("news").rules.by_id["mine"]
    await api.call("DELETE", "/v1/rules/mine?publisher=news")
    api.service.engine.apply(RuleChange(publisher="news", time=T0, rule=added))
    assert (statuses, (await api.get("/v1/rules"))["rules"]) == ([200, 409], [])


def test_every_feature_of_both_models_has_a_phrase():
    assert FEATURE_PHRASES.keys() == set(CLICK_INPUTS.values())


def test_why_gives_times_in_the_publishers_zone_and_keeps_ids_for_the_detail():
    site = Site(timezone="Asia/Tokyo")
    site.publish("a", category="sport")
    site.rule("block", category="sport", author="Kim", end=parse_time("2031-03-01T20:30:00Z"))
    reply = site.report(GetWhy, id="a")
    assert reply["why"] == "It is not shown: Kim has blocked the section “sport” until 05:30 on 2 March 2031."
    assert reply["detail"] == "rule r1"


def test_why_names_the_article_that_has_its_storys_slot_by_its_title():
    site = Site(strategy="popular")
    site.publish("a", "b", title="Dam bursts above the old town", text="The dam burst and flooded the old town. " * 9)
    site.view("a", times=3)
    site.view("b")
    reply = site.report(GetWhy, id="b", request=Request(limit=1))
    assert "“Dam bursts above the old town” is on the same story" in reply["why"]


def test_why_tells_of_the_slot_that_exploration_took():
    site = Site(explore=1.0)
    for rank, article in enumerate("abcdef"):
        site.view(article, times=20 - 3 * rank)
    site.publish("new", time=site.now + 1)
    site.now += 1
    site.show("a", request_id="r")
    site.click("a", request_id="r")
    assert "tries out a new article" in site.report(GetWhy, id="f", request=Request(exclude=("a",), limit=5))["why"]


@pytest.mark.parametrize("seed", range(20))
def test_boosts_and_burials_give_the_order_of_a_full_sort(seed):
    rng, site, factors = random.Random(seed), Site(strategy="popular"), {}
    for rank in range(1, 121):
        site.view(str(rank), times=121 - rank, category=f"c{rank % 7}")
    by_category = rng.choice([1, 1.7, 9.1])
    site.rule("boost", category="c0", factor=by_category)
    for rank in rng.sample(range(1, 121), rng.choice([1, 10, 100])):
        kind, factor = rng.choice(["boost", "bury"]), rng.uniform(1, rng.choice([3, 100]))
        site.rule(kind, article=str(rank), factor=factor)
        factors[rank] = factor if kind == "boost" else 1 / factor

    def place(rank):
        if rank in factors:
            return (min(rank, 50) if factors[rank] > 1 else rank) / factors[rank]
        return rank / (1 if rank % 7 else by_category)

    assert site.ask(limit=10) == list(map(str, sorted(range(1, 121), key=place)[:10]))


def test_a_lookup_reads_few_of_ten_thousand_boosts(monkeypatch):
    site, made = Site(), []
    for number in range(10_000):
        site.view(str(number))
        site.rule("boost", article=str(number), factor=100)
    real = lookup.read_ranking
    monkeypatch.setattr(lookup, "read_ranking", lambda *given: (made.append(pick) or pick for pick in real(*given)))
    assert len(site.ask("popular")) == 6
    assert 6 <= len(made) < 100


def test_a_boost_of_fifty_puts_any_article_first():
    site = Site(strategy="popular")
    for rank in range(1, 81):
        site.view(str(rank), times=81 - rank)
    site.rule("boost", article="80", factor=50)
    assert site.ask(limit=2) == ["80", "1"]


@pytest.mark.parametrize("seed", range(3))
def test_a_widget_meets_its_own_rules_and_the_general_ones_in_order(seed):
    """Against a site where the same rules are all general, and which indexes them anew each time."""
    rng, sites, ids = random.Random(seed), (Site(strategy="popular"), Site(strategy="popular")), []
    for each in sites:
        for rank, article in enumerate("abcdefghij"):
            each.view(article, times=20 - rank)
    mixed, general = sites
    for _ in range(60):
        if ids and rng.random() < 0.4:
            removed = ids.pop(rng.randrange(len(ids)))
            for each in sites:
                each.send(RuleChange, removes=removed)
        else:
            kind = rng.choice(["block", "pin", "boost", "bury"])
            terms = {"block": {}, "pin": {"slot": rng.randint(1, 2)}}.get(kind, {"factor": rng.uniform(1.1, 3)})
            terms["article"] = rng.choice("abcdef")
            mixed.rule(kind, **terms, **rng.choice([{}, {"widget": "w"}]))
            ids.append(general.rule(kind, **terms))
        general.restart()
        elsewhere = order(mixed)
        assert order(mixed, widget="w") == order(general)
        assert order(mixed) == elsewhere
        assert mixed.state.rules.pinned == general.state.rules.pinned
