"""What every route shares: the engine, its clock, and the way events get into it."""

from dataclasses import dataclass
from time import perf_counter_ns

from msgspec.structs import replace

from edgerec.clock import wall_time
from edgerec.engine import Engine
from edgerec.engine.admission import Admission
from edgerec.events import Answer, AnyEvent, Click, Request, Shown, View
from edgerec.server.request_ids import RequestIds
from edgerec.server.vitals import FeedStatus, Vitals
from edgerec.store.housekeeper import Housekeeper
from edgerec.store.recorder import Recorder


@dataclass(frozen=True, repr=False)
class Tokens:
    api: str
    orp: str


class Service:
    def __init__(self, engine: Engine, recorder: Recorder, housekeeper: Housekeeper, tokens: Tokens) -> None:
        self.engine = engine
        self.config = engine.config
        self.recorder = recorder
        self.housekeeper = housekeeper
        self.tokens = tokens
        self.vitals = Vitals(engine)
        self.feeds: list[FeedStatus] = []
        self.admission = Admission(engine, engine.config.server.clock)
        self._request_ids = RequestIds(tokens.api)

    def now(self, publisher: str) -> int:
        return self.admission.now(publisher, wall_time())

    def admit(self, event: AnyEvent) -> AnyEvent:
        if isinstance(event, (Click, Shown)) and event.request_id:
            strategy, arm = self._request_ids.read(event.publisher, event.request_id)
            event = replace(event, strategy=strategy, arm=arm)
        elif isinstance(event, View) and event.vector and self._is_analysed(event):
            # Every ORP impression repeats its article's keywords, and would double the journal.
            event = replace(event, vector=None)
        return self.admission.admit(event, wall_time())

    def _is_analysed(self, view: View) -> bool:
        publisher = self.engine.publishers.get(view.publisher)
        return publisher is not None and view.article in publisher.signals.content.library.analyses

    async def record(self, events: list[AnyEvent], size: int) -> None:
        await self.recorder.record(events, size)
        self.vitals.on_stored(events)

    def storage_problems(self) -> list[str]:
        return list(filter(None, (self.recorder.failure, self.housekeeper.failure)))

    def answer(self, publisher: str, request: Request) -> tuple[str, Answer]:
        """Returns the request id and the answer. Asking does not bring a publisher into being."""
        started, now = perf_counter_ns(), self.now(publisher)
        if request.reader is None and self.config.experiments:
            request = replace(request, seed=started)
        answer = self.engine.recommend(publisher, request, now)
        request_id = self._request_ids.issue(publisher, answer, now)
        if self.admission.knows(publisher):
            self.recorder.note(answer.as_event(publisher, now, request, request_id))
        self.vitals.present.latency.add(perf_counter_ns() - started)
        return request_id, answer
