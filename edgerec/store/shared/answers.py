"""A replica's own answers. They stay here; what the others need of them goes into the log as counts."""

import secrets
from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

from msgspec.structs import replace

from edgerec.analytics.attribution import Attributor
from edgerec.analytics.contest import OTHER
from edgerec.domain.events import AnyEvent, Click, Credit, Served, ServedCounts, Shown
from edgerec.engine import Engine
from edgerec.kernels.hints import with_hint
from edgerec.readers import reader_of, under_kept_id

E = TypeVar("E", bound=AnyEvent)
MAX_WAITING = 20_000
_PER_EVENT = 200


class Unshared:
    """What one publisher's answers have to tell the other replicas. It is a holder of readers' ids."""

    def __init__(self, publisher: str) -> None:
        self.strategies, self.widgets, self.slots, self.filler = Counter[str](), Counter[str](), 0, 0
        # An experiment's intervals need to know which reader asked.
        self.in_arms: list[tuple[str, str | None, str | None, int]] = []
        self.credits: list[Credit] = []
        # Those that may not have got through, to be sent again under the same ids.
        self.sent: list[ServedCounts | Credit] = []
        self._publisher = publisher

    def gather(self, now: int) -> None:
        name, events = self._publisher, list[ServedCounts | Credit]()
        if self.strategies:
            counts = ServedCounts(publisher=name, time=now, slots=self.slots, filler=self.filler)
            events.append(replace(counts, strategies=dict(self.strategies), widgets=dict(self.widgets)))
        for start in range(0, len(self.in_arms), _PER_EVENT):
            events.append(ServedCounts(publisher=name, time=now, in_arms=self.in_arms[start : start + _PER_EVENT]))
        self.sent = [*(replace(each, event_id=secrets.token_hex(8)) for each in events), *self.credits]
        self.strategies, self.widgets, self.slots, self.filler = Counter(), Counter(), 0, 0
        self.in_arms, self.credits = [], []

    def reader_ids(self, hint: int | None) -> Iterable[str]:
        asked = (reader for rows in self._rows() for _, reader, _, _ in rows)
        return with_hint(filter(None, (*asked, *map(reader_of, (*self.credits, *self.sent)))), hint)

    def held_on(self, reader: str) -> Iterable[object]:
        """A report shares these first, so they are in the experiments' sums."""
        return ()

    def merge_readers(self, alias: str, kept: str) -> None:
        """The engine will know either id."""

    def forget(self, reader: str) -> None:
        self.forget_all({reader})

    def forget_all(self, readers: set[str]) -> None:
        for rows in self._rows():
            rows[:] = [(arm, None if id in readers else id, page, time) for arm, id, page, time in rows]
        self.credits = [replace(each, reader=None) if each.reader in readers else each for each in self.credits]
        self.sent = [replace(each, reader=None) if reader_of(each) in readers else each for each in self.sent]

    def expire(self, now: int) -> bool:
        """They leave within a second or so."""
        return False

    def _rows(self) -> list[list[tuple[str, str | None, str | None, int]]]:
        return [self.in_arms, *(each.in_arms for each in self.sent if isinstance(each, ServedCounts))]


class OwnAnswers:
    def __init__(self, engine: Engine) -> None:
        self.dropped = 0
        self._engine = engine
        self._by_publisher: dict[str, tuple[Attributor, Unshared]] = {}
        engine.removals.listeners.append(self._forget)

    @property
    def unshared(self) -> list[AnyEvent]:
        return [event for _, own in self._by_publisher.values() for event in own.sent]

    def note(self, served: Served) -> None:
        name, strategy, request = served.publisher, served.strategy or "", served.request
        if name not in self._by_publisher:
            self._by_publisher[name] = Attributor(self._engine.config.of(name)), Unshared(name)
            self._engine.holders[name] += self._by_publisher[name]
        lately, own = self._by_publisher[name]
        lately.on_served(self._under_kept_id(served), strategy)
        own.strategies[strategy] += 1
        own.widgets[(request.widget or "") if len(own.widgets) < _PER_EVENT else OTHER] += 1
        own.slots += len(served.articles)
        own.filler += served.filler
        if served.arm:
            if len(own.in_arms) < MAX_WAITING:
                own.in_arms.append((served.arm, request.reader, None, served.time))
            else:
                self.dropped += 1

    def on_event(self, event: AnyEvent, place: str) -> None:
        """`place` is where the event is in the log. Replicas that claim the same click then count once."""
        if not (isinstance(event, Shown | Click) and event.publisher in self._by_publisher):
            return
        (lately, own), event = self._by_publisher[event.publisher], self._under_kept_id(event)
        if isinstance(event, Shown):
            lately.on_shown(event)
        elif not event.strategy and (ours := lately.on_click(event)):
            own.credits.append(
                Credit(
                    publisher=event.publisher,
                    time=event.time,
                    event_id=f"credit-{place}",
                    strategy=ours.strategy,
                    arm=ours.arm if event.vote_weight else None,
                    reader=event.reader if ours.arm else None,
                    team=event.team,
                    was_shown=bool(ours.shown_clicks),
                    is_crowded=event.is_crowded,
                )
            )

    def on_gap(self) -> None:
        """Any reader may have been erased in the part of the log that a snapshot stood in for."""
        for lately, own in self._by_publisher.values():
            lately.lists.clear()
            own.forget_all(set(own.reader_ids(None)))

    def gather(self, now: int) -> None:
        """Fills `unshared` with all since the last call, unless it has yet to be emptied."""
        if not self.unshared:
            for _, own in self._by_publisher.values():
                own.gather(now)

    def on_shared(self) -> None:
        for _, own in self._by_publisher.values():
            own.sent = []

    def _forget(self, publisher: str) -> None:
        self._by_publisher.pop(publisher, None)

    def _under_kept_id(self, event: E) -> E:
        known = self._engine.publishers.get(event.publisher)
        return under_kept_id(event, known.readers.kept_ids) if known and known.readers.kept_ids else event
