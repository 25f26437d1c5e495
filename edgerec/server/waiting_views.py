"""Holds what pages report on an article that is not known yet, until a feed or the page itself describes it.

They are held in memory only, so that no visitor can write made-up articles into the journal.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from time import monotonic

from edgerec.catalogue.addresses import without_tracking
from edgerec.domain.events import Engage, View
from edgerec.engine import Engine
from edgerec.kernels.hints import with_hint
from edgerec.readers import anonymous

LONGEST_SECONDS = 600
MOST_ARTICLES, MOST_EVENTS, MOST_EVENTS_PER_ARTICLE = 1000, 20_000, 5000


@dataclass
class Waiting:
    since: float
    # Each with its client.
    events: list[tuple[View | Engage, int]] = field(default_factory=list)


class WaitingViews:
    """One publisher's."""

    def __init__(self, engine: Engine, publisher: str) -> None:
        self._engine, self._publisher = engine, publisher
        self.by_name: dict[str, Waiting] = {}
        self._count = 0
        engine.holders[publisher].append(self)

    def hold(self, event: View | Engage, client: int) -> int:
        """Returns how many events are lost for want of room, which the least viewed and newest articles make."""
        lost = 0
        if len(self.by_name) >= MOST_ARTICLES or self._count >= MOST_EVENTS:
            for name in sorted(self.by_name, key=lambda name: -len(self.by_name[name].events))[
                len(self.by_name) // 2 :
            ]:
                lost += len(self._take(name).events)
        waiting = self.by_name.setdefault(without_tracking(event.article), Waiting(monotonic()))
        if len(waiting.events) >= MOST_EVENTS_PER_ARTICLE or self._count >= MOST_EVENTS:
            return lost + 1
        waiting.events.append((event, client))
        self._count += 1
        return lost

    def release(self) -> Iterator[tuple[View | Engage, int]]:
        """Those whose article is now known."""
        engine, publisher = self._engine, self._publisher
        for name in list(self.by_name):
            # The caller takes turns with requests, and one may have made room meanwhile.
            if (waiting := self.by_name.get(name)) is None:
                continue
            if engine.has_article(publisher, name):
                yield from self._take(name).events
            elif monotonic() - waiting.since > LONGEST_SECONDS:
                self._take(name)

    def reader_ids(self, hint: int | None) -> Iterable[str]:
        return with_hint((event.reader for event in self._events() if event.reader), hint)

    def held_on(self, reader: str) -> Iterable[View | Engage]:
        return [event for event in self._events() if event.reader == reader]

    def merge_readers(self, alias: str, kept: str) -> None:
        """The engine will know either id."""

    def forget(self, reader: str) -> None:
        for waiting in self.by_name.values():
            waiting.events[:] = [
                (anonymous(event) if event.reader == reader else event, client) for event, client in waiting.events
            ]

    def expire(self, now: int) -> bool:
        """`release` does, by the machine's own time."""
        return False

    def _events(self) -> Iterator[View | Engage]:
        return (event for waiting in self.by_name.values() for event, _ in waiting.events)

    def _take(self, name: str) -> Waiting:
        self._count -= len(self.by_name[name].events)
        return self.by_name.pop(name)
