"""The usual reply, with its head written in one step. aiohttp's own takes a tenth of a lookup's time."""

from email.utils import formatdate
from functools import lru_cache
from time import time

from aiohttp import HttpVersion11, web
from aiohttp.abc import AbstractStreamWriter
from aiohttp.http import SERVER_SOFTWARE


def json_reply(request: web.BaseRequest, body: bytes) -> web.StreamResponse:
    """Status 200, with no headers of its own."""
    if request.version == HttpVersion11 and request.keep_alive and request.method != "HEAD":
        return Written(json_message(body))
    return web.Response(body=body, content_type="application/json")


def json_message(body: bytes) -> bytes:
    """Head and all, for HTTP/1.1 on a connection that stays open."""
    return b"%b%d\r\n\r\n%b" % (_head(int(time())), len(body), body)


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


@lru_cache(maxsize=1)
def _head(second: int) -> bytes:
    headers = f"Content-Type: application/json\r\nDate: {formatdate(second, usegmt=True)}\r\nServer: {SERVER_SOFTWARE}"
    return f"HTTP/1.1 200 OK\r\n{headers}\r\nContent-Length: ".encode()
