"""The replies to requests that are shed. A request that looks like one refused before can be refused unhandled."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from aiohttp import web
from aiohttp.hdrs import AUTHORIZATION, ORIGIN
from aiohttp.http import RawRequestMessage
from msgspec.json import encode

from edgerec.reports.calls import Refusal
from edgerec.server.lanes import Lane
from edgerec.server.load import Kind, Load

MOST_REMEMBERED = 1000
REASON = "overloaded"
_BODY = encode(Refusal("the server is past its capacity; nothing was stored"))


class _Known(NamedTuple):
    lane: Lane
    kind: Kind
    # The whole reply, on a connection that stays open and on one that does not.
    replies: tuple[bytes, bytes]


class Refusals:
    def __init__(self, load: Load, rejections: Counter[str]) -> None:
        self.load, self._rejections = load, rejections
        self._known: dict[tuple[str | None, ...], _Known] = {}

    def refuse(self, request: web.BaseRequest, lane: Lane, kind: Kind, headers: Mapping[str, str]) -> bytes:
        """Returns the whole reply."""
        self._rejections[REASON] += 1
        key = _likeness(request)
        if key not in self._known:
            if len(self._known) >= MOST_REMEMBERED:
                self._known.clear()
            self._known[key] = _Known(lane, kind, (_whole(headers, "keep-alive"), _whole(headers, "close")))
        return self._known[key].replies[not request.keep_alive]

    def early(self, connection: object, message: RawRequestMessage, pipelined_for: float = 0) -> bytes | None:
        """The whole reply, if the request is refused."""
        known = self._known.get(_likeness(message))
        if known and not message.upgrade and self.load.refuses_early(connection, known.lane, known.kind, pipelined_for):
            self._rejections[REASON] += 1
            return known.replies[message.should_close]
        return None


def _likeness(request: web.BaseRequest | RawRequestMessage) -> tuple[str | None, ...]:
    """All that decides its lane, its kind and its reply's headers. A page names its publisher in the query."""
    target = request.path if isinstance(request, RawRequestMessage) else request.raw_path
    path = target if target.startswith("/page/") else target.partition("?")[0]
    return request.method, path, request.headers.get(AUTHORIZATION), request.headers.get(ORIGIN)


def _whole(headers: Mapping[str, str], connection: str) -> bytes:
    own = {"Retry-After": 1, "Content-Type": "application/json", "Content-Length": len(_BODY), "Connection": connection}
    lines = "".join(f"{name}: {value}\r\n" for name, value in {**headers, **own}.items())
    return f"HTTP/1.1 503 Service Unavailable\r\n{lines}\r\n".encode() + _BODY
