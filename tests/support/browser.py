"""Chromium as a reader has it, and a small news site for it to visit."""

import asyncio
import json
import re
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web
from aiohttp.test_utils import TestServer
from playwright.async_api import async_playwright

from support.needs import need
from support.servers import serving, until

# Headless Chromium's own agent is on crawler lists.
USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
ARTICLES = 12
ROOT = Path(__file__).parents[2]


@asynccontextmanager
async def chromium():
    path = shutil.which("chromium")
    need(path, "chromium")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=path, ignore_default_args=["--disable-back-forward-cache"]
        )
        yield browser
        await browser.close()


class Visit:
    """One reader on a site whose articles `a0` to `a11` are at `/a0` to `/a11`.

    Every page is `body`, in which `{widget}` is the script's address and `{name}` the page's name. The browser
    reaches edgerec through a relay that keeps what was sent: Playwright misses requests from a page that is closing.
    """

    def __init__(self):
        self.body, self.headers, self.files = self.tag(), {}, {}
        self.sent, self.errors, self.warnings = [], [], []
        self.requested, self.is_away, self.in_flight = {}, False, 0

    @staticmethod
    def tag(attributes=""):
        return f'<script src="{{widget}}" {attributes} data-publisher="news" data-limit="3" async></script>'

    async def serve_page(self, request):
        name = request.match_info["name"]
        self.requested[name] = request.query_string
        if name in self.files:
            content_type, body = self.files[name]
            return web.Response(body=body, content_type=content_type)
        html = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{name}</title><body>{self.body}'
        html = html.replace("{widget}", self.widget).replace("{name}", name)
        return web.Response(text=html, content_type="text/html", headers=self.headers)

    async def relay(self, request):
        if self.is_away:
            raise web.HTTPBadGateway
        body = await request.read()
        url = self.api.url + request.path_qs
        self.in_flight += 1
        try:
            async with self.api.session.request(request.method, url, data=body, headers=request.headers) as response:
                reply = await response.read()
        finally:
            self.in_flight -= 1
        if request.method == "POST":
            self.sent.append((request.path, json.loads(body), json.loads(reply)))
        headers = {name: value for name, value in response.headers.items() if not name.startswith("Content-Enc")}
        headers.pop("Content-Length", None)
        return web.Response(body=reply, status=response.status, headers=headers)

    async def new_page(self):
        page = await self.context.new_page()
        page.on("pageerror", lambda error: self.errors.append(error))
        page.on("console", lambda message: message.type == "warning" and self.warnings.append(message.text))
        return page

    async def open(self, name="a0", links=3):
        await self.page.goto(f"{self.origin}/{name}")
        return await self.drawn(links)

    async def drawn(self, count=3):
        """The names of the linked articles, once there are this many."""
        async with asyncio.timeout(15):
            while len(names := await self.page.evaluate(_LINKS)) != count:
                await asyncio.sleep(0.02)
        return names

    @property
    def asked(self):
        return [body for path, body, _ in self.sent if path == "/page/boxes"]

    @property
    def views(self):
        return [body["article"].removeprefix(f"{self.origin}/") for body in self.asked if _is_view(body)]

    def events(self, type):
        bodies = [body for path, body, _ in self.sent if path == "/page/events"]
        events = [event for body in bodies for event in (body if isinstance(body, list) else [body])]
        return [event for event in events if event["type"] == type]

    @property
    def news(self):
        return self.api.service.engine.publisher("news")

    async def counted(self, **counts):
        await until(lambda: all(self.news.totals.counts[name] >= count for name, count in counts.items()))
        await until(lambda: not self.in_flight)
        assert {name: self.news.totals.counts[name] for name in counts} == counts

    async def stop_clock(self):
        """From the next page on, time passes only by `wait`."""
        await self.context.clock.install(time=0)
        await self.context.clock.pause_at(3600)

    async def wait(self, seconds):
        """Moves a stopped clock on, and lets the requests that this causes end."""
        await self.context.clock.run_for(round(seconds * 1000))
        await self.page.evaluate("Promise.allSettled(requests)")


def _is_view(body):
    return body["view"] and "article" in body


_LINKS = "[...document.querySelectorAll('.edgerec-link')].map((link) => link.pathname.slice(1))"
_KEEP_REQUESTS = """{
    window.requests = [];
    const send = fetch;
    window.fetch = (...request) => {
        const response = send(...request);
        requests.push(response.then((response) => response.clone().text(), () => {}));
        return response;
    };
}"""


@asynccontextmanager
async def visiting(browser, folder, server=None, **context):
    visit, site, relay = Visit(), web.Application(), web.Application()
    site.router.add_get("/{name:.*}", visit.serve_page)
    relay.router.add_route("*", "/{path:.*}", visit.relay)
    async with TestServer(site, host="127.0.0.1") as site, TestServer(relay, host="127.0.0.1") as relay:
        visit.origin, visit.recs = f"http://127.0.0.1:{site.port}", f"http://127.0.0.1:{relay.port}"
        visit.widget = f"{visit.recs}/widget.js"
        publishers = {"news": {"origins": [visit.origin], "read_pages": False}, "sister": {"origins": [visit.origin]}}
        async with serving(folder, server, publishers=publishers) as visit.api:
            await visit.api.send(
                *(
                    {"type": "article", "article": f"a{n}", "title": f"Story {n}", "url": f"{visit.origin}/a{n}"}
                    for n in range(ARTICLES)
                )
            )
            async with await browser.new_context(user_agent=USER_AGENT, **context) as visit.context:
                visit.context.set_default_timeout(15_000)
                await visit.context.add_init_script(_KEEP_REQUESTS)
                visit.page = await visit.new_page()
                yield visit
    assert visit.errors == []


def snippet(page, text):
    """The code block in a page of the manual that holds this text."""
    manual = (ROOT / "docs" / page).read_text()
    return next(block for block in re.findall(r"```\w*\n(.*?)```", manual, re.S) if text in block)
