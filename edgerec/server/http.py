"""Reading requests and writing replies."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from aiohttp import web
from aiohttp.http import HttpProcessingError
from msgspec import Struct
from msgspec.json import Encoder

from edgerec.domain.errors import BadInput
from edgerec.reports.calls import Call
from edgerec.server.service import Service

C = TypeVar("C", bound=Call[Any])
# With "either" key of a publisher, the handler says which it needs.
Access = Literal["open", "browser", "read", "write", "either", "token", "orp"]
encode = Encoder().encode


@dataclass(frozen=True)
class Gathered(Generic[C]):
    """A handler that never waits. Its calls are parsed, answered and encoded back to back; see gathering.py."""

    answer: Callable[[Service, C], Struct]


@dataclass(frozen=True)
class Route(Generic[C]):
    call: type[C]
    # Returns the call's reply, or a whole response for another status or format.
    handler: Callable[[Service, web.BaseRequest, C], Awaitable[Struct | web.StreamResponse]] | Gathered[C]
    access: Access = "token"
    # The body's type by media type, for the OpenAPI description.
    body: Mapping[str, object] | None = None
    # Its refusals count in the health of the input.
    takes_events: bool = False


def reply(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> web.Response:
    return web.Response(body=encode(body), status=status, headers=headers, content_type="application/json")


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
