"""An editor's jobs on the desk, in real Chromium, on a phone and on a desktop."""

import asyncio
import re
from contextlib import AsyncExitStack
from datetime import datetime, timedelta
from itertools import product
from zoneinfo import ZoneInfo

import pytest
import pytest_asyncio
from aiohttp import web
from aiohttp.test_utils import TestServer
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect
from support.servers import becomes, serving
from yarl import URL

pytestmark = pytest.mark.asyncio(loop_scope="module")

KEY, READ_KEY = "night-0123456789abcdef", "reading-0123456789abcdef"
SITE = "https://news.example"
MARKUP = '<img src=x onerror="document.title=1"> </a><script>alert(1)</script> &amp; ' + "W" * 80
TITLES = ["Harbour reopens", "Rovers win the cup", "Comet tonight", "Trams stop", MARKUP]
TITLES += [f"Story {number}" for number in range(5, 10)]
SECTION = "عرب"
SCREENS = {
    "phone": {"viewport": {"width": 320, "height": 740}, "is_mobile": True, "has_touch": True, "color_scheme": "dark"},
    "desktop": {"viewport": {"width": 1280, "height": 860}},
}
ARMS = {"popular": {"strategy": "popular"}, "blend": {}}
CONFIG = {
    "publishers": {"news": {"editor_keys": {"night desk": KEY}, "read_key": READ_KEY, "timezone": "Europe/Berlin"}},
    "experiments": {
        "trial": {"widget": "side", "arms": ARMS},
        "auto": {"widget": "foot", "arms": ARMS, "mode": "bandit"},
    },
}
on_both = pytest.mark.parametrize("desk", SCREENS, indirect=True)


class Desk:
    async def start(self, folder, port=0):
        self.running = AsyncExitStack()
        self.api = await self.running.enter_async_context(serving(folder, {"port": port}, **CONFIG))

    async def open(self, place=""):
        await self.page.goto(f"{self.api.url}/desk#/{place}")

    async def press(self, name, role="button", within=None):
        await (within or self.page).get_by_role(role, name=name, exact=True).first.click()

    def card(self, title):
        return self.page.locator("section", has=self.page.get_by_role("heading", name=title, exact=True))

    async def rules(self, *fields):
        return [[rule.get(name) for name in fields] for rule in (await self.api.get("/v1/rules"))["rules"]]


@pytest_asyncio.fixture(loop_scope="module")
async def desk(request, browser, tmp_path):
    desk, errors = Desk(), []
    await desk.start(tmp_path)
    about = {"type": "article", "category": "city", "author": "Wire service"}
    await desk.api.send(
        *(about | {"article": f"a{n}", "title": title, "url": f"{SITE}/a{n}"} for n, title in enumerate(TITLES)),
        *({"article": f"a{n}", "reader": f"r{n}-{k}"} for n in range(10) for k in range(12 - n)),
    )
    await desk.api.ask(widget="under", article="a9", reader="r0-0", strategy="popular", limit=3)
    screen = SCREENS[getattr(request, "param", "desktop")]
    async with await browser.new_context(timezone_id="Asia/Tokyo", **screen) as desk.context:
        desk.context.set_default_timeout(15_000)
        expect.set_options(timeout=15_000)
        desk.page = await desk.context.new_page()
        desk.page.on("pageerror", errors.append)
        desk.page.on("console", lambda message: "Policy" in message.text and errors.append(message.text))
        desk.page.on("request", lambda asked: URL(asked.url).host == "127.0.0.1" or errors.append(asked.url))
        await desk.page.goto(f"{desk.api.url}/desk#key={KEY}")
        await expect(desk.card("Read now")).to_contain_text(TITLES[0])
        yield desk
    await desk.running.aclose()
    assert errors == []


@on_both
async def test_a_takedown_is_a_paste_and_a_tap_and_can_be_undone(desk):
    await desk.page.get_by_role("searchbox").fill(f"{SITE}/a1/?utm_source=chat#comments")
    await expect(desk.page.locator("main .headline")).to_have_text([TITLES[1]])
    await desk.page.get_by_role("button", name=f"Block: {TITLES[1]}").dblclick()
    await expect(desk.page.locator("main .badge").first).to_have_text("Blocked")
    assert await desk.rules("kind", "article", "author", "end") == [["block", "a1", "night desk", None]]
    assert "a1" not in await desk.api.ask()

    await desk.press("Undo")
    await becomes(desk.rules, [])
    await desk.press("Rules", "link")
    await expect(desk.card("Who did what").locator("li")).to_contain_text(["night desk lifted", "night desk blocked"])
    await desk.press(f"Put back: {TITLES[1]}")
    await becomes(lambda: desk.rules("article"), [["a1"]])


@on_both
async def test_a_pin_takes_its_slot_until_a_time_in_the_editors_zone(desk):
    end = datetime.now(ZoneInfo("Asia/Tokyo")).replace(hour=18, minute=0, second=0, microsecond=0) + timedelta(days=2)
    await desk.page.get_by_role("searchbox").fill("trams")
    await desk.press(TITLES[3], "link")
    await expect(desk.card("Where it is shown")).to_contain_text("slot 3")
    await desk.press("Pin…")
    await desk.page.get_by_label("Slot").fill("2")
    await desk.page.get_by_label("Ends").select_option("At a time…")
    await desk.page.get_by_label("Asia/Tokyo").fill("2020-01-01T18:00")
    await desk.press("Pin")
    await expect(desk.page.locator("dialog [role=alert]")).to_contain_text("Nothing was changed")
    await desk.page.get_by_label("Asia/Tokyo").fill(f"{end:%Y-%m-%dT%H:%M}")
    await desk.press("Pin")
    await expect(desk.card("Rules on it")).to_contain_text(re.compile("Slot 2.*18:00"))
    await expect(desk.card("Where it is shown")).to_contain_text("slot 2")
    assert [datetime.fromisoformat(time) for (time,) in await desk.rules("end")] == [end]

    await desk.press("Boxes", "link")
    await expect(desk.card("under").locator(".headline")).to_have_text([TITLES[1], TITLES[3], TITLES[2]])
    assert await desk.api.ask(article="a0", strategy="popular", limit=3) == ["a1", "a3", "a2"]


@on_both
async def test_boosts_and_burials_on_an_article_and_a_section(desk):
    await desk.open("article?id=a2")
    await desk.press("Boost…")
    await desk.page.get_by_label("Where", exact=False).select_option("under")
    await desk.press("Boost")
    await desk.press("Rules", "link")
    await desk.press("New rule on a section or tag…")
    await desk.page.get_by_label("Bury").check()
    await desk.page.get_by_label("Its name").fill("sport")
    await desk.press("Bury")
    await expect(desk.page.get_by_role("status")).to_contain_text("no article has the section")
    expected = [["boost", "a2", None, 2, "under"], ["bury", None, "sport", 5, None]]
    assert await desk.rules("kind", "article", "category", "factor", "widget") == expected
    await desk.press(f"Lift: {TITLES[2]}")
    await becomes(lambda: desk.rules("kind"), [["bury"]])


@on_both
async def test_every_page_passes_axe_fits_the_screen_and_keeps_titles_as_text(desk):
    for widget, number in product(("side", "foot"), range(40)):
        reply = await desk.api.get("/v1/recommend", widget=widget, reader=f"s{number}")
        sent = {"reader": f"s{number}", "request_id": reply["request_id"], "widget": widget}
        ids = [offer["id"] for offer in reply["articles"]]
        clicks = [sent | {"type": "click", "article": ids[0]}] * (number % 2)
        await desk.api.send(sent | {"type": "shown", "articles": ids}, *clicks)
    rule = {"kind": "pin", "article": "a4", "note": MARKUP}
    await desk.api.call("POST", "/v1/rules?publisher=news", json=rule)

    async def check(text):
        await expect(desk.page.locator("body")).to_contain_text(text)
        assert (await Axe().run(desk.page)).response["violations"] == []
        width = desk.page.viewport_size["width"]
        assert await desk.page.evaluate("document.documentElement.scrollWidth") == width
        assert await desk.page.locator("main img, main script").count() == 0

    for place, title in [("?period=week", "Now"), ("search?q=W", "Found"), ("boxes", "Boxes"), ("rules", "Rules")]:
        await desk.open(place)
        await expect(desk.page.locator("h1")).to_have_text(title)
        await check(MARKUP)
    await desk.open("experiments")
    await check(re.compile("Not decided.*blend against popular.*Click rate.*%"))
    await expect(desk.card("auto")).to_contain_text("not a fair test")
    await desk.open("article?id=a4")
    await desk.press("Block now")
    await check("Undo")
    await desk.press("Bury…")
    await check("Strength")
    await desk.press("Cancel")
    await desk.press("Sign out")
    await check("Your key")


async def test_the_keyboard_alone_does_a_takedown_and_an_update_keeps_the_focus(desk):
    keys = desk.page.keyboard
    await keys.type("/comet")
    await expect(desk.page.locator("main .headline")).to_have_text([TITLES[2]])
    for key in ("Tab",) * 7:
        await keys.press(key)
    await desk.api.send({"article": "a2"})
    await expect(desk.page.locator("main")).to_contain_text("11 views")
    await keys.press("Enter")
    await expect(desk.page.get_by_role("status")).to_contain_text("Blocked “Comet tonight”")
    assert await desk.rules("article") == [["a2"]]
    await keys.press("Control+z")
    await becomes(desk.rules, [])


async def test_it_says_when_the_server_is_away_and_goes_on_when_it_is_back(desk, tmp_path):
    await desk.running.aclose()
    await desk.press(f"Block: {TITLES[0]}")
    await expect(desk.page.get_by_role("status")).to_contain_text("may not have been made")
    await expect(desk.page.get_by_role("alert")).to_contain_text("not answering. These figures are from")
    await desk.start(tmp_path, URL(desk.api.url).port)
    await expect(desk.page.get_by_role("alert")).to_have_count(0)


async def test_a_second_tap_does_not_hit_the_row_that_moved_under_it(desk):
    for article in ("a1", "a2"):
        await desk.api.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": article})
    await desk.open("rules")
    spot = await desk.page.get_by_role("button", name=f"Lift: {TITLES[2]}").bounding_box()
    # Time stands still for the page's animations, so the second tap is always in time.
    await (await desk.context.new_cdp_session(desk.page)).send("Animation.setPlaybackRate", {"playbackRate": 0})
    await desk.page.mouse.click(x := spot["x"] + spot["width"] / 2, y := spot["y"] + spot["height"] / 2)
    await expect(desk.card("Standing").locator("li")).to_have_count(1)
    assert await desk.page.evaluate("([x, y]) => document.elementFromPoint(x, y).tagName", [x, y]) == "LI"
    await expect(desk.page.get_by_role("button", name="Undo")).to_have_css("pointer-events", "none")


async def test_a_slow_server_loses_no_change_and_old_rows_take_no_tap_during_a_search(desk):
    answers = asyncio.Event()

    async def hold(route):
        await answers.wait()
        await route.continue_()

    await desk.page.route(re.compile(r"/v1/(rules|articles)\?"), hold)
    for title in (TITLES[0], TITLES[0], TITLES[1]):
        await desk.press(f"Block: {title}")
    await expect(desk.page.get_by_role("status")).to_contain_text("Saving…")
    await desk.page.get_by_role("searchbox").fill("comet")
    await expect(desk.page.locator("main button").first).to_have_css("pointer-events", "none")
    answers.set()
    await desk.press(f"Block: {TITLES[2]}")
    await expect(desk.page.get_by_role("status")).to_contain_text(TITLES[2])
    assert sorted(await desk.rules("article")) == [["a0"], ["a1"], ["a2"]]


async def test_an_editor_is_told_what_a_colleague_has_done(desk):
    async def colleague(**rule):
        return (await desk.api.call("POST", "/v1/rules?publisher=news", json=rule))[1]["id"]

    notice = desk.page.get_by_role("status")
    await desk.press(f"Block: {TITLES[0]}")
    await colleague(kind="block", article="a0", end="2099-01-01T09:00:00Z")
    await desk.press("Undo")
    await expect(notice).to_contain_text("Another rule still blocks it")
    await desk.open("article?id=a0")
    await expect(desk.card("Where it is shown")).to_contain_text("until 18:00")
    await desk.press("Block for good")
    await expect(notice).to_contain_text("with no end")
    await desk.api.call("DELETE", f"/v1/rules/{(await desk.rules('id'))[-1][0]}?publisher=news")
    await desk.press("Undo")
    await expect(notice).to_contain_text("already been lifted")


async def test_any_id_has_a_page_and_so_has_an_address_that_is_blocked_in_advance(desk):
    await desk.api.send({"type": "article", "article": "..", "title": "Dots", "category": SECTION})
    await desk.open("article?id=..")
    await expect(desk.page.locator(".about")).to_contain_text(f"\u2068{SECTION}\u2069")
    await desk.press("Block for a time…")
    await expect(desk.page.get_by_label("Ends")).to_have_value("24h")
    await desk.page.go_back()
    await expect(desk.page.locator("dialog")).to_be_hidden()

    await desk.page.get_by_role("searchbox").fill(f"{SITE}/soon")
    await desk.press("Block this address in advance")
    await expect(desk.card("Rules")).to_contain_text("Blocked")
    await expect(desk.page.get_by_role("button", name="in advance")).to_have_count(0)
    await desk.press(f"{SITE}/soon", "link")
    await desk.press(f"Lift: {SITE}/soon", within=desk.card("Rules on it"))
    await becomes(desk.rules, [])


async def test_a_change_with_a_key_that_was_removed_is_said_not_to_be_made(desk):
    await desk.page.evaluate("import('./desk/api.js').then(({ session }) => { session.key = 'removed' })")
    await desk.page.get_by_role("button", name=f"Block: {TITLES[0]}").first.dispatch_event("click")
    await expect(desk.page.get_by_label("Your key")).to_be_visible()
    await expect(desk.page.get_by_role("status")).to_contain_text("Nothing was changed. Your key is no longer known")


async def test_signing_in_and_out(desk):
    assert KEY not in desk.page.url
    await desk.page.goto(f"{desk.api.url}/desk/")
    await expect(desk.page.locator("#editor")).to_have_text("night desk")
    await desk.press("Sign out")
    assert await desk.page.evaluate("localStorage.length") == 0
    for key, text in [("wröng", "is not known"), (READ_KEY, "is for a program"), (desk.api.token, TITLES[0])]:
        await desk.page.get_by_label("Your key").fill(key)
        await desk.page.keyboard.press("Enter")
        await expect(desk.page.locator("main")).to_contain_text(text)
    assert await desk.page.evaluate("localStorage.length") == 0


async def test_another_site_can_neither_frame_the_desk_nor_act_with_its_key(desk):
    async def page(request):
        return web.Response(text=f'<iframe src="{desk.api.url}/desk"></iframe>', content_type="text/html")

    site = web.Application()
    site.router.add_get("/", page)
    async with TestServer(site, host="127.0.0.1") as other:
        tab = await desk.context.new_page()
        await tab.goto(str(other.make_url("/")))
        post = "(url) => fetch(url, {method: 'POST', mode: 'no-cors', credentials: 'include', body: %r}).then(() => 0)"
        await tab.evaluate(post % '{"kind": "block", "article": "a0"}', f"{desk.api.url}/v1/rules?publisher=news")
        assert await tab.frames[1].locator("#search").count() == 0
    assert (await desk.rules(), await desk.context.cookies()) == ([], [])
