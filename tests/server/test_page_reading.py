"""One script tag on a site with no feed."""

import asyncio
from urllib.parse import quote

import pytest
from support.news_site import article_page, news_site
from support.servers import becomes, serving, until
from yarl import URL

from edgerec.domain.clock import wall_time
from edgerec.domain.times import DAY, HOUR, iso
from edgerec.server import waiting_views
from edgerec.server.pages import site as fetcher

READER = "0123456789abcdefghijklmnop"


@pytest.fixture
async def site():
    async with news_site() as site:
        for number in range(200):
            site.publish(f"/{number}")
        yield site


@pytest.fixture
async def api(site, tmp_path):
    async with serving(tmp_path, publishers=site.config()) as api:
        yield api


@pytest.fixture
async def busy(site, api):
    for number in range(4):
        await site.view(api, f"/{number}", 8 - 2 * number)
    await becomes(lambda: site.box(api), ["/0", "/1", "/2", "/3"])
    await until(lambda: api.service.engine.publisher("news").traffic == 20)


async def about(api, name):
    address = URL(f"{api.url}/v1/articles/{quote(name, safe='')}?publisher=news", encoded=True)
    async with api.session.get(address, headers=api.auth) as response:
        return await response.json()


async def rechecked(site, api, times=3):
    """Keeps the articles on offer until the site has been asked for the first a few more times."""
    goal = site.requests.count("/0") + times

    async def is_done():
        await site.box(api)
        return site.requests.count("/0") >= goal

    await becomes(is_done, True)


async def test_the_first_views_make_a_box_and_count(site, api, busy):
    assert await site.box(api, "/1") == ["/0", "/2", "/3"]
    assert (await about(api, "/0"))["title"] == "Story 0"
    assert {*site.requests} == {"/0", "/1", "/2", "/3"}
    assert (await api.get("/healthz"))["status"] == "ok"


async def test_a_visit_that_came_before_its_articles_were_known_is_one_visit(site, api):
    await site.view(api, "/5", reader=READER)
    await site.view(api, "/6", reader=READER, previous=f"{site.origin}/5")
    await site.view(api, "/7")
    await becomes(lambda: site.box(api, reader=READER), ["/7"])


async def test_an_old_article_that_goes_viral_has_its_true_date(site, api, busy):
    site.publish("/old", age=900 * DAY)
    await site.view(api, "/old", 20)
    await until(lambda: api.service.engine.publisher("news").traffic == 40)
    assert await site.box(api) == ["/0", "/1", "/2", "/3"]


async def test_paths_from_a_log_or_the_api_are_read_and_keep_their_ids(site, api):
    await api.send({"article": "/9?utm_source=x"}, {"article": "/9"}, {"article": "/8/"})
    site.redirect("/8/", "/8", 302)
    await becomes(lambda: site.box(api), ["/9", "/8"])
    assert await api.ask(strategy="popular") == ["/9", "/8/"]


@pytest.mark.parametrize("status", [301, 308, 302, None])
async def test_a_new_slug_keeps_the_counts_and_a_block(site, api, busy, status):
    site.pages["/zero"] = site.pages.pop("/0").replace(f"{site.origin}/0", f"{site.origin}/zero")
    if status:
        site.pages["/zero"] = site.pages["/zero"].replace("Story 0", "A better headline")
        site.redirect("/0", "/zero", status)
    await site.view(api, "/zero")
    await becomes(lambda: site.box(api), ["/zero", "/1", "/2", "/3"])
    await api.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": f"{site.origin}/0"})
    assert await site.box(api) == ["/1", "/2", "/3"]
    assert (await api.get("/v1/stats"))["articles"] == 4


@pytest.mark.parametrize(
    "answer",
    [
        (404, {}),
        (410, {}),
        (301, {"Location": "/"}),
        "<html>Not found</html>",
        article_page("Not found"),
        (301, {"Location": "/2"}),
    ],
)
async def test_a_deleted_article_is_withdrawn_across_a_restart_until_it_is_back(site, tmp_path, answer):
    async with serving(tmp_path, publishers=site.config()) as api:
        for number in range(3):
            site.publish(f"/{number}", age=number * HOUR)
            await site.view(api, f"/{number}", 3 - number)
        await becomes(lambda: site.box(api), ["/0", "/1", "/2"])
        page, site.pages["/0"] = site.pages["/0"], answer
        await becomes(lambda: site.box(api), ["/1", "/2"])
        assert "gone from the site" in (await api.get("/v1/why/%2F0"))["why"]
    async with serving(tmp_path, publishers=site.config()) as api:
        assert await site.box(api) == ["/1", "/2"]
        site.pages["/0"] = page
        await site.view(api, "/0")
        await becomes(lambda: site.box(api), ["/0", "/1", "/2"])


@pytest.mark.parametrize(
    "outage",
    [
        *((status, {}) for status in (500, 503, 403, 429, 404, 451)),
        *((status, {"Location": "/notice"}) for status in (301, 302)),
        (301, {"Location": "http://127.0.0.1:9/"}),
        "<html><title>Are you human?</title></html>",
        article_page("Back soon"),
        article_page("Back soon", published="2027-01-01T05:00:07Z"),
    ],
)
async def test_a_site_that_is_down_or_turns_us_away_changes_nothing(site, api, busy, outage):
    site.pages["/notice"], site.outage = article_page("Back soon"), outage
    await rechecked(site, api)
    assert await site.box(api) == ["/0", "/1", "/2", "/3"]
    assert (await about(api, "/0"))["title"] == "Story 0"


@pytest.mark.parametrize("is_dated", [True, False])
async def test_a_block_follows_a_new_slug_and_headline_from_the_first_view_after_a_restart(site, tmp_path, is_dated):
    date, settings = iso(wall_time() - HOUR), site.config(recheck_every="1h")
    site.pages["/old"] = article_page("Old headline", published=date if is_dated else None)
    async with serving(tmp_path, publishers=settings) as api:
        await site.view(api, "/old")
        await becomes(lambda: site.box(api), ["/old"])
        await api.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": "/old"})
    async with serving(tmp_path, publishers=settings) as api:
        await until(lambda: site.requests.count("/old") == 2)
        site.pages["/new"] = article_page("New headline", published=date if is_dated else None)
        site.redirect("/old", "/new")
        await site.view(api, "/new", 3)
        await site.view(api, "/1")
        await until(lambda: api.service.engine.publisher("news").traffic == 5)
        assert await site.box(api) == ["/1"]


@pytest.mark.parametrize("anchors", [("", ""), ("#post-1", "#post-2")])
async def test_reading_a_page_that_two_articles_share_keeps_them_apart(site, api, anchors):
    for id, anchor in zip("ab", anchors, strict=True):
        await api.send({"type": "article", "article": id, "title": id, "url": f"{site.origin}/0{anchor}"})
    await rechecked(site, api, 6)
    assert sorted(await site.box(api)) == [f"/0{anchor}" for anchor in anchors]
    assert (await api.get("/v1/stats"))["article_updates"] <= 4


async def test_a_recurring_headline_is_a_new_article_each_time(site, api):
    for number in range(3):
        site.pages[f"/{number}"] = article_page("Police report", f"/{number}") + f"<p>Day {number} was quiet.</p>"
        await site.view(api, f"/{number}", 3 - number)
    await becomes(lambda: site.box(api), ["/0", "/1", "/2"])


async def test_a_headline_that_the_page_corrects_replaces_a_senders(site, api):
    await api.send({"type": "article", "article": "a", "title": "Teaser", "url": f"{site.origin}/0"})
    await rechecked(site, api)
    assert (await about(api, "a"))["title"] == "Teaser"
    site.pages["/0"] = site.pages["/0"].replace("Story 0", "Corrected")
    await rechecked(site, api)
    assert (await about(api, "a"))["title"] == "Corrected"


async def test_a_logs_section_pages_and_odd_parameters_do_not_reach_the_list(site, api):
    site.pages["/sport"] = "<html><title>Sport</title></html>"
    await api.send({"article": "/1?email=someone"})
    await becomes(lambda: api.ask(), [f"{site.origin}/1"])
    await api.send(*[{"article": "/sport"}] * 3)
    await becomes(lambda: api.ask(), [f"{site.origin}/1"])


async def test_health_says_when_known_articles_pages_cannot_be_read(site, api):
    site.outage = 403, {}
    for number in range(6):
        await api.send({"type": "article", "article": number, "title": str(number), "url": f"{site.origin}/{number}"})
        await api.send({"article": number})

    async def problems():
        await site.box(api)
        return (await api.call("GET", "/healthz", {}))[1]["problems"]

    await becomes(problems, ["100% of recent page readings fail (status 403)"])


async def test_views_outlast_an_outage_and_health_names_it_meanwhile(site, api):
    site.outage = 502, {}
    await site.view(api, "/1", 6)

    async def problems():
        return (await api.get("/healthz"))["problems"]

    cause = "100% of recent views are on unknown articles (the site answers: status 502)"
    await becomes(problems, [f"news: {cause}, for example: '{site.origin}/1'"])
    assert (await api.call("GET", "/healthz", {}))[1]["problems"] == [cause]
    site.outage = None
    await becomes(problems, [])
    await until(lambda: api.service.engine.publisher("news").traffic == 6)


async def test_retry_after_stops_all_requests(site, api):
    site.outage = 429, {"Retry-After": "3600"}
    await site.view(api, "/1")
    await until(lambda: site.requests)
    await asyncio.sleep(0.1)
    await site.view(api, "/2")
    await until(lambda: api.service.pages.of("news").problem_with(f"{site.origin}/2"))
    assert site.requests == ["/1"]


async def test_only_listed_origins_are_fetched_and_only_articles_kept(site, api):
    async with news_site() as other:
        other.publish("/a")
        site.redirect("/away", f"{other.origin}/a")
        site.pages["/syndicated"] = article_page("Syndicated", f"{other.origin}/a")
        site.pages["/sport"] = "<html><title>Sport</title></html>"
        for name in (f"{other.origin}/a", f"{site.origin}@{other.origin[7:]}/a", f"{other.origin[5:]}/a"):
            await site.post(api, "events", {"type": "view", "article": name})
        for path in ("/away", "/sport", "/", "/nothing", f"/{other.origin[6:]}/a"):
            await site.view(api, path)
        await site.post(
            api, "events", {"type": "view", "article": f"{other.origin}/a", "page": f"{site.origin}/syndicated"}
        )
        await until(lambda: {"/away", "/sport", "/nothing"} <= {*site.requests})
        await becomes(lambda: site.box(api), ["/syndicated"])
        assert other.requests == []


@pytest.mark.parametrize("canonical", ["none", "right", "itself"])
async def test_made_up_addresses_of_one_page_are_one_article(site, api, canonical):
    def page(path):
        return article_page("Dam", {"none": None, "right": "/dam", "itself": path}[canonical])

    site.pages |= {path: page(path) for path in ("/dam", *(f"/dam?x={number}" for number in range(10)))}
    for number in range(10):
        await site.view(api, f"/dam?x={number}")
    await until(lambda: api.service.engine.publisher("news").traffic == 10)
    assert (await api.get("/v1/stats"))["articles"] == 1


@pytest.mark.parametrize("canonical", [None, "/story.php", "/"])
async def test_articles_whose_id_is_in_the_query_stay_apart(site, api, canonical):
    site.pages |= {f"/story.php{query}": article_page(f"Story {query}", canonical) for query in ("?n=1", "?n=2")}
    site.pages["/story.php"] = article_page("Latest") if canonical else (400, {})
    await site.view(api, "/story.php?n=1", 2)
    await site.view(api, "/story.php?n=2")
    await becomes(lambda: site.box(api), ["/story.php?n=1", "/story.php?n=2"])


async def test_a_flood_of_addresses_is_bounded_and_a_real_article_goes_first(site, tmp_path, monkeypatch):
    monkeypatch.setattr(waiting_views, "MOST_ARTICLES", 50)
    monkeypatch.setattr(fetcher, "BURST_SECONDS", 0)
    async with serving(tmp_path, publishers=site.config(page_rate=10)) as api:
        started = asyncio.get_running_loop().time()
        await site.view(api, "/made-up")
        await site.view(api, "/1", 3)
        for batch in range(15):
            await site.post(api, "events", [{"type": "view", "article": f"/made-up-{batch}-{n}"} for n in range(20)])
        await site.view(api, "/2", 2)
        await becomes(lambda: site.box(api), ["/1", "/2"])
        assert len(site.requests) <= 1 + 10 * (asyncio.get_running_loop().time() - started)
        assert len(api.service.waiting["news"].by_name) <= 50


async def test_a_feeds_entry_gains_what_it_lacks_and_its_marked_link_is_the_page(site, tmp_path):
    site.publish("/1", "The page's headline", articleSection="Sport", author={"name": "A. Writer"})
    item = f"<item><guid>g-1</guid><title>The feed's headline</title><link>{site.origin}/1?k=77</link></item>"
    site.pages["/feed"] = f'<rss version="2.0"><channel>{item}</channel></rss>'
    async with serving(
        tmp_path, publishers=site.config(), feeds=[{"publisher": "news", "url": f"{site.origin}/feed"}]
    ) as api:
        await site.view(api, "/1", 2)
        await becomes(lambda: api.ask(), ["g-1"])
        await becomes(lambda: site.box(api), ["/1"])
        known = await about(api, "g-1")
        assert (known["title"], known["category"], known["author"]) == ("The feed's headline", "Sport", "A. Writer")
        assert await site.box(api, "/1") == []


async def test_with_reading_off_views_wait_for_the_next_poll(site, tmp_path):
    site.pages["/feed"] = '<rss version="2.0"><channel></channel></rss>'
    feeds = [{"publisher": "news", "url": f"{site.origin}/feed", "every": "0.1s"}]
    async with serving(tmp_path, publishers=site.config(read_pages=False), feeds=feeds) as api:
        assert (await site.view(api, "/1", 3))["waiting"] == 1
        site.pages["/feed"] = site.pages["/feed"].replace("</ch", f"<item><link>{site.origin}/1</link></item></ch")
        await until(lambda: api.service.engine.publisher("news").traffic == 3)
    assert {*site.requests} == {"/feed"}


async def test_a_reader_who_is_erased_while_their_view_waits_stays_erased(site, api, busy):
    await site.view(api, "/late", reader=READER)
    assert (await api.call("DELETE", f"/v1/readers/{READER}?publisher=news"))[0] == 200
    site.publish("/late")
    await until(lambda: api.service.engine.publisher("news").traffic == 21)
    assert (await api.get("/v1/stats"))["readers"] == 0
