"""`edgerec init`, against sites on loopback."""

import gzip
import socket
from pathlib import Path

import pytest
from support.news_site import news_site
from yarl import URL

from edgerec.cli.setup import visitor
from edgerec.cli.setup.survey import origin_of
from edgerec.formats.config import load_config
from edgerec.formats.home_page import parse_home_page, sitemaps_in_robots

CONFIG = Path("edgerec.toml")
XML = {"Content-Type": "application/xml"}


def feeds(web):
    return [feed.url.removeprefix(web.origin) for feed in load_config(CONFIG).feeds]


async def test_it_follows_redirects_and_keeps_the_feeds_that_add_articles(run, web):
    links = [
        web.feed("/de/alle.rss", "/a", "/b").replace("/de/", ""),
        web.feed("/same.rss", "/b", "/a"),
        web.feed("/sport.rss", "/c").replace("/sport.rss", "/moved"),
        web.feed("/comments/feed/", "/d"),
        web.feed("/kommentare", "/e#comment-1"),
        web.feed("/broken", "/f"),
        '<link rel="alternate" type="application/rss+xml" href="file:///feed.xml">',
    ]
    web.redirect("/moved", "/sport.rss")
    web.redirect("/", "/de/", 302)
    web.pages["/broken"] = "<p>Not a feed"
    page = f'<html lang="de-AT"><title>Grüße</title>{"".join(links)}'
    web.pages["/de/"] = 200, {"Content-Type": "text/html; charset=utf-16"}, page.encode("utf-16")
    async with news_site() as old:
        old.redirect("/", web.origin)
        status, said = await run("init", old.origin, "--public", "https://recs.news.example/")
    settings = load_config(CONFIG).of("news")
    assert (status, settings.origins, settings.language) == (0, (web.origin,), "de")
    assert feeds(web) == ["/de/alle.rss", "/sport.rss"]
    assert '<script src="https://recs.news.example/widget.js" data-publisher="news" async></script>' in said
    assert "/broken' is left out" in said and "\n  edgerec serve\n" in said
    keys = {key for key, _, _ in settings.all_keys()}
    assert len(keys) == 3 and not any(key in said for key in keys)
    assert CONFIG.stat().st_mode & 0o777 == 0o600


async def test_real_feeds_and_a_news_sitemap_behind_an_index(run, web, shared):
    names = ["heise.atom", "daringfireball.net-main.json", "uolNoticias.rss", "genickbruch.com-googlenews.xml"]
    for name in names:
        web.pages[f"/{name}"] = 200, {}, gzip.compress((shared / "data/feeds" / name).read_bytes())
    web.pages["/"] = "".join(f'<link rel=alternate type="application/atom+xml" href={name}>' for name in names[:3])
    listed = "".join(f"<sitemap><loc>{web.origin}/{name}</loc></sitemap>" for name in ("2019.xml", names[3]))
    web.pages["/index.xml"] = 200, XML, f"<sitemapindex>{listed}</sitemapindex>".encode()
    web.pages["/archive.xml"] = 200, XML, f"<urlset><url><loc>{web.origin}/a</loc></url></urlset>".encode()
    web.pages["/robots.txt"] = 200, {}, b"\xef\xbb\xbfSitemap: /archive.xml\r\nSITEMAP : /index.xml # all\r\n"
    status, said = await run("init", web.origin)
    assert (status, feeds(web)) == (0, [f"/{name}" for name in names])
    assert "links only to other sites" in said and "/2019.xml" not in web.requests


async def test_what_a_page_says_stays_text(run, web):
    web.feed("/rss", "/a")
    href = "/rss?a=&quot;\\&#10;[server]&#10;host=&quot;\x1b[31m\x7f"
    link = '<link rel=alternate type="application/rss+xml" href="{}">'
    web.pages["/"] = '<html lang="x&quot;&#10;read_pages=false">' + link.format(href) + link.format("/\x1b[2J")
    status, said = await run("init", web.origin, "--publisher", 'a "b".c\\')
    config = load_config(CONFIG)
    assert (status, config.server.host, list(config.publishers)) == (0, "127.0.0.1", ['a "b".c\\'])
    assert len(config.feeds) == 1 and "\x1b" not in said + CONFIG.read_text()


async def test_with_no_link_it_tries_the_usual_paths_and_does_without(run, web):
    web.outage = 403, {}
    status, said = await run("init", web.origin)
    assert (status, feeds(web)) == (0, [])
    assert "none found" in said and "status 403" in said
    CONFIG.unlink()
    web.outage = None
    web.feed("/feed.xml", "/a")
    await run("init", web.origin)
    assert feeds(web) == ["/feed.xml"]


async def test_a_site_that_gives_no_answer_leaves_no_file_unless_told(run, web, monkeypatch):
    web.redirect("/", "/")
    assert "redirects too often" in (await run("init", web.origin))[1]
    monkeypatch.setattr(visitor, "TIMEOUT", 100)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}"
        status, said = await run("init", address)
        assert status == 1 and "timeout" in said and "--offline" in said and not CONFIG.exists()
        assert (await run("init", address, "--offline"))[0] == 0
    assert load_config(CONFIG).of("news").origins == (address,)


async def test_it_never_writes_over_a_file_or_a_config_that_would_not_load(run, web):
    assert "time zone" in (await run("init", web.origin, "--timezone", "Berlin"))[1]
    CONFIG.symlink_to("elsewhere")
    Path("mine.toml").write_text("mine")
    for flags in ((), ("--config", "mine.toml")):
        assert "exists" in (await run("init", web.origin, *flags))[1]
    assert Path("mine.toml").read_text() == "mine" and not Path("elsewhere").exists()


async def test_offline_it_does_not_say_that_the_site_has_no_feed(run):
    said = (await run("init", "www3.daily.example", "--offline"))[1]
    assert "none found" not in said and 'recs.daily.example/widget.js" data-publisher="daily"' in said


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_robots_txt_may_have_any_line_end(end):
    robots = f"User-agent: *{end}Sitemap: /news.xml{end}".encode()
    assert sitemaps_in_robots(robots, "https://a.example/robots.txt") == ["https://a.example/news.xml"]


def test_comment_feeds_are_told_from_opinion():
    titles = {"/1": "News » Comments Feed", "/2": "Commentary", "/comment/rss": "Comment", "/?feed=comments-rss2": ""}
    links = [f'<link rel=alternate type=application/rss+xml href="{at}" title="{t}">' for at, t in titles.items()]
    found = parse_home_page('<base href="//b.example">' + "".join(links), "https://a.example/").feeds
    assert found == ["https://b.example/2", "https://b.example/comment/rss"]


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("WWW.News.Example/a", "https://www.news.example"),
        ("http://bücher.example:80", "http://xn--bcher-kva.example"),
        ("localhost:8000", "http://localhost:8000"),
        ("https://localhost", "https://localhost"),
        ("http://[::1]:81/", "http://[::1]:81"),
    ],
)
def test_an_origin_is_spelt_as_a_browser_does(typed, origin):
    assert origin_of(visitor.web_address(typed)) == origin


def test_a_public_site_cannot_lead_to_loopback():
    site = URL("https://news.example")
    assert visitor.may_follow(site, URL("https://feeds.example/news"))
    assert not any(visitor.may_follow(site, URL(f"http://{host}/")) for host in ("127.0.0.1", "localhost", "[::1]"))
