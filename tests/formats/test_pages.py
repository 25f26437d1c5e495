"""What a page says of itself."""

import json
from zoneinfo import ZoneInfo

import pytest

from edgerec.domain.settings import Limits
from edgerec.domain.times import parse_time
from edgerec.formats.pages import MOST_VALUES, parse_page

URL = "https://news.example/dam"


def read(*data, head="", body="", **tags):
    scripts = (each if isinstance(each, str) else json.dumps(each) for each in data)
    head += "".join(f'<script type="application/ld+json">{each}</script>' for each in scripts)
    head += "".join(f'<meta property="{name.replace("__", ":")}" content="{value}">' for name, value in tags.items())
    return parse_page(
        f"<html lang=de><head>{head}</head>{body}".encode(), URL, "news", ZoneInfo("Asia/Tokyo"), Limits()
    )


def test_a_graph_with_references():
    article = {
        "@type": ["Thing", "ReportageNewsArticle"],
        "headline": "Dam &amp; river",
        "mainEntityOfPage": {"@id": f"{URL}/#page"},
        "image": {"@id": "#picture"},
        "author": [{"@id": "#writer"}, "Second Desk"],
        "articleSection": ["Region", "Water"],
        "keywords": "flood, dam",
        "datePublished": "2026-12-03T09:00:00",
        "isAccessibleForFree": "False",
    }
    graph = [{"@type": "WebPage"}, {"@id": "#picture", "url": "/dam.jpg"}, {"@id": "#writer", "name": "First Desk"}]
    page = read("{broken", {"@graph": [*graph, article]}, body="<nav><p>Menu</nav><article><p>It held.</article>")
    update = page.update
    assert (update.title, update.author, update.text) == ("Dam & river", "First Desk, Second Desk", "It held.")
    assert (update.image, update.category, update.tags) == (f"{URL}.jpg", "Region", ("flood", "dam"))
    assert (update.published_at, update.premium, update.language) == (parse_time("2026-12-03T00:00Z"), True, "de")


def test_open_graph_alone():
    page = read(
        head='<link rel="Canonical" href="/dam-2?utm_source=x">',
        og__type="article",
        og__title="wages<prices | The Post",
        og__site_name="The Post",
        og__description="In short.",
        og__image="javascript:1",
        article__published_time="0000-00-00",
        article__modified_time="2020-01-01",
        article__author="https://social.example/someone",
    )
    update = page.update
    assert (page.canonical, update.title, update.summary) == (f"{URL}-2", "wages<prices", "In short.")
    assert (update.image, update.author, update.published_at, bool(update.seen_at)) == (None, None, None, True)


@pytest.mark.parametrize(
    ("data", "tags"),
    [
        ({}, {}),
        ({"@type": "CollectionPage"}, {"og__type": "article"}),
        ([{"@type": "NewsArticle", "headline": "Listed", "url": f"{URL}-2"}], {}),
        ({"@type": "ItemList", "itemListElement": [{"@type": "NewsArticle", "headline": "Listed"}]}, {}),
        ("[" * 100_000, {}),
    ],
    ids=range(5),
)
def test_a_page_that_is_no_article(data, tags):
    assert read(data, og__title="Sport", **tags) is None


@pytest.mark.parametrize(
    "value", [None, False, 7, [], {}, [[1]], {"name": 5, "@id": []}, "\ud800", "x" * 100_000], ids=range(9)
)
def test_a_mistyped_property_loses_only_itself(value):
    names = "description image author keywords articleSection datePublished inLanguage publisher articleBody url"
    update = read({"@type": "Article", "headline": "Dam", **dict.fromkeys(names.split(), value)}).update
    assert update.title == "Dam"
    assert len(json.dumps(repr(update), ensure_ascii=False).encode()) < 30_000


def test_the_pages_own_charset():
    html = '<meta charset="windows-1251"><meta property="og:type" content="article"><title>Плотина</title>'
    assert parse_page(html.encode("cp1251"), URL, "news", ZoneInfo("UTC"), Limits()).update.title == "Плотина"


def test_nested_articles_give_each_paragraph_once():
    body = "<p>Menu</p><article><p>One<article><p>Two</article></article><p>Advert</p><article><p>Three</article>"
    assert read({"@type": "Article", "headline": "Dam"}, body=body).update.text == "One\nTwo\nThree"


def test_json_ld_of_too_many_values_is_left_out():
    huge = {"@type": "Article", "headline": "Huge", "x": [1] * MOST_VALUES}
    assert read(huge, {"@type": "Article", "headline": "Dam"}).update.title == "Dam"
