"""An article's id, guids and addresses name one article."""

from random import Random

import pytest
from msgspec.structs import replace
from support.kit import Site, random_traffic

from edgerec.catalogue.addresses import url_key
from edgerec.domain.requests import Request
from edgerec.recommend import STRATEGIES
from edgerec.reports.articles import GetArticle
from edgerec.reports.hours import GetHours
from edgerec.reports.rules import GetWhy
from edgerec.reports.stats import GetStats
from edgerec.reports.trends import GetTrends

HOST = "https://news.example"


@pytest.mark.parametrize(
    "query",
    [
        "/",
        "?utm_source=x",
        "#comments",
        "?r=rss",
        "?output=rss&partner=rssnyt",
        "?maca=de-x",
        "?traffic_source=rss",
        "/?fbclid=1&ref=fb#top",
    ],
)
@pytest.mark.parametrize("host", ["", HOST, "http://www.NEWS.example:80"])
def test_spellings_of_an_address_are_one_article(site, host, query):
    site.view(f"{host}/dam{query}")
    site.view(f"{HOST}/dam")
    site.view("/dam")
    assert len(site.ask()) == 1
    assert site.ask(article="/dam/") == site.ask(exclude=("/dam#x",)) == []
    site.rule("block", article=f"{HOST}/dam?utm_medium=y")
    assert site.ask() == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/a?id=1", "/a?id=2"),
        ("/a?ref=1", "/a?ref=2"),
        ("/#/a", "/#/b"),
        ("/A", "/a"),
        ("/a?r=1", "/a?r=2"),
        ("/a?ref=AB1", "/a?ref=AB2"),
        ("/a?pk_id=1", "/a?pk_id=2"),
        ("/%E0", "/%E1"),
    ],
)
def test_different_addresses_stay_apart(site, one, other):
    assert url_key(one) != url_key(other)
    site.visit(HOST + one, HOST + other, f"https://other.example{one}", "a", "a/", "a#b")
    assert len(site.ask()) == 6


@pytest.mark.parametrize("titles", [("One", "Two"), (None, None)])
@pytest.mark.parametrize("ids", [("1", "2"), (f"{HOST}/live#1", f"{HOST}/live#2")])
def test_entries_that_only_share_a_link_stay_apart(site, ids, titles):
    for id, title in zip(ids, titles, strict=True):
        site.publish(id, title=title or (id if "#" in id else None), url=f"{HOST}/live")
    assert sorted(site.ask()) == list(ids)


def test_an_address_that_is_used_again_goes_to_the_new_article(site):
    site.publish("1", title="Monday", url="/today", aliases=("/today",))
    site.publish("1", url="/monday", aliases=("/monday",))
    site.publish("2", title="Tuesday", url="/today", aliases=("/today",))
    assert (site.ask(article="/today"), site.ask(article="/monday")) == (["1"], ["2"])


def test_a_withdrawn_article_may_be_followed_by_another_at_its_address(site):
    site.publish("1", title="Dam", url="/dam", recommendable=False)
    site.publish("2", title="Dam", url="/dam")
    assert site.ask() == ["2"]


@pytest.mark.parametrize(
    ("change", "new_name"),
    [
        ({"article": "g1", "url": "/new"}, "/new"),
        ({"article": "/new", "url": "/new", "aliases": ("g1",), "title": "Other"}, "/new"),
        ({"article": "g2", "url": "/old", "aliases": ("/old",), "title": "Other"}, "g2"),
        ({"article": "g2", "url": "/old", "title": "dam"}, "g2"),
    ],
)
@pytest.mark.parametrize("blocked", ["g1", "/old", "new", None])
def test_counts_history_and_blocks_follow_a_change_of_slug_or_guid(site, change, new_name, blocked):
    site.publish("g1", title="Dam", url=f"{HOST}/old")
    site.view("/old", reader="ann")
    site.visit("other", times=3)
    site.visit(new_name, times=3)
    if blocked:
        site.rule("block", article=new_name if blocked == "new" else blocked)
    site.publish(change["article"], **{name: value for name, value in change.items() if name != "article"})
    for _ in range(2):
        assert site.ask("popular") == (["other"] if blocked else ["g1", "other"])
        assert site.ask("popular", reader="ann") == site.ask("popular", article=new_name) == ["other"]
        assert site.report(GetArticle, id=new_name)["history"][0]["views"] == 4
        assert site.report(GetWhy, id=new_name)["article"] == "g1"
        site.restart()


def test_a_senders_id_replaces_an_address(site):
    site.visit("/a", "/dam", times=3)
    site.rule("pin", article="/dam")
    site.publish("7", url=f"{HOST}/dam?r=rss", title="Dam")
    assert site.ask("also-read", article="/a", numeric_ids=True) == ["7"]
    assert site.report(GetArticle, id="/a")["read_after"][0]["id"] == "7"
    assert [site.report(GetStats)[name] for name in ("articles", "articles_added", "articles_merged")] == [2, 1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_two_that_turn_out_to_be_one_have_the_counts_of_one(seed):
    """Anonymous, as a reader's repeats count once only if they are known for repeats."""
    split, whole, rng = Site(), Site(), Random(seed)
    for event in random_traffic(rng, 600, step=5000):
        if hasattr(event, "reader"):
            whole.engine.apply(event := replace(event, reader=None))
            is_renamed = getattr(event, "article", "") == "2" and not hasattr(event, "position") and rng.random() < 0.5
            split.engine.apply(replace(event, article="/two") if is_renamed else event)
    for site in (split, whole):
        site.now = site.state.now
        site.publish("2", url="/two")
        site.restart()
    for strategy in ("popular", "most-impressed", "most-clicked", "rising"):
        assert split.ask(strategy, limit=20) == whole.ask(strategy, limit=20)
    for call in (GetHours, GetTrends):
        assert split.report(call) == whole.report(call)


@pytest.mark.parametrize("seed", range(4))
def test_any_merges_leave_a_state_that_survives_a_snapshot(seed):
    one, other, rng = Site(max_articles=25), Site(max_articles=25), Random(seed)
    for number, event in enumerate(random_traffic(rng, 1500)):
        for site in (one, other):
            site.now = max(site.now, event.time)
            site.engine.apply(event)
            if number % 40 == 39:
                chance = Random(number + seed)
                names = [str(chance.randint(1, 40)), f"/{chance.randint(1, 40)}", str(chance.randint(1, 40))]
                site.publish(names[0], url=names[1], aliases=tuple(names[1:]), title=f"Flood {number}")
        if number % 300 == 299:
            other.restart(max_articles=25)
    for strategy in STRATEGIES:
        asked = Request(strategy=strategy, reader="3", article="5", limit=20)
        answer = one.engine.recommend("news", asked, one.now)
        assert answer == other.engine.recommend("news", asked, one.now)
        assert all(one.state.catalogue.identify(id) == id for id in answer.ids)
    other.restart(max_articles=25)
    assert list(one.state.catalogue.columns.references)[1:] == list(other.state.catalogue.columns.references)[1:]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_list_keeps_to_the_pages_language_while_there_are_enough(site, strategy):
    site.publish("en0", "en1", "en2", "en3", language="en-GB")
    site.publish(*(f"tr{number}" for number in range(8)), language="tr")
    site.visit("en0", *(f"tr{number}" for number in range(8)), times=5)
    assert sorted(site.ask(strategy, article="en0", limit=3)) == ["en1", "en2", "en3"]
    assert [id[:2] for id in site.ask(strategy, article="en0", limit=5)] == ["en", "en", "en", "tr", "tr"]
    assert "language" in site.report(GetWhy, id="tr0", request=Request(article="en0", limit=3))["why"]


def test_a_rule_on_a_category_meets_any_of_a_feed_entrys_categories(site):
    site.publish("listed", category="World", tags=("World", "Sport"))
    site.publish("tagged", category="Politics", tags=("Sport",))
    site.rule("block", category="sport")
    assert site.ask() == ["tagged"]
