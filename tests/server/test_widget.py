"""The widget in real Chromium, against a real server."""

import gzip
import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from support.browser import ARTICLES, ROOT, USER_AGENT, Visit, snippet
from support.servers import serving, until

# One browser serves the whole file, so all of it runs in one event loop.
pytestmark = pytest.mark.asyncio(loop_scope="module")

CONSENT, LOADER, SPACE = 'data-consent="true"', 'data-limit="0"', '<div style="height: 3000px"></div>'
ANN, BOB = "ann-Zk3vQ8pL0xW7mT2cR9yB4", "bob-H5nJ1sD6fG8aE3uV0iO7q"
STUB = f"<script>{snippet('widget.md', '.consent ||=')}</script>"


def stored(page):
    return page.evaluate("({ ...localStorage, ...sessionStorage })")


def box(attributes=""):
    return f'<div data-edgerec {attributes} data-limit="3"></div>'


def filled_for(visit):
    return {each["widget"]: body.get("article") for body in visit.asked for each in body["boxes"]}


async def paused(visit, name="a0", links=3):
    """Opens a page whose time passes only by `visit.wait`."""
    await visit.stop_clock()
    await visit.page.goto(f"{visit.origin}/{name}")
    await visit.wait(0.1)
    return await visit.drawn(links)


async def test_it_is_served_in_under_5_kb(visit):
    asked = {"headers": {"Accept-Encoding": "gzip"}, "auto_decompress": False}
    async with visit.api.session.get(f"{visit.api.url}/widget.js", **asked) as response:
        served = await response.read()
    assert b"edgerec-reader" in gzip.decompress(served)
    assert len(served) < 5000


async def test_the_example_site_from_a_view_to_ctr_with_no_reader_id(browser, tmp_path):
    async def serve_file(request):
        path = ROOT / "examples/site" / request.match_info["name"]
        if not path.is_file():
            raise web.HTTPNotFound
        content_type = {".html": "text/html", ".css": "text/css"}.get(path.suffix, "text/xml")
        text = path.read_text() if path.suffix != ".html" else path.read_text().replace(":8080", api.url[16:])
        return web.Response(text=text, content_type=content_type)

    async def counted(**counts):
        await until(lambda: counts.items() <= api.service.engine.publisher("example").totals.counts.items())

    app = web.Application()
    app.router.add_get("/{name}", serve_file)
    async with TestServer(app, host="127.0.0.1") as site, await browser.new_context(user_agent=USER_AGENT) as context:
        origin = f"http://127.0.0.1:{site.port}"
        feeds = [{"publisher": "example", "url": f"{origin}/feed.xml"}]
        async with serving(tmp_path, publishers={"example": {"origins": [origin]}}, feeds=feeds) as api:
            await counted(article_updates=4)
            page = await context.new_page()
            await page.goto(f"{origin}/harbour.html")
            await page.get_by_role("navigation", name="Read next").get_by_text("Rovers win").click()
            await counted(views=2, shown=2, clicks=1, requests=2)
            await page.get_by_text("rare comet").click(button="middle")
            await counted(views=3, clicks=2, requests=3)
            harbour = await api.get("/v1/articles/harbour", publisher="example")
            assert [each["id"] for each in harbour["read_after"]] == ["cup"]
            widgets = (await api.get("/v1/widgets", publisher="example"))["widgets"]
            assert [(each["widget"], each["clicks"]) for each in widgets] == [("read-next", 2)]
            assert await stored(page) == {}


# Boxes


async def test_one_request_has_the_view_and_every_box_with_no_article_twice(visit):
    visit.body = visit.tag() + visit.tag() + box('data-widget="side" data-strategy="most-read" data-window="24h"')
    names = await visit.open(links=9)
    assert len({*names, "a0"}) == 10
    assert [[each["widget"] for each in body["boxes"]] for body in visit.asked] == [["read-next", "read-next", "side"]]
    await visit.page.evaluate("(html) => document.body.insertAdjacentHTML('beforeend', html)", box())
    assert len({*await visit.drawn(11), "a0"}) == ARTICLES
    await visit.counted(views=1)


async def test_a_page_that_is_no_article_has_boxes_and_no_view(visit):
    visit.body = visit.tag('data-article=""') * 3
    assert len(set(await visit.open("", links=9))) == 9
    assert not {"article", "page"} & set(visit.asked[0])
    await visit.counted(views=0)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("kind", [Visit.tag, box])
async def test_a_sidebar_for_no_article_leaves_the_view_and_does_not_offer_the_open_article(visit, kind, order):
    parts = [kind(), kind('data-widget="side" data-article="" data-limit="20"')]
    visit.body = visit.tag(LOADER) + "".join(parts[::order])
    assert "a0" not in await visit.open(links=ARTICLES - 1)
    assert (visit.views, filled_for(visit)) == (["a0"], {"read-next": f"{visit.origin}/a0", "side": None})
    await visit.counted(views=1)


@pytest.mark.parametrize(("first", "name"), [('data-article="a1"', "elsewhere"), ("", "a1")])
async def test_each_tag_is_filled_for_its_own_article_and_the_first_is_viewed(visit, first, name):
    visit.body = visit.tag(first) + visit.tag('data-widget="other" data-article="a2"')
    assert len({*await visit.open(name, links=6), "a1"}) == 7
    articles = filled_for(visit)
    assert (visit.views, articles["read-next"][-2:], articles["other"]) == (["a1"], "a1", "a2")
    await visit.counted(views=1)


async def test_boxes_are_filled_in_the_order_in_which_they_are_drawn(visit):
    visit.body = (
        visit.tag('data-widget="foot" data-target="#foot"')
        + box('data-widget="main"')
        + f"<aside>{visit.tag('data-widget=side')}</aside><footer id='foot'></footer>"
    )
    await visit.open(links=9)
    assert [[each["widget"] for each in body["boxes"]] for body in visit.asked] == [["main", "side", "foot"]]


@pytest.mark.parametrize("bad", ['data-limit="30"', 'data-strategy="bset"', 'data-language="klingon"'])
async def test_a_bad_value_costs_only_its_own_box(visit, bad):
    visit.body = visit.tag() + visit.tag(f'data-widget="bad" {bad}') + box('data-widget="side"')
    assert len(set(await visit.open(links=6))) == 6
    await visit.counted(views=1, requests=2)
    assert visit.warnings


async def test_a_busy_server_is_not_asked_again_for_each_box(visit):
    busy = {"status": 429, "json": {"error": "busy"}, "headers": {"Access-Control-Allow-Origin": visit.origin}}
    await visit.page.route("**/page/*", lambda route: route.fulfill(**busy))
    visit.body = visit.tag() * 2
    await paused(visit, links=0)
    await until(lambda: visit.warnings)
    await visit.wait(2)
    assert await visit.page.evaluate("requests.length") == 1


@pytest.mark.parametrize("change", ["here.replaceChildren()", "here.innerHTML += ''"])
async def test_an_element_that_the_page_empties_gets_its_list_back(visit, change):
    visit.body = box('id="here"') + visit.tag(LOADER)
    names = await paused(visit)
    await visit.page.evaluate(change)
    await visit.wait(0.5)
    assert (await visit.drawn(), len(visit.asked)) == (names, 1)
    await visit.page.locator(".edgerec-link").first.click()
    await visit.counted(clicks=1)


async def test_the_attributes_and_markup_of_the_first_release(visit):
    visit.files["dot.svg"] = ("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    about = {"type": "article", "article": "a5", "tags": ["sport"], "image": f"{visit.origin}/dot.svg"}
    await visit.api.send(about)
    visit.body = '<div id="edgerec"></div>' + visit.tag(
        'data-article="a1" data-widget="w" data-heading="More" data-target="#edgerec" data-images="true" '
        'data-strategy="popular" data-tag="sport" data-previous="a2"'
    )
    await visit.open("elsewhere", links=1)
    assert await visit.page.inner_html("#edgerec") == (
        '<nav class="edgerec" aria-label="More"><h2 class="edgerec-heading">More</h2><ol class="edgerec-list">'
        f'<li class="edgerec-item"><a class="edgerec-link" href="{visit.origin}/a5">'
        f'<img class="edgerec-image" alt="" loading="lazy" src="{visit.origin}/dot.svg">'
        '<span class="edgerec-title">Story 5</span></a></li></ol></nav>'
    )
    assert (visit.views, visit.asked[0]["previous"]) == (["a1"], "a2")


@pytest.mark.parametrize(
    ("head", "address", "article"),
    [
        ('<link rel="canonical" href="/a1">', "x?email=a@b.example", "a1"),
        ('<meta property="og:url" content="/a1">', "x", "a1"),
        ('<link rel="canonical" href="/">', "a1?token=7#top", "a1"),
        ("", "story.php?id=7&email=a@b.example", "story.php?id=7"),
    ],
)
async def test_a_page_is_named_without_its_private_query(visit, head, address, article):
    visit.body = head + visit.tag()
    await visit.open(address)
    assert visit.views == [article]
    assert "email" not in json.dumps(visit.asked)


async def test_a_box_of_another_publisher_has_a_request_of_its_own(visit):
    await visit.api.send({"type": "article", "publisher": "sister", "article": "s", "title": "S", "url": "http://s/s"})
    visit.body = visit.tag().replace(" async", "") + visit.tag('data-publisher="sister"')
    assert (await visit.open(links=4))[3] == "s"


async def test_titles_stay_text_and_only_web_links_are_drawn(visit):
    title = "<img src=x onerror=alert(1)>"
    await visit.api.send(
        {"type": "article", "article": "a1", "title": title, "image": "javascript:1"},
        {"type": "article", "article": "a2", "url": "javascript:1"},
    )
    visit.body = visit.tag('data-limit="20" data-images="true"')
    await visit.open(links=ARTICLES - 2)
    assert title in await visit.page.locator(".edgerec-link").all_inner_texts()
    assert await visit.page.locator("img").count() == 0


async def test_a_bad_box_is_explained_in_the_console_and_the_view_counts_once(visit):
    visit.body = visit.tag('data-strategy="bset"') + box('data-target="#"')
    await visit.open(links=0)
    await until(lambda: len(visit.asked) == 2 and visit.warnings)
    assert "bset" in visit.warnings[0]
    await visit.counted(views=1)


async def test_a_refused_view_is_explained_and_its_time_is_not_reported(visit):
    await paused(visit, "unknown")
    await visit.wait(3)
    await visit.page.evaluate(HIDE, True)
    await visit.wait(1)
    assert ("unknown" in visit.warnings[0], visit.events("engage")) == (True, [])


async def test_with_the_server_away_the_page_is_unharmed_and_nothing_is_retried(visit):
    await visit.page.route("**/page/*", lambda route: route.abort())
    await paused(visit, links=0)
    await visit.wait(5)
    assert (await visit.page.evaluate("requests.length"), await visit.page.locator(".edgerec").count()) == (1, 0)


async def test_more_loads_new_lists_until_none_is_left_and_works_by_keyboard(visit):
    visit.body = visit.tag('data-limit="4" data-more="Show more"')
    await visit.open(links=4)
    tree = await visit.page.locator(".edgerec").aria_snapshot()
    assert all(part in tree for part in ('navigation "Read next"', "listitem", 'link "Story', 'button "Show more"'))
    for presses, count in ((5, 8), (4, 11)):
        for key in ["Tab"] * presses + ["Enter"]:
            await visit.page.keyboard.press(key)
        names = await visit.drawn(count)
    assert (len(set(names)), await visit.page.get_by_role("button").count()) == (11, 0)
    await visit.counted(views=1, shown=3)
    await visit.page.keyboard.press("Enter")
    await until(lambda: visit.events("click"))
    click, shown = visit.events("click")[0], visit.events("shown")[2]
    assert (click["article"], click["position"], click["request_id"]) == (names[8], 1, shown["request_id"])


async def test_a_site_draws_the_list_itself_as_the_manual_shows(visit):
    keep = "document.addEventListener('edgerec', (event) => (window.more = event.detail.more));"
    visit.body = f"<script>{keep}{snippet('widget.md', 'preventDefault')}</script>{visit.tag(LOADER)}{box()}"
    await visit.open(links=0)
    await visit.counted(shown=1)
    await visit.page.evaluate("more()")
    await visit.counted(shown=2)
    assert (len(set(await visit.page.locator("a").all_inner_texts())), await visit.drawn(0)) == (6, [])
    await visit.page.locator("a").nth(4).click()
    await visit.counted(clicks=1)
    assert visit.events("click")[0]["position"] == 2


async def test_a_cached_page_reports_each_showing_and_click(visit):
    asked = {"publisher": "news", "article": "a0", "boxes": [{"widget": "read-next", "limit": 3}]}
    (served,) = (await visit.api.call("POST", "/v1/page", json=asked))[1]["boxes"]
    link = '<a data-id="ID" href="URL">TITLE</a>'
    links = "".join('<a data-id="{id}" href="{url}">{title}</a>'.format(**each) for each in served["articles"])
    html = snippet("recipes.md", link).replace(link, links).replace("REQUEST_ID", served["request_id"])
    visit.body = html.replace("https://recs.example.com", visit.recs)
    for count in (1, 2, 3):
        await visit.open(links=0)
        await visit.counted(views=count, shown=count)
    await visit.page.locator("a").last.click()
    await visit.counted(clicks=1, requests=1)
    assert visit.events("click")[0]["request_id"] == served["request_id"]
    assert (await visit.api.get("/v1/widgets"))["widgets"][0]["clicks"] == 1


@pytest.mark.parametrize("attributes", ["", "crossorigin", 'type="module"'])
async def test_it_runs_under_the_manuals_policy_and_cross_origin_isolation(visit, attributes):
    policy = snippet("recipes.md", "default-src").split(": ")[1].strip().replace("https://recs.example.com", visit.recs)
    visit.headers = {
        "Content-Security-Policy": f"{policy}; require-trusted-types-for 'script'",
        "Cross-Origin-Embedder-Policy": "require-corp",
    }
    visit.body = visit.tag(attributes) * 2
    assert len(set(await visit.open(links=6))) == 6
    await visit.counted(views=1, shown=2)


async def test_a_nonce_is_enough_and_a_blocked_image_is_left_out(visit):
    await visit.api.send(*({"type": "article", "article": f"a{n}", "image": visit.origin} for n in range(ARTICLES)))
    visit.headers = {"Content-Security-Policy": f"default-src 'none'; script-src 'nonce-n'; connect-src {visit.recs}"}
    visit.body = visit.tag('nonce="n" data-images="true"')
    await visit.open()
    await visit.page.locator("img").first.wait_for(state="detached")


async def test_a_json_beacon_is_taken(visit):
    await visit.open()
    await visit.page.evaluate(
        "(url) => navigator.sendBeacon(url, new Blob([JSON.stringify({type: 'view', article: 'a1'})], "
        "{type: 'application/json'}))",
        f"{visit.recs}/page/events?publisher=news",
    )
    await visit.counted(views=2)


@pytest.mark.parametrize(("width", "columns"), [(320, 1), (1200, 3)])
async def test_the_stylesheet_draws_rows_on_a_phone_and_cards_on_a_desktop(visit, width, columns):
    about = {"type": "article", "title": "Donaudampfschifffahrtsgesellschaftskapitänswitwenrente", "category": "world"}
    await visit.api.send(*(about | {"article": f"a{n}"} for n in range(ARTICLES)))
    visit.body = f'<link rel="stylesheet" href="{visit.api.url}/widget.css">' + visit.tag('data-meta="true"')
    await visit.page.set_viewport_size({"width": width, "height": 700})
    await visit.open()
    lefts = await visit.page.locator(".edgerec-link").evaluate_all("(links) => links.map((link) => link.offsetLeft)")
    assert (len(set(lefts)), await visit.page.evaluate("document.documentElement.scrollWidth")) == (columns, width)
    assert (await visit.page.locator(".edgerec-meta").first.inner_text()).startswith("World")


# Showings and clicks


async def test_shown_waits_until_the_list_is_in_view(visit):
    visit.body = SPACE + visit.tag()
    await visit.open()
    await visit.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert await visit.page.evaluate("requests.length") == 1
    await visit.page.locator(".edgerec").scroll_into_view_if_needed()
    await visit.counted(views=1, shown=1)


async def test_a_click_brings_the_showing_that_was_not_reported_yet(visit):
    visit.body = SPACE + visit.tag()
    await visit.open()
    await visit.page.evaluate("document.querySelector('.edgerec-link').click()")
    await visit.counted(shown=1, clicks=1)
    assert ["shown", "click"] in [[each["type"] for each in body] for _, body, _ in visit.sent if type(body) is list]


async def test_a_double_click_is_one_click(visit):
    visit.body = "<script>onclick = (event) => event.preventDefault()</script>" + visit.tag()
    await paused(visit)
    await visit.page.locator(".edgerec-link").first.dblclick()
    await visit.wait(1)
    await visit.counted(clicks=1)


async def test_the_menu_is_a_click_only_if_the_link_is_opened(visit):
    names = await visit.open()
    for index in (0, 1):
        await visit.page.locator(".edgerec-link").nth(index).click(button="right")
    await (await visit.new_page()).goto(f"{visit.origin}/{names[1]}")
    await visit.counted(views=2, clicks=1)
    assert [each["article"] for each in visit.events("click")] == [names[1]]


async def test_without_consent_the_top_teaser_is_not_the_article_just_left(visit):
    await visit.api.send(*({"article": name} for name in ["a0", "a1"] * 10))
    visit.body = visit.tag('data-strategy="most-read"')
    assert (await visit.open())[0] == "a1"
    await visit.page.locator(".edgerec-link").first.click()
    await visit.page.wait_for_url("**/a1")
    assert "a0" not in await visit.drawn()


# Navigation


async def test_back_from_the_cache_is_a_view_with_a_fresh_box(visit):
    visit.body += """<script>
        addEventListener("pageshow", (event) => (window.isRestored = event.persisted));
        const tell = () => window.isRestored && fetch("/restored?" + document.links[0]);
        addEventListener("edgerec", () => setTimeout(tell));
    </script>"""
    top = (await visit.open())[0]
    await visit.page.locator(".edgerec-link").first.click()
    await visit.counted(views=2)
    await visit.page.evaluate("history.back()")
    await until(lambda: "restored" in visit.requested)
    assert visit.views == ["a0", top, "a0"]
    assert visit.requested["restored"] not in ("", f"{visit.origin}/{top}")


CANONICAL = '<link rel="canonical" href="/a0">'
RESTATE = "document.querySelector('link').href = '/a1';"


@pytest.mark.parametrize(
    ("head", "steps", "views"),
    [
        ("", ["history.pushState(0, '', '/a1')", "", "history.back()"], ["a1", "a0"]),
        ("", ["location.hash = '/a1?email=x'"], ["a0#/a1"]),
        ("", ["history.replaceState(0, '', '/a1'); document.title = 'Next'"], ["a1"]),
        ("", ["history.pushState(0, '', '?page=2')", "", "location.hash = 'comments'"], []),
        (CANONICAL, ["history.replaceState(0, '', '/a0-with-a-slug')"], []),
        (CANONICAL, ["history.pushState(0, '', '/a1')"], ["a1"]),
        (CANONICAL, ["history.pushState(0, '', '/a0/photo-2')", "", "", "history.back()"], []),
        (CANONICAL, ["history.pushState(0, '', '/a0/photo-2')", "", "", RESTATE], ["a1"]),
        (CANONICAL, ["history.pushState(0, '', '/a1')", "", "history.back()"], ["a1", "a0"]),
        (CANONICAL, ["history.pushState(0, '', '/read?id=1')", RESTATE], ["a1"]),
        (CANONICAL, ["history.pushState(0, '', '/a1')", "", "", RESTATE], ["a1"]),
        (box(f'{LOADER} data-article="a0"'), ["history.pushState(0, '', '/a1')"], ["a1"]),
    ],
)
async def test_a_single_page_app_has_one_view_for_each_article(visit, head, steps, views):
    visit.body = head + visit.tag()
    await paused(visit)
    for step in [*steps, "", ""]:
        await visit.page.evaluate(f"{step}; 0")
        await visit.wait(0.75)
    assert (visit.views, len(visit.asked)) == (["a0", *views], len(views) + 1)
    assert not set(await visit.drawn()) & set(visit.views[-2:])
    assert [body["previous"] for body in visit.asked[1:]] == [body["article"] for body in visit.asked[:-1]]


async def test_the_recipe_for_a_single_page_app(visit):
    visit.body = snippet("recipes.md", 'data-article="" async').replace("https://recs.example.com", visit.recs)
    visit.body += '<main id="app"></main>'
    await paused(visit, "", links=0)
    render = "([path, html]) => { history.pushState(0, '', path); app.innerHTML = html }"
    for path, article, links in (("/x", "a1", 3), ("/account", "", 0), ("/y", "a2", 3)):
        await visit.page.evaluate(render, [path, box(f'data-article="{article}" data-limit="{links}"')])
        await visit.wait(2)
        await visit.drawn(links)
    await visit.page.evaluate("app.firstChild.dataset.article = 'a3'")
    await visit.wait(2)
    assert visit.views == ["a1", "a2", "a3"]


@pytest.mark.parametrize("meanwhile", ["", "app.innerHTML = 'Loading'"])
async def test_with_that_recipe_a_slow_route_reports_no_view_of_its_address(visit, meanwhile):
    visit.body = snippet("recipes.md", 'data-article="" async').replace("https://recs.example.com", visit.recs)
    visit.body += f"<main id='app'>{box('data-article=a0')}</main>"
    await paused(visit)
    await visit.wait(2)
    for path, html, links in (("/", box(), 3), ("/y", box("data-article=a1"), 3), ("/account", "Account", 0)):
        await visit.page.evaluate(f"history.pushState(0, '', '{path}'); {meanwhile}")
        await visit.wait(1.8)
        await visit.page.evaluate("(html) => (app.innerHTML = html)", html)
        await visit.wait(2)
        await visit.drawn(links)
    assert visit.views == ["a0", "a1"]
    assert [each["article"] for each in visit.events("engage")] == ["a0", "a1"]


async def test_an_article_that_replaces_a_home_page_late_is_viewed(visit):
    visit.body = visit.tag(LOADER) + box('id="here" data-article=""')
    await paused(visit, "")
    await visit.page.evaluate("history.pushState(0, '', '/a1')")
    await visit.wait(2)
    await visit.page.evaluate("(html) => (here.outerHTML = html)", box())
    await visit.wait(1)
    assert visit.views == ["a1"]


@pytest.mark.parametrize(
    "html",
    [box() + Visit.tag(LOADER), Visit.tag(), '<div id="here"></div>' + Visit.tag('data-target="#here"')],
    ids=["element", "tag", "target"],
)
async def test_a_body_that_is_restored_from_a_clone_has_one_box_that_works(visit, html):
    visit.body = html
    await paused(visit)
    leave = "(html) => { kept = document.body.cloneNode(true); history.pushState(0, '', '/a1'); "
    await visit.page.evaluate(leave + "document.body.innerHTML = html }", box())
    await visit.wait(2)
    await visit.drawn()
    await visit.page.evaluate(
        "new Promise((done) => { onpopstate = () => done(document.body.replaceWith(kept)); history.back() })"
    )
    await visit.wait(2)
    await visit.wait(1)
    assert (await visit.page.locator(".edgerec").count(), visit.views) == (1, ["a0", "a1", "a0"])
    await visit.page.locator(".edgerec-link").first.click()
    await visit.counted(clicks=1)


@pytest.mark.parametrize(("removes", "delay", "target"), [(True, 0, ""), (False, 0, ""), (False, 2, "#here")])
async def test_a_tag_that_is_inserted_again_makes_one_view_and_one_new_box(visit, removes, delay, target):
    visit.body = '<div id="here"></div>' + visit.tag(f'data-target="{target}"')
    await paused(visit)
    await visit.page.evaluate("history.pushState(0, '', '/a1')")
    await visit.wait(delay)
    await visit.page.evaluate(
        """(removes) => new Promise((onload) => {
            const old = document.querySelector("script[src]"), tag = document.createElement("script");
            Object.assign(tag.dataset, old.dataset);
            document.body.append(Object.assign(tag, { src: old.src, onload }));
            if (removes) old.remove();
        })""",
        removes,
    )
    await visit.wait(2)
    await visit.wait(2)
    assert not {"a0", "a1"} & set(await visit.drawn())
    assert (visit.views, len(visit.asked[-1]["boxes"])) == (["a0", "a1"], 1)


async def test_an_endless_page_keeps_the_boxes_of_earlier_articles(visit):
    visit.body = visit.tag(LOADER) + box('data-article="a0"')
    first = await paused(visit)
    await visit.page.evaluate("(html) => document.body.insertAdjacentHTML('beforeend', html)", box('data-article="a9"'))
    await visit.wait(2)
    await visit.page.evaluate("history.replaceState(0, '', '/a9'); document.title = 'Next'")
    await visit.wait(2)
    assert ((await visit.drawn(6))[:3], visit.views) == (first, ["a0", "a9"])


# Consent and members


async def test_consent_on_one_tag_keeps_an_id_until_it_is_withdrawn_in_any_tab(visit):
    visit.body = visit.tag() + visit.tag(CONSENT)
    await visit.open(links=6)
    await visit.open("a1", links=6)
    assert "a0" not in await visit.open("a2", links=6)
    assert {body["reader"] for body in visit.asked} == {(await stored(visit.page))["edgerec-reader"]}
    other = await visit.new_page()
    await other.goto(f"{visit.origin}/a3")
    await other.evaluate("edgerec.consent(false)")
    await visit.page.wait_for_function("!localStorage.length")
    await visit.page.evaluate("history.pushState(0, '', '/a4')")
    await until(lambda: "a4" in visit.views)
    assert ("reader" in visit.asked[-1], await stored(visit.page)) == (False, {})


@pytest.mark.parametrize(
    "html",
    [
        f"{STUB}<script>edgerec.consent(true)</script>TAG",
        f"{STUB}TAG<script>onload = () => setTimeout(edgerec.consent, 300, true)</script>",
        '<script src="{widget}" data-publisher="news" data-limit="3"></script><script>edgerec.consent(true)</script>',
    ],
    ids=["before", "banner", "after"],
)
async def test_consent_around_the_scripts_loading_is_in_time_for_the_view(visit, html):
    visit.body = html.replace("TAG", visit.tag())
    await visit.open()
    assert [body.get("reader") for body in visit.asked] == [(await stored(visit.page))["edgerec-reader"]]


async def test_late_consent_refills_a_box_that_was_not_seen_without_a_second_view(visit):
    await visit.api.send(*({"article": "a1", "reader": name} for name in (ANN, BOB, "c", "d")))
    visit.body = STUB + SPACE + visit.tag(f'data-reader="{ANN}" data-strategy="popular"')
    await paused(visit, links=0)
    await visit.wait(2)
    assert "a1" in await visit.drawn()
    assert (ANN in json.dumps(visit.sent), await stored(visit.page)) == (False, {})
    await visit.page.evaluate("edgerec.consent(true)")
    await visit.wait(1)
    assert ("a1" in await visit.drawn(), visit.views) == (False, ["a0"])


@pytest.mark.parametrize("is_away", [False, True])
async def test_a_withdrawal_before_the_script_loads_holds_even_if_it_never_does(visit, is_away):
    visit.body = visit.tag(CONSENT)
    await visit.open()
    visit.body, visit.is_away = f"{STUB}<script>edgerec.consent(false)</script>{visit.body}", is_away
    visit.widget += "?uncached"
    await visit.open("a1", links=0 if is_away else 3)
    assert (await stored(visit.page), [body for body in visit.asked[1:] if "reader" in body]) == ({}, [])


@pytest.mark.parametrize(
    "script",
    [
        "Object.defineProperty(navigator, 'globalPrivacyControl', {value: true})",
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('denied') }})",
    ],
    ids=["privacy control", "storage off"],
)
async def test_there_is_no_id_at_all_with(visit, script):
    await visit.page.add_init_script(script)
    visit.body = visit.tag(f'{CONSENT} data-reader="{ANN}"')
    await visit.open()
    await visit.counted(views=1, shown=1)
    assert '"reader"' not in json.dumps(visit.sent)
    assert (await visit.context.storage_state())["origins"] == []


async def test_a_login_merges_the_guest_once_and_never_two_members(visit):
    for name, reader in (("a0", ""), ("a1", ""), ("a2", ANN), ("a3", ANN), ("a4", BOB), ("a5", "")):
        visit.body = visit.tag(f'{CONSENT} data-reader="{reader}" data-limit="20"')
        await visit.open(name, links=ARTICLES - {"a1": 2, "a2": 3, "a3": 4}.get(name, 1))
        assert reader not in (await stored(visit.page)).values() or not reader
    await visit.page.evaluate("(id) => (edgerec.reader = id)", BOB)
    await until(lambda: len(visit.events("merge")) == 2)
    guests = visit.asked[0]["reader"], visit.asked[5]["reader"]
    assert [(each["reader"], each["alias"]) for each in visit.events("merge")] == [(ANN, guests[0]), (BOB, guests[1])]
    await visit.page.evaluate("edgerec.reader = null; history.pushState(0, '', '/a6')")
    await until(lambda: "a6" in visit.views)
    assert len({*guests, ANN, BOB, visit.asked[-1]["reader"]}) == 5


async def test_a_member_whose_id_comes_late_on_cached_pages_is_a_guest_only_once(visit):
    async def read(name, reader, delay):
        await visit.page.goto(f"{visit.origin}/{name}")
        await visit.wait(delay)
        await visit.page.evaluate("(id) => ((window.edgerec ||= {}).reader = id)", reader)
        await visit.wait(0.5)
        await until(lambda: name in visit.views)
        return await visit.drawn()

    visit.body = visit.tag(CONSENT)
    await visit.stop_clock()
    for name in ("a0", "a1", "a2"):
        names = await read(name, ANN, 0.3)
    assert not {"a0", "a1"} & set(names)
    await read("a3", ANN, 5)
    assert [body.get("reader") for body in visit.asked if body["view"]][1:] == [ANN, ANN, None]
    assert (len(visit.events("merge")), await stored(visit.page)) == (1, {"edgerec-reader": ""})
    await read("a4", None, 0.3)
    assert visit.asked[-1]["reader"] == (await stored(visit.page))["edgerec-reader"] != visit.asked[0]["reader"]


@pytest.mark.parametrize("reader", ["42", "a" * 30, "someone.with.a.long.name@example.com"])
async def test_a_weak_id_is_not_sent_and_costs_the_page_nothing(visit, reader):
    visit.body = visit.tag(f'{CONSENT} data-reader="{reader}"')
    await visit.open()
    await visit.counted(views=1)
    assert (len(visit.warnings), visit.events("merge"), visit.asked[0]["reader"] == reader) == (1, [], False)


# Engaged time

TEXT = f"<article><h1>Story</h1><p>{'word ' * 400}</p>{SPACE}</article>"
HIDE = """(value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
}"""


def engaged(visit):
    return [(each["action"], round(each["seconds"])) for each in visit.events("engage")]


async def test_engaged_time_stops_while_hidden_or_idle_and_reports_add_up(visit):
    visit.body = TEXT + visit.tag()
    await paused(visit)
    await visit.wait(5)
    await visit.page.evaluate(HIDE, True)
    await visit.wait(10)
    await visit.page.evaluate(HIDE, False)
    await visit.wait(45)
    await visit.page.keyboard.press("Shift")
    await visit.wait(4)
    await visit.page.goto("about:blank")
    await visit.counted(views=1)
    await until(lambda: len(engaged(visit)) == 2)
    assert engaged(visit) == [("dwell", 5), ("dwell", 34)]
    assert [each.get("continued") for each in visit.events("engage")] == [None, True]
    assert [reply["rejected"] for path, _, reply in visit.sent if path == "/page/events"] == [[], []]


@pytest.mark.parametrize(
    ("words", "keys", "actions"), [(30, [], []), (30, ["Shift"], []), (150, [], []), (150, ["Shift"], ["finish"])]
)
async def test_a_stub_or_a_page_that_nobody_touches_is_not_finished(visit, words, keys, actions):
    await visit.api.send(*({"type": "article", "article": f"a{n}", "title": "Long " * 30} for n in range(ARTICLES)))
    visit.body = f"<article><h1>Story</h1><p>{'word ' * words}</p>{visit.tag()}</article>"
    await paused(visit)
    await visit.wait(1)
    for key in keys:
        await visit.page.keyboard.press(key)
    await visit.wait(20)
    assert [action for action, _ in engaged(visit)] == actions


async def test_reading_to_the_end_is_reported_once_and_a_flick_is_not(visit):
    async def scroll(to, seconds):
        await visit.page.evaluate(f"scrollTo(0, {to})")
        await visit.page.keyboard.press("Shift")
        await visit.wait(seconds)

    # The box at the article's end need not be read.
    visit.body = "<style>.edgerec { height: 5000px }</style>" + TEXT.replace("</article>", visit.tag())
    await paused(visit)
    await scroll(3000, 2)
    await scroll(0, 23)
    assert engaged(visit) == []
    await scroll(3000, 6)
    await visit.page.evaluate("history.pushState(0, '', '/a1')")
    await visit.wait(2)
    assert engaged(visit) == [("finish", 25), ("dwell", 6)]
    assert {each["article"] for each in visit.events("engage")} == {f"{visit.origin}/a0"}
