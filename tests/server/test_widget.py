"""The widget on the example site, in real Chromium."""

import asyncio
import shutil
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import async_playwright
from support.needs import need
from support.servers import serving, until

ROOT = Path(__file__).parents[2]


class Visit:
    """A browser, the example site and a server that polls its feed."""

    def __init__(self):
        self.tag, self.filler, self.errors = "", "", []

    async def serve_file(self, request):
        path = ROOT / "examples/site" / request.match_info["name"]
        if not path.is_file():
            raise web.HTTPNotFound
        text = path.read_text()
        if path.suffix == ".html":
            text = text.replace(
                '<script src="http://127.0.0.1:8080', f'{self.filler}<script {self.tag} src="{self.api.url}'
            )
        return web.Response(
            text=text, content_type={".html": "text/html", ".css": "text/css"}.get(path.suffix, "text/xml")
        )

    async def open(self, name="harbour"):
        await self.page.goto(f"{self.origin}/{name}.html")
        await self.page.wait_for_selector(".edgerec-link")

    @property
    def news(self):
        return self.api.service.engine.publisher("example")

    async def counted(self, **counts):
        await until(lambda: all(self.news.totals.counts[name] == count for name, count in counts.items()))


@pytest.fixture
async def visit(tmp_path):
    chromium = shutil.which("chromium")
    need(chromium, "chromium")
    visit, app = Visit(), web.Application()
    app.router.add_get("/{name}", visit.serve_file)
    async with TestServer(app, host="127.0.0.1") as site, async_playwright() as playwright:
        visit.origin = f"http://127.0.0.1:{site.port}"
        feeds = [{"publisher": "example", "url": f"{visit.origin}/feed.xml"}]
        async with serving(tmp_path, publishers={"example": {"origins": [visit.origin]}}, feeds=feeds) as visit.api:
            await visit.counted(article_updates=4)
            browser = await playwright.chromium.launch(executable_path=chromium)
            visit.page = await (await browser.new_context()).new_page()
            visit.page.on("pageerror", visit.errors.append)
            yield visit
            await browser.close()
    assert visit.errors == []


def test_it_is_under_5_kb():
    assert (ROOT / "edgerec/server/widget.js").stat().st_size < 5000


async def test_from_a_page_view_to_ctr_with_no_reader_id(visit):
    await visit.open()
    assert await visit.page.get_by_role("navigation", name="Read next").get_by_role("link").count() == 3
    await visit.page.get_by_text("Rovers win").click()
    await visit.page.wait_for_url("**/cup.html")
    await visit.counted(views=2, shown=2, clicks=1, requests=2)
    await visit.page.get_by_text("rare comet").click(button="middle")
    await visit.counted(views=3, clicks=2, requests=3)
    contest = await visit.api.get("/v1/contest", publisher="example")
    assert (contest["strategies"][0]["strategy"], contest["ctr"]) == ("blend", pytest.approx(2 / 3))
    assert [
        each["id"] for each in (await visit.api.get("/v1/articles/harbour", publisher="example"))["read_after"]
    ] == ["cup"]
    assert (await visit.page.evaluate("localStorage.length"), len(visit.news.readers.numbers)) == (0, 0)


async def test_shown_waits_until_the_list_is_in_view(visit):
    visit.filler = '<div style="height: 3000px"></div>'
    await visit.open()
    await asyncio.sleep(0.3)
    await visit.counted(views=1, shown=0)
    await visit.page.locator(".edgerec").scroll_into_view_if_needed()
    await visit.counted(shown=1)


async def test_consent_keeps_an_id_until_it_is_withdrawn_and_privacy_control_forbids_it(visit):
    visit.tag = 'data-consent="true"'
    await visit.open()
    await visit.counted(views=1)
    await visit.open("cup")
    assert await visit.page.locator(".edgerec-link").count() == 2
    await visit.page.evaluate("edgerec.consent(false)")
    assert await visit.page.evaluate("localStorage.length") == 0
    await visit.page.add_init_script("Object.defineProperty(navigator, 'globalPrivacyControl', {value: true})")
    await visit.open("comet")
    await visit.counted(views=3)
    assert (await visit.page.evaluate("localStorage.length"), len(visit.news.readers.numbers)) == (0, 1)


async def test_titles_stay_text_and_only_web_links_are_drawn(visit):
    title, about = "<img src=x onerror=alert(1)>", {"type": "article", "publisher": "example"}
    await visit.api.send(
        about | {"article": "cup", "title": title}, about | {"article": "comet", "url": "javascript:1"}
    )
    await visit.open()
    assert sorted(await visit.page.locator(".edgerec-link").all_inner_texts()) == [
        title,
        "Council backs the tram extension",
    ]


async def test_with_the_server_away_the_page_is_unharmed(visit):
    await visit.page.route("**/page/*", lambda route: route.abort())
    await visit.page.goto(f"{visit.origin}/harbour.html", wait_until="networkidle")
    assert (await visit.page.locator("h1").count(), await visit.page.locator(".edgerec").count()) == (1, 0)
