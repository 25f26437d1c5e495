"""What every route shares: the engine, its clock, and the way events get into it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from time import perf_counter_ns
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent, ArticleUpdate, Click, Erasure, RuleChange, Shown, View, as_served
from edgerec.domain.requests import Answer, Request
from edgerec.domain.settings import Right
from edgerec.engine import Engine
from edgerec.engine.admission import Admission
from edgerec.engine.article_queries import doubt_about
from edgerec.formats.native import Decoder
from edgerec.formats.requests import RequestParser
from edgerec.reports.calls import Rejection
from edgerec.reports.operations import FeedStatus
from edgerec.reports.serving import UNSTORED, Box, Receipt
from edgerec.server.address_weights import AddressWeights, SiteWeights
from edgerec.server.clients import Clients
from edgerec.server.gathering import Gathering
from edgerec.server.input_health import InputHealth
from edgerec.server.intake import Intake, PartlyStored
from edgerec.server.layouts import Layouts
from edgerec.server.pages import PageReaders
from edgerec.server.request_ids import RequestIds
from edgerec.server.timekeeper import Timekeeper
from edgerec.server.vitals import Vitals
from edgerec.server.waiting_views import WaitingViews
from edgerec.store.folder import BALANCE_FILE
from edgerec.store.log import Log

T = TypeVar("T")
# Freeing the ids of one large batch can take 30 ms.
FREED_IN_TURNS_BYTES = 2**18
_publisher_of = attrgetter("publisher")


@dataclass(frozen=True, repr=False)
class Tokens:
    api: str
    orp: str

    @cached_property
    def api_header(self) -> str:
        return f"Bearer {self.api}"


class KeyHolder(NamedTuple):
    publisher: str
    right: Right
    editor: str | None


class Service:
    # Both are about the routes, so they are set when those are built.
    exposition: Callable[[], bytes]
    describe: Callable[[], Mapping[str, object]]
    # One at a time, as each has a child with a copy of the state.
    is_backing_up = False

    def __init__(self, engine: Engine, log: Log, tokens: Tokens, signing_secret: str, last_used: int) -> None:
        self.engine = engine
        self.config = engine.config
        self.log = log
        self.tokens = tokens
        self.vitals = Vitals(engine)
        # Every lookup goes through this.
        self.gathering = Gathering(self.vitals.load.lanes[""])
        self.together = self.gathering.submit
        self.timekeeper = Timekeeper(engine, log, last_used)
        self._intake = Intake()
        self.layouts = Layouts(engine)
        self.decoder = Decoder(engine.config.limits)
        self.request_parser = RequestParser(engine.config.limits)
        self.feeds: list[FeedStatus] = []
        self.admission = Admission(engine, engine.config.server.clock)
        self.pages = PageReaders(engine, lambda update: self.record([self.admit(update)], 0))
        self.inputs = InputHealth(engine, self.pages)
        self.waiting: dict[str, WaitingViews] = {}
        self.clients = Clients(engine.config.server)
        self.weights = SiteWeights(Path(engine.config.server.data_dir, BALANCE_FILE))
        self.request_ids = RequestIds(signing_secret)
        # What the last reload of the config could not do.
        self.config_problem: str | None = None
        self.take_config()

    def take_config(self) -> None:
        """The engine's, at the start and after a reload."""
        old, self.config = self.config, self.engine.config
        if self.config.server != old.server:
            self.clients = Clients(self.config.server)
        self.pages.take_config(old)
        self.has_browser_surface = any(each.origins for each in self.config.every_publisher())
        # By the key's hash, so that how long a lookup takes tells nothing of a key.
        self._key_holders = {
            sha256(key.encode()).digest(): KeyHolder(name, right, editor)
            for name, settings in self.config.publishers.items()
            for key, right, editor in settings.all_keys()
        }
        # A replica's clicks are matched later, through the shared log.
        modes = {experiment.mode for experiment in self.config.experiments.values()}
        self._runs_own_bandit = "bandit" in modes and not self.config.log.url

    @property
    def is_ready(self) -> bool:
        return self.log.is_ready and not self.timekeeper.is_refuted

    def problems(self) -> list[str]:
        return [*self.log.problems(), *filter(None, [self.timekeeper.problem(), self.config_problem])]

    def holder_of(self, key: str) -> KeyHolder | None:
        return self._key_holders.get(sha256(key.encode(errors="replace")).digest())

    def weights_of(self, publisher: str) -> AddressWeights:
        return self.weights.of(publisher, self.config.of(publisher))

    def now(self, publisher: str) -> int:
        return self.admission.now(publisher, self.timekeeper.now())

    def admit(self, event: AnyEvent, wall: int | None = None) -> AnyEvent:
        if type(event) is View:
            if event.vector:
                event = self.admission.without_known_keywords(event)
        elif type(event) is Shown and len(set(event.articles)) < len(event.articles):
            event = replace(event, articles=tuple(dict.fromkeys(event.articles)))
        try:
            event = self.admission.admit(event, wall or self.timekeeper.now())
        except BadInput as error:
            error.publisher = event.publisher
            raise
        return self._attributed(event) if isinstance(event, (Click, Shown)) and event.request_id else event

    def _attributed(self, event: Click | Shown) -> Click | Shown:
        """A request id of ours holds for a while, and for the articles of its list."""
        name = event.publisher
        if not (claim := self.request_ids.read(name, event.request_id or "")):
            return event
        if type(event) is Click and not any(
            map(claim.lists, {event.article, self.engine.identify(name, event.article)})
        ):
            return replace(event, request_id=None, widget=None)
        widget = event.widget or claim.widget
        if event.time - claim.time > self.config.of(name).request_lifetime:
            return replace(event, request_id=None, widget=widget)
        return replace(event, strategy=claim.strategy, arm=claim.arm, widget=widget)

    async def ingest(
        self,
        publisher: str,
        parts: Sequence[T],
        admit: Callable[[T, int], AnyEvent | None],
        size: int,
        is_weighed: bool = False,
    ) -> tuple[Receipt, int]:
        """Records the parts of a batch that `admit` neither refuses nor holds back.

        Also returns the highest status of those refused. They are put down to `publisher` unless they name another.
        """
        accepted, rejected, status, turn, wall = [], [], 400, self.vitals.load.turn(), self.timekeeper.now()
        places = []
        for index, part in enumerate(parts):
            try:
                if event := admit(part, wall):
                    accepted.append(event)
                    places.append(index)
            except BadInput as error:
                self.vitals.rejections[error.kind] += 1
                self.inputs.on_refusal(error.publisher or publisher, error)
                rejected.append(Rejection(index, error.kind, str(error)))
                status = max(status, error.status)
            if turn.is_over():
                await turn.next()
                wall = self.timekeeper.now()
        try:
            if accepted:
                await self.record(accepted, size, is_weighed)
        except PartlyStored as error:
            # Status 503 would say that nothing was stored.
            rejected += [Rejection(index, UNSTORED, str(error)) for index in places[error.stored :]]
            del accepted[error.stored :]
        receipt = Receipt(len(accepted), rejected, len(parts) - len(accepted) - len(rejected))
        while size > FREED_IN_TURNS_BYTES and accepted:
            accepted.pop()
            if turn.is_over():
                await turn.next()
        return receipt, status

    async def record(self, events: list[AnyEvent], size: int, is_weighed: bool = False) -> None:
        """Events from pages have been weighed by their address."""
        if self._runs_own_bandit and any(type(event) is Click for event in events):
            # A click is matched to its list before it is journalled, so the answers so far must be in the engine.
            await self.log.catch_up()
        runs = [(publisher, list(own)) for publisher, own in groupby(events, _publisher_of)]
        logged = list(map(self.admission.with_arm, events)) if self.config.experiments else events
        ticks = {name: tick for name, own in runs if (tick := self.timekeeper.tick_ahead_of(name, own))}
        if ticks:
            await self.log.record([*ticks.values()], 0)
        await self._intake.record(self.log, logged, size)
        self.vitals.present.events += len(events)
        for publisher, own in runs:
            self._observe(publisher, [event for event in own if type(event) is not ArticleUpdate], is_weighed)

    def _observe(self, name: str, events: list[AnyEvent], is_weighed: bool) -> None:
        """Tells health and the page reader of views on articles that the catalogue knows too little of."""
        publisher, pages, period = self.engine.publishers.get(name), self.pages.of(name), self.inputs.of(name)
        period.events += len(events)
        viewed = [event.article for event in events if type(event) is View]
        if self.has_browser_surface and viewed and not is_weighed:
            self.weights_of(name).add_separate(len(viewed))
        if not self.inputs.expects_descriptions(name):
            period.never_described += len(viewed)
        elif publisher:
            for article, views in Counter(viewed).items() if len(viewed) > 1 else zip(viewed, (1,), strict=False):
                period.views += views
                doubt = doubt_about(publisher, article)
                if doubt == "unknown":
                    self.inputs.on_unknown(name, article, views)
                period.undated += views * (doubt == "undated")
                if doubt and pages:
                    pages.on_view(article, views)

    async def record_change(self, change: RuleChange | Erasure) -> None:
        await self.log.record([change], size=0, sync=True)

    def answer(self, publisher: str, request: Request, client: int | None = None) -> tuple[str, Answer]:
        """Returns the request id and the answer. A page's request has a `client`."""
        started, now = perf_counter_ns(), self.admission.now(publisher, self.timekeeper.now())
        if request.reader is None and self.config.experiments:
            request = replace(request, seed=started)
        answer = self.engine.recommend(publisher, request, now)
        if (publisher, request.widget) not in self.layouts.noted:
            self.layouts.note(publisher, [request])
        return self._note(publisher, request, answer, now, client), answer

    def fill_page(self, publisher: str, requests: list[Request], client: int | None = None) -> list[Box]:
        started, now = perf_counter_ns(), self.admission.now(publisher, self.timekeeper.now())
        if self.config.experiments:
            requests = [each if each.reader else replace(each, seed=started) for each in requests]
        answers = self.engine.fill_page(publisher, requests, now)
        for request in requests:
            if (publisher, request.widget) not in self.layouts.noted:
                self.layouts.note(publisher, requests)
                break
        return [
            Box(request.widget, self._note(publisher, request, answer, now, client), answer.strategy, answer.offers)
            for request, answer in zip(requests, answers, strict=True)
        ]

    def _note(self, publisher: str, request: Request, answer: Answer, now: int, client: int | None) -> str:
        """Journals an answer, and returns its request id. Asking does not bring a publisher into being."""
        if answer.arm and client is not None and not self.weights_of(publisher).counts_request(client):
            answer = replace(answer, arm=None)
        request_id = self.request_ids.issue(publisher, request.widget, answer, now)
        if publisher in self.engine.publishers or self.admission.knows(publisher):
            if client is not None and request.articles:
                answer = self._without_unknown(publisher, answer)
            self.log.note(served := as_served(publisher, now, request, answer, request_id))
            if self.has_browser_surface and (pages := self.pages.of(publisher)):
                pages.offered.update(served.articles)
        else:
            self.admission.check_served_here(publisher)
        return request_id

    def _without_unknown(self, publisher: str, answer: Answer) -> Answer:
        """A page may give any names to be ranked, and can click on none but articles. Those alone are remembered."""
        known = self.engine.publishers.get(publisher)
        offers = [offer for offer in answer.offers if known and offer.id in known.catalogue]
        return replace(answer, offers=offers, filler=sum(offer.filler for offer in offers))
