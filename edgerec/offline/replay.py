"""Plays a capture at a target: events are sent in batches, and requests are asked again between them."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from time import monotonic, perf_counter_ns
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from edgerec.analytics.latency import Latency, Percentiles
from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent, ArticleUpdate, Click, Erasure, RuleChange, Served, View
from edgerec.domain.times import SECOND, parse_time
from edgerec.offline.targets import Target
from edgerec.reports.stats import Period

BATCH = 500
# Events due within this time of each other share a batch.
BATCH_SECONDS = 0.02
MAX_TRACKED_ARTICLES = 200_000
BUSIEST = 6


class Listener(Protocol):
    def on_progress(self, played: int) -> None: ...

    def on_refusal(self, event: AnyEvent, error: BadInput) -> None: ...

    def may_double(self, publisher: str, period: Period) -> bool:
        """Whether to play events from a period that the target already holds. Asked once."""


class BusyArticle(Struct):
    publisher: str
    id: str
    count: int


class ReplayReport(Struct, kw_only=True):
    events: int
    requests: int
    by_type: dict[str, int]
    short_lists: int
    already_held: int
    seconds: float
    event_latency: Percentiles
    request_latency: Percentiles
    busiest: list[BusyArticle]


@dataclass
class ReplayTotals:
    by_type: Counter[type[AnyEvent]] = field(default_factory=Counter)
    # Views and clicks, by publisher and article.
    attention: Counter[tuple[str, str]] = field(default_factory=Counter)
    already_held: int = 0
    short_lists: int = 0
    event_latency: Latency = field(default_factory=Latency)
    request_latency: Latency = field(default_factory=Latency)
    first_time: int = 0
    last_time: int = 0
    seconds: float = 0.0

    def count(self, events: list[AnyEvent]) -> None:
        self.by_type.update(map(type, events))
        self.attention.update([(e.publisher, e.article) for e in events if isinstance(e, (View, Click))])
        if len(self.attention) > MAX_TRACKED_ARTICLES:
            self.attention = Counter(dict(self.attention.most_common(MAX_TRACKED_ARTICLES // 2)))
        if events:
            self.first_time = self.first_time or events[0].time
            self.last_time = max(self.last_time, events[-1].time)

    def report(self) -> ReplayReport:
        by_type = {str(kind.__struct_config__.tag): count for kind, count in self.by_type.items() if kind is not Served}
        return ReplayReport(
            events=sum(by_type.values()),
            requests=self.by_type[Served],
            by_type=by_type,
            short_lists=self.short_lists,
            already_held=self.already_held,
            seconds=round(self.seconds, 3),
            event_latency=self.event_latency.summary(),
            request_latency=self.request_latency.summary(),
            busiest=[BusyArticle(*names, count) for names, count in self.attention.most_common(BUSIEST)],
        )


class Replay:
    def __init__(self, target: Target, listener: Listener, speed: float | None = None, as_now: bool = False) -> None:
        """`speed` is a multiple of real time; None is as fast as the target goes."""
        self.summary = ReplayTotals()
        self._target = target
        self._listener = listener
        self._speed = speed
        self._as_now = as_now
        self._batch: list[AnyEvent] = []
        self._held: dict[str, list[tuple[int, int, Period]]] = {}
        self._doubles: bool | None = None

    async def play(self, events: Iterable[AnyEvent]) -> None:
        started, origin = monotonic(), None
        try:
            for event in events:
                if event.publisher not in self._held:
                    held = [] if self._as_now else (await self._target.stats(event.publisher)).periods
                    self._held[event.publisher] = [
                        (parse_time(each.start), parse_time(each.end), each) for each in held
                    ]
                if self._held[event.publisher] and self._is_held(event):
                    self.summary.already_held += 1
                    continue
                if self._speed:
                    origin = origin or monotonic() - event.time / SECOND / self._speed
                    await self._wait_until(origin + event.time / SECOND / self._speed)
                if self._as_now:
                    event = moved_to(event, wall_time())
                if type(event) is Served:
                    await self._ask(event)
                else:
                    self._batch.append(event)
                    if len(self._batch) == BATCH:
                        await self._flush()
            await self._flush()
        finally:
            self.summary.seconds = monotonic() - started

    def _is_held(self, event: AnyEvent) -> bool:
        """A description, a rule or an erasure may be sent any number of times."""
        if self._doubles or isinstance(event, (ArticleUpdate, RuleChange, Erasure)):
            return False
        period = next((each for start, end, each in self._held[event.publisher] if start <= event.time <= end), None)
        if period and self._doubles is None and not isinstance(event, Served):
            self._doubles = self._listener.may_double(event.publisher, period)
        return period is not None and not self._doubles

    async def _wait_until(self, due: float) -> None:
        if due - monotonic() > BATCH_SECONDS:
            await self._flush()
            await asyncio.sleep(due - monotonic())

    async def _flush(self) -> None:
        batch, self._batch, refused = self._batch, [], set()

        def on_refusal(event: AnyEvent, error: BadInput) -> None:
            refused.add(id(event))
            self._listener.on_refusal(event, error)

        if batch:
            started = perf_counter_ns()
            await self._target.send(batch, on_refusal)
            self.summary.event_latency.add((perf_counter_ns() - started) // len(batch))
            self._count([event for event in batch if id(event) not in refused] if refused else batch)
            # Ctrl-C can only cancel a task that yields.
            await asyncio.sleep(0)

    async def _ask(self, served: Served) -> None:
        await self._flush()
        started = perf_counter_ns()
        try:
            answered = await self._target.ask(served)
        except BadInput as error:
            self._listener.on_refusal(served, error)
            return
        self.summary.request_latency.add(perf_counter_ns() - started)
        self.summary.short_lists += len(answered.articles) < served.request.limit
        self._count([served])

    def _count(self, events: list[AnyEvent]) -> None:
        self.summary.count(events)
        self._listener.on_progress(self.summary.by_type.total())


def moved_to(event: AnyEvent, now: int) -> AnyEvent:
    """An article's or a rule's dates move with its event, so that it keeps its age."""
    if isinstance(event, ArticleUpdate):
        dates = {name: getattr(event, name) for name in ("published_at", "expires_at", "seen_at")}
        event = replace(event, **_shifted(dates, now - event.time))
    elif isinstance(event, RuleChange) and event.rule:
        dates = {name: getattr(event.rule, name) for name in ("start", "end")}
        event = replace(event, rule=replace(event.rule, **_shifted(dates, now - event.time)))
    return replace(event, time=now)


def _shifted(dates: dict[str, int | None], shift: int) -> dict[str, int]:
    return {name: date + shift for name, date in dates.items() if date}
