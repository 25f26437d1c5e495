"""Answers the usual lookup from its parsed head, without aiohttp's request, task and response: 10 µs less for each.

Anything unusual goes the usual way, to the handler in app.py. So does a lookup that fails here, which has changed
nothing: the handler fails in the same way, and words the refusal.
"""

from collections.abc import Callable
from time import perf_counter
from typing import Protocol

from aiohttp import HttpVersion11
from aiohttp.http import RawRequestMessage

from edgerec.domain.errors import BadInput
from edgerec.server.access import check_access
from edgerec.server.http import Access
from edgerec.server.quick_reply import json_message
from edgerec.server.service import Service


class Asker(Protocol):
    def on_answer(self, reply: bytes | None) -> None:
        """With None, the request is to go the usual way."""


class DirectLookups:
    def __init__(
        self,
        service: Service,
        path: str,
        access: Access,
        answer: Callable[[str], bytes],
        observe: Callable[[float], None],
    ) -> None:
        """`answer` makes a reply's body of a query."""
        self._service, self._load, self._access = service, service.vitals.load, access
        self._prefix, self._answer, self._observe = f"{path}?", answer, observe
        self._answered: list[tuple[Asker, bytes | None, float]] = []

    def take(self, asker: Asker, message: RawRequestMessage, arrived: float) -> bool:
        """Says whether the asker will get `on_answer`."""
        if not message.path.startswith(self._prefix) or message.method != "GET" or message.version != HttpVersion11:
            return False
        service, load = self._service, self._load
        try:
            lane = load.lanes[check_access(service, self._access, message.headers, message.url, {})]
        except BadInput:
            return False
        if not load.begin_if_room(asker, lane, "lookup", arrived):
            return False
        service.gathering.add(lane, self._run, asker, message, arrived)
        return True

    def _run(self, asker: Asker, message: RawRequestMessage, arrived: float) -> None:
        try:
            body = self._answer(message.url.raw_query_string) if self._service.is_ready else None
        except Exception:
            body = None
        if not self._answered:
            # A write between two lookups would cool the processor's caches.
            self._service.gathering.afterwards.append(self._reply)
        self._answered.append((asker, body, arrived))

    def _reply(self) -> None:
        answered, self._answered = self._answered, []
        end, observe, add = self._load.end, self._observe, self._service.vitals.present.latency.add
        for asker, body, arrived in answered:
            end(asker)
            asker.on_answer(body and json_message(body))
            if body:
                observe(seconds := perf_counter() - arrived)
                add(int(seconds * 1e9))
