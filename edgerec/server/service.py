"""What every route shares: the engine, its clock, and the way events get into it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from time import perf_counter_ns

from msgspec.json import Encoder
from msgspec.structs import replace

from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent, Click, Erasure, RuleChange, Shown, View, as_served
from edgerec.domain.requests import Answer, Request
from edgerec.engine import Engine
from edgerec.engine.admission import Admission
from edgerec.formats.native import Decoder
from edgerec.server.client_caps import ClientCaps
from edgerec.server.gathering import Gathering
from edgerec.server.request_ids import RequestIds
from edgerec.server.vitals import FeedStatus, Vitals
from edgerec.store.log import Log

# It writes offers as they are, with no dict built for each.
_encode = Encoder().encode


@dataclass(frozen=True, repr=False)
class Tokens:
    api: str
    orp: str

    @cached_property
    def api_header(self) -> str:
        return f"Bearer {self.api}"


class Service:
    # Both are about the routes, so they are set when those are built.
    exposition: Callable[[], bytes]
    description: Mapping[str, object]

    def __init__(self, engine: Engine, log: Log, tokens: Tokens, signing_secret: str) -> None:
        self.engine = engine
        self.config = engine.config
        self.log = log
        self.tokens = tokens
        self.vitals = Vitals(engine)
        self.decoder = Decoder(engine.config.limits)
        self.feeds: list[FeedStatus] = []
        self.admission = Admission(engine, engine.config.server.clock)
        self.caps = ClientCaps(engine.config.server)
        self.has_browser_surface = any(
            each.origins for each in (self.config.defaults, *self.config.publishers.values())
        )
        # By the key's hash, so that how long a lookup takes tells nothing of a key.
        self._key_holders = {
            sha256(key.encode()).digest(): (name, right)
            for name, settings in self.config.publishers.items()
            for right, key in (("read", settings.read_key), ("write", settings.write_key))
            if key
        }
        self._request_ids = RequestIds(signing_secret)
        # From a query string to the body of its reply.
        self.lookups = Gathering(self._look_up)

    def holder_of(self, key: str) -> tuple[str | None, str | None]:
        return self._key_holders.get(sha256(key.encode(errors="replace")).digest(), (None, None))

    def rejection(self, index: int, error: BadInput) -> dict[str, object]:
        """Counts one event of a batch as refused, and says so for the reply."""
        self.vitals.rejections[error.kind] += 1
        return {"index": index, "kind": error.kind, "reason": str(error)}

    def now(self, publisher: str) -> int:
        return self.admission.now(publisher, wall_time())

    def admit(self, event: AnyEvent, wall: int | None = None) -> AnyEvent:
        if type(event) is View:
            if event.vector and self._is_analysed(event):
                # Every ORP impression repeats its article's keywords, and would double the journal.
                event = replace(event, vector=None)
        elif isinstance(event, (Click, Shown)) and event.request_id:
            strategy, arm = self._request_ids.read(event.publisher, event.request_id)
            event = replace(event, strategy=strategy, arm=arm)
        return self.admission.admit(event, wall or wall_time())

    def _is_analysed(self, view: View) -> bool:
        publisher = self.engine.publishers.get(view.publisher)
        return publisher is not None and view.article in publisher.features.content.library.analyses

    async def record(self, events: list[AnyEvent], size: int) -> None:
        await self.log.record(events, size)
        self.vitals.present.events += len(events)

    async def record_change(self, change: RuleChange | Erasure) -> None:
        self.admission.admit_publisher(change.publisher)
        await self.log.record([change], size=0, sync=True)

    def _look_up(self, query: str) -> bytes:
        request_id, answer = self.answer(*self.decoder.request(query))
        return _encode({"request_id": request_id, "strategy": answer.strategy, "articles": answer.offers})

    def answer(self, publisher: str, request: Request) -> tuple[str, Answer]:
        """Returns the request id and the answer. Asking does not bring a publisher into being."""
        started, now = perf_counter_ns(), self.admission.now(publisher, wall_time())
        is_known = publisher in self.engine.publishers or self.admission.knows(publisher)
        if not is_known:
            self.admission.check_served_here(publisher)
        if request.reader is None and self.config.experiments:
            request = replace(request, seed=started)
        answer = self.engine.recommend(publisher, request, now)
        request_id = self._request_ids.issue(publisher, answer, now)
        if is_known:
            self.log.note(as_served(publisher, now, request, answer, request_id))
        self.vitals.present.latency.add(perf_counter_ns() - started)
        return request_id, answer
