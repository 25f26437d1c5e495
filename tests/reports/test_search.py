# ruff: noqa: RUF001

import pytest
from support.kit import Site

from edgerec.domain.times import DAY, HOUR
from edgerec.reports.search import GetArticles


def found(site, q="", **parameters):
    return [row["id"] for row in site.report(GetArticles, q=q, **parameters)["articles"]]


@pytest.mark.parametrize(
    ("title", "finds", "misses"),
    [
        ("Elbe floods Dresden's old town", ["town ELBE", "dres flo", "old-town,", "élbe"], ["lbe", "elbe rhine", "?"]),
        ("Große Straße in Łódź und Tromsø", ["grosse STRASSE", "lodz", "tromso", "Łó"], ["trasse"]),
        ("L’élection à İstanbul", ["election", "l'élec", "istanbul", "e\u0301lection"], []),
        ("Ёлка и ΟΔΟΣ", ["елка", "οδός"], []),
        ("東京都で新型iPhoneが発売", ["東京", "京都", "発売 東京", "iphone", "新型ｉＰｈ"], ["大阪"]),
        ("서울시장 선거", ["시장", "서우", "선거 서울"], ["부산"]),
        ("น้ำท่วมกรุงเทพ", ["กรุงเทพ"], []),
        ("दिल्ली में बारिश", ["बारिश दिल्"], ["रिश"]),
        ("Two\nlines", ["lines two"], []),
    ],
)
def test_words_match_in_any_order_case_and_script(site, title, finds, misses):
    site.publish("a", title=title)
    site.publish("b", title="Weather")
    assert [found(site, q) for q in finds + misses] == [["a"]] * len(finds) + [[]] * len(misses)


@pytest.mark.parametrize(
    "q",
    [
        *("17", " guid-17 ", "/world/flood", "news.example/world/flood"),
        *("http://www.news.example/world/flood/?utm_source=x#top", "https://news.example/world/flood?shared=1"),
    ],
)
def test_any_name_finds_its_article_first(site, q):
    site.publish("17", title="Flood", url="https://news.example/world/flood", aliases=("guid-17",))
    site.publish("other", title="17 guid news example world flood")
    site.view("other", 50)
    assert found(site, q)[0] == "17"


def test_an_unknown_address_is_not_taken_for_the_home_page(site):
    site.view("/")
    assert found(site, "https://news.example/?p=9") == found(site, "flood") == []


def test_a_whole_title_comes_first_and_then_the_recent_and_much_read(site):
    for id, title, age in [
        ("whole", "Flood!", 90 * DAY),
        ("old", "Flood of the century", 30 * DAY),
        ("new", "Flood warning", HOUR),
        ("read", "Flood closes schools", 5 * HOUR),
    ]:
        site.publish(id, title=title, published_at=site.now - age)
    site.view("read", 100)
    assert found(site, "flood") == ["whole", "read", "new", "old"]
    assert found(site, "flood", limit=2) == ["whole", "read"]
    assert found(site, " ", limit=3) == ["new", "read", "old"]


def test_it_follows_the_catalogue():
    site = Site(max_articles=200)
    site.publish("a", title="Storm nears")
    assert found(site, "storm") == ["a"]
    site.restart()
    site.publish("a", title="Gale nears", recommendable=False)
    assert (found(site, "storm"), found(site, "gale")) == ([], ["a"])
    for number in range(300):
        site.publish(f"n{number}", title=f"Item {number}")
    assert (found(site, "gale"), found(site, "item 299"), len(found(site, "it", limit=999))) == ([], ["n299"], 200)


def test_rows_say_what_is_blocked_and_pinned_now(site):
    site.publish("own", "pinned", "in-a-box", "free", "later", title="Story")
    site.publish("section", title="Story", category="Sport")
    site.publish("tag", title="Story", tags=("Crime",))
    site.rule("block", article="own")
    site.rule("block", category="sport")
    site.rule("block", tag="crime")
    site.rule("block", article="in-a-box", widget="side")
    site.rule("pin", article="pinned", widget="top")
    site.rule("pin", article="later", start=site.now + HOUR)
    rows = site.report(GetArticles, q="story")["articles"]
    assert {row["id"] for row in rows if row["blocked"]} == {"own", "section", "tag"}
    assert {row["id"] for row in rows if row["pinned"]} == {"pinned"}
