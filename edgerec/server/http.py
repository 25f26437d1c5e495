"""Reading requests and writing replies."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

import orjson
from aiohttp import web
from aiohttp.http import HttpProcessingError

from edgerec.errors import BadInput
from edgerec.formats import values
from edgerec.server.service import Service

Handler = Callable[[Service, web.Request], Awaitable[web.StreamResponse]]
Access = Literal["open", "token", "orp"]
Choice = TypeVar("Choice", bound=str)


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


class Refusal(BadInput):
    """Bad input that has a status of its own."""

    def __init__(self, status: int, kind: str, reason: str) -> None:
        super().__init__(kind, reason)
        self.status = status


def reply(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> web.Response:
    return web.Response(body=orjson.dumps(body), status=status, headers=headers, content_type="application/json")


async def read_body(service: Service, request: web.Request) -> bytes:
    limits, timeout = service.config.limits, service.config.server.client_timeout
    try:
        if (request.content_length or 0) <= limits.body_bytes:
            async with asyncio.timeout(timeout / 1000):
                return await request.read()
    except web.HTTPRequestEntityTooLarge:
        pass
    except TimeoutError:
        raise Refusal(408, "too slow", f"the body did not arrive within {timeout} (server.client_timeout)") from None
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError):
        raise Refusal(400, "bad body", "the body is cut off, or does not match its Content-Encoding") from None
    error = values.over_limit("the body's size in bytes", "body_bytes", limits)
    raise Refusal(413, error.kind, str(error))


def publisher_of(service: Service, request: web.Request) -> str:
    publisher = values.identifier("publisher", request.query.get("publisher", ""), service.config.limits)
    if publisher is None:
        raise values.missing_field("publisher")
    return publisher


def choice(request: web.Request, name: str, choices: tuple[Choice, ...]) -> Choice:
    """One of `choices`; the first is the default."""
    given = request.query.get(name) or choices[0]
    for option in choices:
        if option == given:
            return option
    raise values.bad_field(name, given, " or ".join(choices))
