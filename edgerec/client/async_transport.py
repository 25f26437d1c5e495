"""Exchanges over aiohttp, with a pool of connections for each event loop that uses it."""

import asyncio
from collections.abc import AsyncGenerator, Callable

import aiohttp
from yarl import URL

from edgerec.client.steps import CONNECT_SECONDS, IDLE_SECONDS, Exchange, Response
from edgerec.client.wire import Server

_Holder = AsyncGenerator[aiohttp.ClientSession, None]


class AsyncTransport:
    def __init__(self, server: Server) -> None:
        self._base, self._headers = str(URL(server.origin)) + server.prefix, server.headers
        self._sessions: dict[asyncio.AbstractEventLoop, tuple[aiohttp.ClientSession, _Holder]] = {}

    async def exchange(self, step: Exchange) -> Response | None:
        loop = asyncio.get_running_loop()
        if loop not in self._sessions:
            holder = self._hold(loop)
            self._sessions[loop] = await anext(holder), holder
        try:
            async with self._sessions[loop][0].request(
                step.method,
                URL(self._base + step.target, encoded=True),
                data=step.body,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=step.timeout, sock_connect=CONNECT_SECONDS),
            ) as response:
                return Response(response.status, response.headers.get("Retry-After", ""), await response.read())
        except (aiohttp.ClientError, OSError):
            return None

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def in_thread(self, wait: Callable[[float], bool], timeout: float) -> bool:
        return await asyncio.to_thread(wait, timeout)

    async def close(self) -> None:
        if held := self._sessions.get(asyncio.get_running_loop()):
            await held[1].aclose()

    async def _hold(self, loop: asyncio.AbstractEventLoop) -> _Holder:
        """A loop closes its generators as it ends, and so this session. Django runs a loop a request under WSGI."""
        connector = aiohttp.TCPConnector(keepalive_timeout=IDLE_SECONDS)
        async with aiohttp.ClientSession(
            connector=connector, headers=self._headers, cookie_jar=aiohttp.DummyCookieJar()
        ) as session:
            try:
                yield session
            finally:
                del self._sessions[loop]
