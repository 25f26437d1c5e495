import asyncio
import gzip
import random
from contextlib import asynccontextmanager, suppress

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from support.messages import RSS
from support.servers import edgerec, server_process, serving, until

from edgerec.domain.errors import BadInput
from edgerec.domain.settings import FeedIds, Limits
from edgerec.domain.times import iso
from edgerec.formats.feeds import parse_feed

SITEMAP = b"""<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>https://news.example/old-7.html</loc><lastmod>2015-03-01</lastmod></url></urlset>"""
JSON_FEED = (
    b'{"items": [{"id": 5, "title": "a < b", "content_text": "x <y> z", "date_published": "2020-01-01T00:00:00Z"}]}'
)


def parsed(data, **ids):
    return parse_feed(data, "news", FeedIds(**ids), Limits(), url="https://news.example/rss")


@pytest.mark.parametrize(
    ("name", "count", "title", "published"),
    [
        ("daringfireball.net-main.json", 48, "James Cameron", "2025-12-17T00:05:28"),
        ("faz.net-aktuell.rss.xml", 66, "Schöner wohnen", "2025-12-17"),
        ("genickbruch.com-googlenews.xml", 7, '"iMPACT! #1120"', "2026-01-02T05:28:26"),
        ("guardian.rss", 55, "Trump State of the Union", "2018-01-31"),
        ("heise.atom", 15, "WildFly 10", "2016-02-01T16:22:00"),
        ("lenta.ru.rss.xml", 200, "Фридмана", "2022-12-03"),
        ("uolNoticias.rss", 15, "simulações de 2º turno", "2018-09-24T22:"),
    ],
)
def test_real_feeds_read_rightly(shared, name, count, title, published):
    feed = parsed((shared / "data/feeds" / name).read_bytes())
    assert (len(feed.events), feed.problems) == (count, [])
    assert title in feed.events[0].title
    assert iso(feed.events[0].published_at).startswith(published)
    for event in feed.events:
        assert event.published_at and event.source and event.url.startswith("http")
        assert not any(mark in f"{event.title} {event.text}" for mark in ("\ufffd", "<p>", "<img", "&amp;", "&#"))


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        ({}, "g1"),
        ({"id_from": "url"}, "https://news.example/world/dam-123.html"),
        ({"id_from": "url", "id_pattern": r"-(\d+)\.html"}, "123"),
    ],
)
def test_how_an_entry_maps_to_an_id(ids, expected):
    (event,) = parsed(RSS, **ids).events
    assert (event.article, event.title, event.text, event.category) == (expected, "Dam & flood", "Water rose.", "World")


def test_plain_text_stays_as_it_is():
    (event,) = parsed(JSON_FEED).events
    assert (event.article, event.title, event.text) == ("5", "a < b", "x <y> z")


@pytest.mark.parametrize(
    "data", [b"", b"<html><p>Moved", RSS[:200], b"{}", b"/etc/hostname", b"<sitemapindex ></sitemapindex>"]
)
def test_what_is_no_feed_is_refused(data):
    with pytest.raises(BadInput):
        parsed(data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\r\n", "it is empty"),
        (b"<html></html>", "root element is 'html'"),
        (SITEMAP[:-5], "broken: unclosed token: line 2"),
        (JSON_FEED[:-1], "broken: .*truncated"),
        (b'{"items": 5}', "no list of `items`"),
        (b"<sitemapindex/>", "index of sitemaps"),
        (RSS.decode().encode("utf-16")[:-30], "cut off"),
    ],
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        parsed(data)


@pytest.mark.parametrize("sample", [RSS, SITEMAP, JSON_FEED], ids=["rss", "sitemap", "json"])
@pytest.mark.parametrize("word", ["old", "öld"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_feed_with_a_byte_order_mark_reads_the_same(sample, word, encoding):
    text = sample.decode().replace("old", word).replace("Dam", word).replace("a < b", word)
    clean = parsed(text.encode())
    assert word in repr(clean.events)
    assert parsed(f"\ufeff{text}".encode(encoding)) == clean


@pytest.mark.parametrize("sample", [RSS, SITEMAP], ids=["rss", "sitemap"])
@pytest.mark.parametrize(("encoding", "above"), [("UTF-16", ""), ("windows-1251", ""), ("windows-1251", "\r\n")])
def test_the_declared_encoding_is_obeyed(sample, encoding, above):
    text = sample.decode().replace("old", "щит").replace("Dam", "щит")
    declared = f'{above}<?xml version="1.0" encoding="{encoding}"?>{text}'
    assert parsed(declared.encode(encoding)) == parsed(text.encode())


def test_a_mark_and_a_blank_line_above_the_declaration_do_no_harm():
    assert parsed(b'\xef\xbb\xbf\n<?xml version="1.0"?>' + SITEMAP) == parsed(SITEMAP)


def test_a_source_is_one_name_however_it_is_spaced():
    assert parsed(RSS.replace(b"Daily", "The\xa0Daily\n Post".encode())).events[0].source == "The Daily Post"


def test_the_servers_charset_is_obeyed():
    data = RSS.decode().replace("Dam", "Щит").encode("koi8-r")
    (event,) = parse_feed(data, "news", FeedIds(), Limits(), "text/xml; charset=koi8-r").events
    assert event.title == "Щит & flood"


def test_a_feed_that_quotes_a_sitemap_is_still_a_feed():
    (event,) = parsed(RSS.replace(b"<description>", b"<description><![CDATA[<urlset >]]>")).events
    assert event.article == "g1"


def test_a_bracket_in_a_title_or_a_description_is_kept():
    text = b"Inflation: when wages&lt;prices everyone loses"
    data = RSS.replace(b"Dam &amp; flood", text).replace(b"&lt;p&gt;Water &lt;b&gt;rose&lt;/b&gt;.&lt;/p&gt;", text)
    (event,) = parsed(data).events
    assert event.title == event.text == "Inflation: when wages<prices everyone loses"


@pytest.mark.parametrize("sample", [RSS, SITEMAP, JSON_FEED])
def test_damaged_feeds_give_articles_or_a_reason(sample):
    rng, read = random.Random(0), 0
    for _ in range(300):
        at = rng.randrange(len(sample))
        with suppress(BadInput):
            read += len(parsed(sample[:at] + rng.randbytes(rng.randrange(3)) + sample[at + rng.randrange(4) :]).events)
    assert 0 < read < 300


@asynccontextmanager
async def polling(folder, handler, tables=None, **feed):
    app = web.Application()
    app.router.add_get("/{name}", handler)
    async with TestServer(app, host="127.0.0.1") as site:
        feeds = [{"publisher": "news", "url": str(site.make_url("/rss?key=secret")), "every": "0.02s", **feed}]
        async with serving(folder, feeds=feeds, **(tables or {})) as api:
            yield api


async def test_polling_is_conditional_and_a_restart_doubles_nothing(tmp_path):
    conditions = []

    async def handler(request):
        conditions.append(request.headers.get("If-None-Match"))
        return (
            web.Response(status=304)
            if conditions[-1]
            else web.Response(
                body=gzip.compress(RSS.replace(b">/world", b">https://news.example")), headers={"ETag": '"1"'}
            )
        )

    for _ in range(2):
        conditions.clear()
        async with polling(tmp_path, handler) as api:
            await until(lambda: len(conditions) > 2)
            assert conditions[:3] == [None, '"1"', '"1"']
            assert (await api.ask(), (await api.get("/v1/stats"))["article_updates"]) == (["g1"], 1)


@pytest.mark.parametrize(
    ("fault", "problem"),
    [("500", "status 500"), ("moved", "/elsewhere"), ("big", "max_bytes"), ("slow", "timeout"), ("html", "not RSS")],
)
async def test_a_broken_feed_shows_in_health_backs_off_and_mends(tmp_path, fault, problem):
    state, paths = {"fault": fault}, set()

    async def handler(request):
        paths.add(request.path)
        await asyncio.sleep(0.5 if state["fault"] == "slow" else 0)
        return {
            "500": web.Response(status=500),
            "moved": web.Response(status=301, headers={"Location": "/elsewhere"}),
            "big": web.Response(body=gzip.compress(b" " * 10**6)),
            "html": web.Response(text="<html></html>"),
        }.get(state["fault"], web.Response(body=RSS))

    async with polling(tmp_path, handler, timeout="0.2s", max_bytes=5000) as api:
        await until(lambda: api.service.feeds[0].failures >= 2)
        health = await api.get("/healthz")
        assert (health["status"], problem in health["feeds"][0]["problem"], "secret" in api.text) == (
            "degraded",
            True,
            False,
        )
        await api.send({"article": "unharmed"})
        state["fault"] = None
        await until(lambda: not api.service.feeds[0].problem)
        assert (sorted(await api.ask()), paths) == (["g1", "unharmed"], {"/rss"})


async def test_a_first_failure_is_soon_tried_again_unless_the_site_asks_us_to_wait(tmp_path):
    for headers, polls in (({}, 2), ({"Retry-After": "3600"}, 1)):
        asked = []

        async def handler(request, asked=asked, headers=headers):
            asked.append(request.path)
            return web.Response(status=503, headers=headers)

        async with polling(tmp_path, handler, every="0.02s" if headers else "1h"):
            await until(lambda asked=asked, polls=polls: len(asked) == polls)
            await asyncio.sleep(0.2)
            assert len(asked) == polls


async def test_a_feed_is_asked_for_as_written_and_through_the_proxy(tmp_path, monkeypatch):
    asked, app = [], web.Application()

    async def proxy(request):
        asked.append(request.raw_path)
        return web.Response(body=RSS)

    app.router.add_get("/{path:.*}", proxy)
    async with TestServer(app, host="127.0.0.1") as site:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{site.port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        url = f"http://127.0.0.1:{site.port}/a%2Fb?path=%2Fnews"
        async with serving(tmp_path, feeds=[{"publisher": "news", "url": url}]):
            await until(lambda: asked)
    # A proxy is sent the whole address.
    assert asked == [url]


def test_an_imported_sitemap_keeps_the_archive_from_looking_new(tmp_path):
    (tmp_path / "map.xml.gz").write_bytes(gzip.compress(SITEMAP))
    (tmp_path / "feed.xml").write_bytes(RSS)
    ids = ("--publisher", "news", "--id-from", "url", "--id-pattern", r"-(\d+)\.html")
    assert edgerec("import", "map.xml.gz", "--into", "data", *ids, cwd=tmp_path).stdout.startswith(
        "Imported 1 articles: 1 added"
    )
    with server_process(tmp_path / "data") as server:
        target = ("--to", server.url, "--data-dir", "data")
        assert (
            "id_pattern does not match"
            in edgerec("import", "feed.xml", *target, *ids[:-1], "x{9}", cwd=tmp_path).stderr
        )
        assert edgerec("import", "feed.xml", *target, *ids, cwd=tmp_path).returncode == 0
        server.call("/v1/events", {"type": "view", "publisher": "news", "article": "7"})
        assert [article["id"] for article in server.call("/v1/recommend?publisher=news")["articles"]] == ["123"]


@pytest.mark.parametrize(
    "date",
    [
        "Thu, 31 Dec 2020 20:00:00 CET",
        "31 Dec 2020 20:00 GMT+1",
        "31 Dec 2020 20:00:00 +01:00",
        "Do, 31 Dez 2020 07:00 PM GMT",
    ],
)
def test_dates_with_their_zones(date):
    (event,) = parsed(RSS.replace(b"</item>", f"<pubDate>{date}</pubDate></item>".encode())).events
    assert iso(event.published_at) == "2020-12-31T19:00:00+00:00"


def test_an_unknown_zone_is_reported_and_a_month_will_do_in_a_sitemap():
    assert "zone" in str(
        parsed(RSS.replace(b"</item>", b"<pubDate>1 May 2020 10:00 XYZ</pubDate></item>")).bad_fields[0][1]
    )
    assert iso(parsed(SITEMAP.replace(b"2015-03-01", b"2015-03")).events[0].seen_at).startswith("2015-03-01")


@pytest.mark.parametrize(
    ("link", "page"),
    [("https://n.example/münchen/", "http://www.n.example/m%C3%BCnchen"), ("/a?utm_source=rss&id=1#top", "/a?id=1")],
)
def test_a_page_finds_its_article_by_address(site, link, page):
    site.publish("id", url=link)
    assert site.state.catalogue.identify(page) == "id"


async def test_a_correction_that_goes_back_to_an_earlier_title_arrives(tmp_path):
    title = [b"Dam"]

    async def handler(request):
        return web.Response(body=RSS.replace(b"Dam &amp; flood", title[0]))

    async with polling(tmp_path, handler) as api:
        for title[0] in (b"Dam", b"Wrong", b"Dam", b"Wrong"):
            await until(
                lambda: (
                    getattr(api.service.engine.publisher("news").catalogue.get("g1"), "title", "") == title[0].decode()
                )
            )
        assert (await api.get("/v1/stats"))["article_updates"] == 4


async def test_an_evicted_article_that_is_still_in_the_feed_comes_back_whole(tmp_path):
    async def handler(request):
        return web.Response(body=RSS)

    async with polling(tmp_path, handler, tables={"defaults": {"max_articles": 5}}) as api:
        await until(lambda: "g1" in api.service.engine.publisher("news").catalogue)
        await api.send(*({"article": id} for id in (*"abcdef", "g1")))
        catalogue = api.service.engine.publisher("news").catalogue
        await until(lambda: catalogue.get("g1").title == "Dam & flood")
        assert catalogue.evictions
