"""A news site on loopback whose pages can change, move, vanish and break."""

import json
from contextlib import asynccontextmanager
from itertools import count

from aiohttp import web
from aiohttp.test_utils import TestServer

from edgerec.domain.clock import wall_time
from edgerec.domain.times import HOUR, iso


def article_page(title, canonical=None, published=None, **more):
    data = {"@type": "NewsArticle", "headline": title, "datePublished": published, **more}
    link = f'<link rel="canonical" href="{canonical}">' if canonical else ""
    return f'<html lang="en"><head>{link}<script type="application/ld+json">{json.dumps(data)}</script></head></html>'


class NewsSite:
    def __init__(self):
        # By path and query, or by path alone: HTML, or a status with its headers and perhaps a body.
        self.pages = {"/": "<html><title>Front</title></html>"}
        # What every page answers instead, while it is set.
        self.outage = None
        self.requests = []
        self._clients = count(1)

    def publish(self, path, title=None, age=HOUR, **more):
        title = title or f"Story {path.strip('/')}"
        self.pages[path] = article_page(title, self.origin + path, iso(wall_time() - age), **more)

    def feed(self, path, *links, title="Story"):
        items = "".join(f"<item><title>{title} {each}</title><link>{self.origin}{each}</link></item>" for each in links)
        rss = f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
        self.pages[path] = 200, {"Content-Type": "application/rss+xml"}, rss.encode()
        return f'<link rel="alternate" type="application/rss+xml" href="{path}">'

    def redirect(self, path, target, status=301):
        self.pages[path] = status, {"Location": target}

    async def serve(self, request):
        self.requests.append(request.raw_path)
        answer = self.pages.get(request.raw_path) or self.pages.get(request.path, (404, {}))
        if self.outage and request.path != "/notice":
            answer = self.outage
        if isinstance(answer, str):
            return web.Response(text=answer, content_type="text/html")
        return web.Response(status=answer[0], headers=answer[1], body=b"".join(answer[2:]) or None)

    def config(self, **settings):
        return {"news": {"origins": [self.origin], "recheck_every": "0.2s", "page_rate": 500, **settings}}

    async def post(self, api, route, body):
        headers = {"Origin": self.origin, "X-Forwarded-For": f"2001:db8:{next(self._clients) % 2**16:x}::1"}
        status, reply = await api.call("POST", f"/page/{route}?publisher=news", headers, json=body)
        assert status == 200, reply
        return reply

    async def view(self, api, path, times=1, **fields):
        """As the widget reports it, each time from another address."""
        for _ in range(times):
            reply = await self.post(api, "events", {"type": "view", "article": self.origin + path, **fields})
        return reply

    async def box(self, api, path=None, **fields):
        asked = {"article": path and self.origin + path, "strategy": "popular", **fields}
        return [
            each["url"].removeprefix(self.origin) for each in (await self.post(api, "recommend", asked))["articles"]
        ]


@asynccontextmanager
async def news_site():
    site, app = NewsSite(), web.Application()
    app.router.add_get("/{path:.*}", site.serve)
    async with TestServer(app, host="127.0.0.1") as server:
        site.origin = f"http://127.0.0.1:{server.port}"
        yield site
