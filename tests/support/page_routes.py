"""Pages that talk to the routes with no token, each from a network address of its own choosing."""

import secrets
from contextlib import asynccontextmanager
from itertools import count

from support.servers import serving

ORIGIN = "http://127.0.0.1:9"
ARTICLES = [f"a{number:02}" for number in range(30)]


def new_reader():
    return secrets.token_hex(16)


class Browsers:
    def __init__(self, api):
        self.api, self._addresses = api, count(1)

    def new_address(self):
        return f"2001:db8:{next(self._addresses):x}::1"

    async def post(self, route, body, address=None, **headers):
        headers = {"Origin": ORIGIN, "X-Forwarded-For": address or self.new_address(), **headers}
        status, reply = await self.api.call("POST", f"/page/{route}?publisher=news", headers, json=body)
        assert status == 200, reply
        assert not reply.get("rejected"), reply
        return reply

    async def send(self, kind, address=None, **fields):
        await self.post("events", {"type": kind, **fields}, address)

    async def box(self, address=None, **fields):
        return await self.post("recommend", fields, address)

    async def ids(self, **fields):
        return [each["id"] for each in (await self.box(**fields))["articles"]]


@asynccontextmanager
async def browsing(folder, settings=None, **tables):
    publishers = {"news": {"origins": [ORIGIN], "read_pages": False, **(settings or {})}}
    async with serving(folder, publishers=publishers, **tables) as api:
        await api.send(*({"type": "article", "article": id, "title": id, "url": f"{ORIGIN}/{id}"} for id in ARTICLES))
        yield Browsers(api)
