"""What a route is, and how a reply is written."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from aiohttp import web
from msgspec import Struct
from msgspec.json import Encoder

from edgerec.reports.calls import Call
from edgerec.server.service import Service

C = TypeVar("C", bound=Call[Any])
# access.py says which keys each takes. With "either", the handler says which it needs.
Access = Literal["open", "browser", "read", "write", "either", "report", "rules", "any key", "token", "orp"]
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
