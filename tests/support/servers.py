"""Real servers on loopback: in the test's event loop, or as the `edgerec` command."""

import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import asynccontextmanager, contextmanager, suppress

import aiohttp
from msgspec.structs import replace

from edgerec.formats.config import parse_config
from edgerec.server.run import running

EDGEREC = [sys.executable, "-m", "edgerec"]
# An HTTP library's own name is on the list of crawlers.
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


class Api:
    def __init__(self, server, session):
        self.service, self.url, self.session = server.service, server.url, session
        self.token, self._reload = server.service.tokens.api, server.reload
        self.auth = {"Authorization": f"Bearer {self.token}"}

    async def call(self, method, path, headers=None, **options):
        headers = self.auth if headers is None else headers
        async with self.session.request(method, self.url + path, headers=headers, **options) as response:
            self.headers, self.text = response.headers, await response.text(errors="replace")
            is_json = response.content_type == "application/json" and self.text
            return response.status, json.loads(self.text) if is_json else self.text

    async def reload(self, **tables):
        """With these tables in place of all but [server] and [log]."""
        own = {name: getattr(self.service.config, name) for name in ("server", "log")}
        await self._reload(lambda: replace(parse_config(tables), **own))

    async def get(self, path, **query):
        status, reply = await self.call("GET", path, params={"publisher": "news", **query})
        assert status == 200, reply
        return reply

    async def post(self, *events):
        events = [{"type": "view", "publisher": "news", **event} for event in events]
        return await self.call("POST", "/v1/events", json=events)

    async def send(self, *events):
        assert await self.post(*events) == (200, {"accepted": len(events), "rejected": []})

    async def ask(self, **query):
        return [article["id"] for article in (await self.get("/v1/recommend", **query))["articles"]]

    async def orp(self, kind, message, field="body"):
        form = {"type": kind, field: json.dumps(message)}
        return await self.call("POST", f"/orp/{self.service.tokens.orp}", headers={}, data=form)


@asynccontextmanager
async def serving(folder, server=None, **tables):
    config = parse_config({"server": {"port": 0, "data_dir": str(folder), **(server or {})}, **tables})
    async with running(config) as started, aiohttp.ClientSession(headers={"User-Agent": BROWSER}) as session:
        yield Api(started, session)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def edgerec(*arguments, cwd=None, **options):
    command = [*EDGEREC, *map(str, arguments)]
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, timeout=120, **options)


class Process:
    def __init__(self, process, folder):
        self.process = process
        self.greeting = [process.stdout.readline() for _ in range(3)]
        assert self.greeting[0], process.stderr.read()
        self.url = re.search(r"http://\S+", self.greeting[0])[0]
        self.token = os.environ.get("EDGEREC_TOKEN") or (folder / "token").read_text().strip()

    def call(self, path, body=None, method=None):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(self.url + path, data, headers, method=method)
        try:
            response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return json.load(response)


@contextmanager
def server_process(folder, *arguments, **options):
    command = [*EDGEREC, "serve", "--port", "0", "--data-dir", str(folder), *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield Process(process, folder)
        finally:
            process.kill()


async def becomes(ask, expected):
    """Asks until the answer is as expected."""
    with suppress(TimeoutError):
        async with asyncio.timeout(20):
            while await ask() != expected:
                await asyncio.sleep(0.05)
    assert await ask() == expected


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)
