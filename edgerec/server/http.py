"""Reading requests and writing replies."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

import orjson
from aiohttp import web
from aiohttp.http import HttpProcessingError

from edgerec.domain.errors import BadInput
from edgerec.formats import values
from edgerec.server.service import Service

Handler = Callable[[Service, web.BaseRequest], Awaitable[web.StreamResponse]]
Access = Literal["open", "browser", "read", "write", "token", "orp"]
CORS = web.RequestKey("cors", dict[str, str])


@dataclass(frozen=True)
class Route:
    """The handler's docstring is the route's summary in the OpenAPI description."""

    method: str
    path: str
    handler: Handler
    # Names between spaces: the query's parameters, with ? after an optional one, and the reply's fields.
    query: str = ""
    reply: str = ""
    # The body's schema, by media type.
    body: Mapping[str, object] | None = None
    access: Access = "token"


def reply(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> web.Response:
    return web.Response(body=orjson.dumps(body), status=status, headers=headers, content_type="application/json")


async def read_body(service: Service, request: web.BaseRequest, most_bytes: int | None = None) -> bytes:
    """The size is bounded after decompression too."""
    most, timeout = most_bytes or service.config.limits.body_bytes, service.config.server.client_timeout
    content, size, chunks = request.content, 0, []
    try:
        if (request.content_length or 0) <= most:
            if not content.is_eof() and request.headers.get("Expect", "").lower() == "100-continue":
                await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            # A small body has come with its headers, and needs no timer.
            async with nullcontext() if content.is_eof() else asyncio.timeout(timeout / 1000):
                while size <= most and (chunk := await content.readany()):
                    chunks.append(chunk)
                    size += len(chunk)
            if size <= most:
                return b"".join(chunks)
    except TimeoutError:
        raise BadInput("too slow", f"the body did not arrive within {timeout} (server.client_timeout)", 408) from None
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError) as error:
        # The stream keeps the error, whose traceback would keep the body in a cycle; see garbage.py.
        error.__traceback__ = None
        raise BadInput("bad body", "the body is cut off, or does not match its Content-Encoding") from None
    setting = "" if most_bytes else " (limits.body_bytes)"
    raise BadInput("over a limit", f"the body is over the limit of {most} bytes{setting}", 413)


def path_id(request: web.BaseRequest) -> str:
    """The path's last part, which is where every route has its parameter."""
    return unquote(request.rel_url.raw_path.rpartition("/")[2])


def publisher_of(service: Service, request: web.BaseRequest) -> str:
    publisher = values.identifier("publisher", request.query.get("publisher", ""), service.config.limits)
    if publisher is None:
        raise values.missing_field("publisher")
    return publisher
