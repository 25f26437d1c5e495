import json
from html import escape
from zoneinfo import ZoneInfo

import pytest

from edgerec.domain.settings import FeedIds, Limits
from edgerec.domain.times import iso
from edgerec.formats.feeds import parse_feed

SITE = "https://news.example"
LINK = f"{SITE}/a/dam-7"
SPACES = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:media="http://search.yahoo.com/mrss/"'


def rss(*items, home=SITE):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0" {SPACES}><channel><link>{home}</link>{body}</channel></rss>'.encode()


def item(guid="g", link=LINK, title="Dam"):
    return f'<title>{title}</title><link>{escape(link)}</link><guid isPermaLink="false">{guid}</guid>'


def read(data, url="", **ids):
    feed = parse_feed(data, "news", FeedIds(**ids), Limits(), url=url)
    assert not feed.problems
    return feed.events


def one(extra, link=LINK):
    (event,) = read(rss(item(link=link) + extra))
    return event


def described(html):
    return f"<description>{escape(html)}</description>"


def names(data, **settings):
    return [(event.article, event.aliases) for event in read(data, **settings)]


@pytest.mark.parametrize(("date", "hour"), [("2026-12-03 09:00:00", "01"), ("03.12.2026 09:00 GMT", "09")])
def test_a_date_with_no_zone_is_in_the_publishers(date, hour):
    data = rss(f"{item()}<pubDate>{date}</pubDate>")
    (event,) = parse_feed(data, "news", FeedIds(), Limits(), zone=ZoneInfo("Asia/Shanghai")).events
    assert iso(event.published_at) == f"2026-12-03T{hour}:00:00+00:00"


@pytest.mark.parametrize(
    "date", ["0000-00-00", "03/04/2026", "soon", "0001-01-01T00:00:00Z", "Thu, 01 Jan 1970 00:00:00 GMT", "9999-12-31"]
)
def test_an_entry_with_an_unreadable_date_is_kept_undated(date):
    feed = parse_feed(rss(f"{item()}<pubDate>{date}</pubDate>"), "news", FeedIds(), Limits())
    assert [(event.title, event.published_at, event.seen_at) for event in feed.events] == [("Dam", None, None)]
    assert (feed.problems, [number for number, _ in feed.bad_fields]) == ([], [1])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_dc_date_is_a_date_of_publication(encoding):
    (event,) = read(rss(f"{item()}<dc:date>2026-05-01T10:00:00Z</dc:date>").decode().encode(encoding))
    assert (iso(event.published_at), event.seen_at) == ("2026-05-01T10:00:00+00:00", None)


def test_an_atom_entry_has_the_feeds_author_and_a_change_is_no_publication():
    entry = "<entry><id>urn:a</id><updated>2026-05-01T10:00:00Z</updated></entry>"
    author = "<author><name>Ada Quill</name><email>ada@news.example</email></author>"
    (event,) = read(f'<feed xmlns="http://www.w3.org/2005/Atom">{author}{entry}</feed>'.encode())
    assert (event.author, event.published_at, iso(event.seen_at)[:10]) == ("Ada Quill", None, "2026-05-01")


@pytest.mark.parametrize(
    ("path", "tags", "section"),
    [
        ("/harbour/2026/x", ("Ada Quill", "Sport", "Harbour"), "Harbour"),
        ("/world/x", ("Ferries", "Coast news", "World news"), "World news"),
        ("/homeandgarden/x", ("Roses", "Home & garden"), "Home & garden"),
        ("/news/x", ("News", "Rowing", "Sport"), "Sport"),
        ("/ferries", ("Featured", "Harbour", "Ferries"), "Harbour"),
    ],
)
def test_the_section_among_several_categories(path, tags, section):
    event = one("".join(f"<category>{escape(tag)}</category>" for tag in tags), SITE + path)
    assert (event.category, event.tags) == (section, tags)


def test_a_feed_with_no_categories_takes_sections_from_its_links_if_they_show_several():
    items = [item(path, f"{SITE}/now/{path}/x") for path in ("sport/rowing", "politik", "kultur", "p7")]
    assert [event.category for event in read(rss(*items))] == ["Sport", "Politik", "Kultur", None]
    assert [event.category for event in read(rss(*items[:2]))] == [None, None]


def media(url, **attributes):
    return f'<media:content url="{url}" ' + " ".join(f'{name}="{value}"' for name, value in attributes.items()) + "/>"


@pytest.mark.parametrize(
    ("extra", "picture"),
    [
        (described('<img src="/dam.jpg">Text'), "/dam.jpg"),
        (described('<![CDATA[<img src="dam.jpg">]]>'), "/a/dam.jpg"),
        (described('<img src="/p.gif" width="1" height="1"><img src="/dam.jpg"><img src="/b.jpg">'), "/dam.jpg"),
        (described('<img class="wp-smiley" src="/1f600.png"><img class="avatar photo" src="/ada.jpg">'), None),
        (described('<p class="author"><img src="/ada.jpg"></p><img src="/rss-pixel.png?story=7">'), None),
        (described('<img src="data:image/gif;base64,R0" data-src="/dam.jpg">'), "/dam.jpg"),
        (described('<img src="/s.jpg" width="300" srcset="/l.jpg 1200w, /m.jpg 600w">'), "/l.jpg"),
        (described('<img src="/s.jpg" srcset="/s.jpg 1x,/l.jpg 2x">'), "/l.jpg"),
        (media("https://0.gravatar.com/avatar/1?s=96", medium="image") + media("/dam.jpg"), "/dam.jpg"),
        (media("/ada.jpg", width=96, height=96) + described('<img src="/dam.jpg">'), "/dam.jpg"),
        (media("/s.jpg", width=140) + media("/l.jpg", width=900) + media("/m.jpg", width="wide"), "/l.jpg"),
        (media("/dam-150x100.jpg") + media("/dam-1024x683.jpg"), "/dam-1024x683.jpg"),
        ('<media:thumbnail url="/s.jpg"/><enclosure url="/l.jpg" type="image/jpeg"/>', "/l.jpg"),
        (media("/film.mp4", width=1920) + '<media:thumbnail url="/still.jpg"/>', "/still.jpg"),
        (media("/avatar-sequel-opens.jpg"), "/avatar-sequel-opens.jpg"),
    ],
)
def test_the_picture(extra, picture):
    assert one(extra).image == (picture and SITE + picture)


JSON_ITEM = {
    "id": "urn:a", "url": LINK, "title": "Dam", "content_html": "<p>Water rose.</p>", "summary": "It rose.",
    "image": f"{SITE}/a.jpg", "tags": ["World"], "authors": [{"name": "Ada Quill"}], "language": "en",
    "date_published": "2026-05-01T10:00:00Z", "attachments": [],
}  # fmt: skip
JSON_FIELDS = {
    "id": {"article", "aliases"}, "url": {"url", "aliases"}, "content_html": {"text"}, "tags": {"tags", "category"},
    "authors": {"author"}, "date_published": {"published_at"},
}  # fmt: skip


@pytest.mark.parametrize("name", JSON_ITEM)
@pytest.mark.parametrize("value", [False, None, 1.5, "\ud83d", [None, 3], {"a": 1}, float("nan")], ids=ascii)
def test_a_mistyped_field_of_a_json_feed_loses_only_itself(name, value):
    (good,), (event,) = (read(json.dumps({"items": [JSON_ITEM | bad]}).encode()) for bad in ({}, {name: value}))
    changed = {field for field in good.__struct_fields__ if getattr(event, field) != getattr(good, field)}
    assert changed <= JSON_FIELDS.get(name, {name})


def test_loose_forms_in_a_json_feed():
    items = [7, {"id": 1, "tags": "Ferries\0, Sport", "author": "Ada Quill", "date_published": 1777629600}]
    feed = parse_feed(json.dumps({"title": [], "items": items}).encode(), "news", FeedIds(), Limits())
    (event,) = feed.events
    assert (event.tags, event.author, iso(event.published_at)[:4]) == (("Ferries", "Sport"), "Ada Quill", "2026")
    assert [number for number, _ in feed.problems] == [1]


@pytest.mark.parametrize(
    "extra",
    [
        f"<dc:language>{'x' * 600}</dc:language>",
        f"<dc:creator>{'x' * 600}</dc:creator>",
        media("/" + "x" * 3000),
        media("http://[bad"),
        "<description>Half &#xD83D; and &#99999999; too</description>",
    ],
    ids=["language", "author", "long picture", "bad picture", "references"],
)
def test_one_bad_field_keeps_the_entry(extra):
    event = one(f"{extra}<category>World</category>")
    assert (event.title, event.category) == ("Dam", "World")


FIRST, SECOND = "The dam at Norvik gave way on Monday.", "Dr. Quill said that nobody was hurt."


@pytest.mark.parametrize(
    ("html", "summary"),
    [
        (f"{FIRST} {SECOND} The road to the coast stays shut.", f"{FIRST} {SECOND}"),
        (f"<![CDATA[{FIRST}]]>", FIRST),
        (f"<![CDATA[<p>{FIRST}</p>]]>", FIRST),
        (f"{FIRST} Read more", FIRST),
        (f'<p>{FIRST[:-1]} <a href="/a">Continue reading...</a></p>', FIRST[:-1]),
        (f"{FIRST[:-1]} [&#8230;] Read more", f"{FIRST[:-1]}…"),
        (f"<p>By Ada Quill and Benedict Marsh</p><p>{FIRST}</p><p>{SECOND}</p>", FIRST),
        (f"<figure><figcaption>The dam as it looked last spring.</figcaption></figure><p>{FIRST}</p>", FIRST),
        ("<p>The dam at\nNorvik gave way on Monday.</p>", FIRST),
        ("water " * 80, "water " * 49 + "water…"),
        ("Dam", None),
        ('<a href="/a">Comments</a>', None),
    ],
)
def test_the_summary(html, summary):
    assert one(described(html)).summary == summary


def test_a_pictures_caption_is_not_the_text():
    event = one(f'<media:description type="plain">{SECOND * 2}</media:description>{described(FIRST)}')
    assert event.summary == event.text == FIRST


@pytest.mark.parametrize(
    ("extra", "author"),
    [
        ("<author>ada@news.example (Ada Quill)</author>", "Ada Quill"),
        ("<author>Ada Quill &lt;ada@news.example&gt;</author>", "Ada Quill"),
        ("<author>ada@news.example</author>", None),
        ("<author>desk@news.example</author><dc:creator>By Ada Quill</dc:creator>", "Ada Quill"),
        ("<dc:creator>Ada Quill</dc:creator><dc:creator>Ben Marsh</dc:creator>", "Ada Quill, Ben Marsh"),
    ],
)
def test_the_author_is_a_name(extra, author):
    assert one(extra).author == author


def test_the_other_names_are_aliases():
    data = rss(item("urn:dam", f"{LINK}?utm_source=rss"))
    assert names(data) == [("urn:dam", (LINK,))]
    assert names(data, id_from="url") == [(LINK, ("urn:dam",))]
    assert names(data, id_from="url", id_pattern=r"-(\d+)") == [("7", (LINK, "urn:dam"))]
    assert names(rss(item(LINK))) == [(LINK, None)]
    assert names(rss(item("7")), id_from="url", id_pattern=r"-(\d+)") == [("7", (LINK,))]
    assert names(rss(item("x" * 600))) == [(LINK, None)]
    assert names(rss(item(link=f"{SITE}/"))) == [("g", None)]


@pytest.mark.parametrize("id_from", ["id", "url"])
def test_a_name_that_different_entries_share_names_none_of_them(id_from):
    one_page = rss(item("urn:1", f"{LINK}#1", "Dam"), item("urn:2", "http://www.news.example/a/dam-7/", "Ferry"))
    assert names(one_page, id_from=id_from) == [("urn:1", None), ("urn:2", None)]
    one_guid = rss(item("urn:1", f"{SITE}/?p=1", "Dam"), item("urn:1", f"{SITE}/?p=2", "Ferry"))
    assert names(one_guid, id_from=id_from) == [(f"{SITE}/?p=1", None), (f"{SITE}/?p=2", None)]


def test_an_entry_that_is_listed_twice_keeps_its_names():
    assert names(rss(item("urn:1"), item("urn:2"))) == [("urn:1", (LINK,)), ("urn:2", (LINK,))]


@pytest.mark.parametrize("guid", ["12", "harbour"])
def test_a_guid_that_is_unique_only_in_its_feed_is_qualified(guid):
    for url in ("", "https://feeds.example/rss"):
        assert names(rss(item(guid)), url=url, id_from="url") == [(LINK, (f"guid:news.example:{guid}",))]
        assert names(rss(item(guid), home=""), url=url, id_from="url") == [(LINK, (f"guid:news.example:{guid}",))]
    assert names(rss(item(guid), home=f"{SITE}/blog/"), id_from="url")[0][1] == (f"guid:news.example/blog:{guid}",)


def test_a_bare_guid_is_no_link():
    (event,) = read(rss("<guid>12</guid>"))
    assert (event.article, event.url, event.aliases) == ("12", None, None)


def test_real_feeds_have_sections_pictures_and_summaries(shared):
    guardian, faz, heise = (
        read((shared / "data/feeds" / name).read_bytes())
        for name in ("guardian.rss", "faz.net-aktuell.rss.xml", "heise.atom")
    )
    assert all(event.category in event.tags and "w=140" not in event.image for event in guardian)
    assert {event.category for event in guardian + faz if "/sport/" in event.url} == {"Sport"}
    assert sum(bool(event.image) for event in heise) > 10 and all(event.image for event in faz)
    for event in guardian + faz + heise:
        assert 20 < len(event.summary) <= 300 and "Continue reading" not in event.summary
