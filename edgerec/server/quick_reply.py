"""The usual reply, with its head written in one step. aiohttp's own takes a tenth of a lookup's time."""

from email.utils import formatdate
from functools import lru_cache
from time import time

from aiohttp import HttpVersion11, web
from aiohttp.abc import AbstractStreamWriter
from aiohttp.http import SERVER_SOFTWARE

Headers = tuple[tuple[str, str], ...]


def json_reply(request: web.BaseRequest, body: bytes, headers: Headers = ()) -> web.StreamResponse:
    """Status 200. The headers are ours, and not a client's text."""
    if request.version == HttpVersion11 and request.keep_alive and request.method != "HEAD":
        return Written(json_message(body, headers))
    return web.Response(body=body, content_type="application/json", headers=headers)


def json_message(body: bytes, headers: Headers = ()) -> bytes:
    """Head and all, for HTTP/1.1 on a connection that stays open."""
    return b"%b%d\r\n\r\n%b" % (_head(int(time()), headers), len(body), body)


class Written(web.StreamResponse):
    """A reply that is bytes already, head and all. It has only what aiohttp's low-level server calls."""

    keep_alive = True

    def __init__(self, message: bytes) -> None:
        self._message = message

    async def prepare(self, request: web.BaseRequest) -> AbstractStreamWriter:
        self._writer = request.writer
        return self._writer

    async def write_eof(self, data: bytes = b"") -> None:
        await self._writer.write_eof(self._message)


class LastWritten(Written):
    keep_alive = False


@lru_cache(maxsize=256)
def _head(second: int, headers: Headers) -> bytes:
    usual = ("Content-Type", "application/json"), ("Date", formatdate(second, usegmt=True)), ("Server", SERVER_SOFTWARE)
    lines = "".join(f"{name}: {value}\r\n" for name, value in (*usual, *headers))
    return f"HTTP/1.1 200 OK\r\n{lines}Content-Length: ".encode()
