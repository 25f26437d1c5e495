"""Holds what pages report on an article that is not known yet, until a feed or the page itself describes it.

They are held in memory only, so that no visitor can write made-up articles into the journal.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from time import monotonic

from msgspec.structs import replace

from edgerec.catalogue.addresses import without_tracking
from edgerec.domain.events import Engage, View
from edgerec.engine import Engine

LONGEST_SECONDS = 600
MOST_ARTICLES, MOST_EVENTS, MOST_EVENTS_PER_ARTICLE = 1000, 20_000, 5000


@dataclass
class Waiting:
    since: float
    # Each with its client, and the publisher's count of erasures when it came.
    events: list[tuple[View | Engage, int, int]] = field(default_factory=list)


class WaitingViews:
    """One publisher's."""

    def __init__(self, engine: Engine, publisher: str) -> None:
        self._engine, self._publisher = engine, publisher
        self.by_name: dict[str, Waiting] = {}
        self._count = 0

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
        known = self._engine.publishers.get(self._publisher)
        waiting.events.append((event, client, known.erased if known else 0))
        self._count += 1
        return lost

    def release(self) -> Iterator[tuple[View | Engage, int]]:
        """Those whose article is now known. A reader who was erased meanwhile is left out of them."""
        engine, publisher = self._engine, self._publisher
        for name in list(self.by_name):
            # The caller takes turns with requests, and one may have made room meanwhile.
            if (waiting := self.by_name.get(name)) is None:
                continue
            if engine.has_article(publisher, name):
                for event, client, erased in self._take(name).events:
                    is_erased = event.reader and engine.publishers[publisher].has_erased(
                        publisher, event.reader, erased
                    )
                    yield replace(event, reader=None) if is_erased else event, client
            elif monotonic() - waiting.since > LONGEST_SECONDS:
                self._take(name)

    def _take(self, name: str) -> Waiting:
        self._count -= len(self.by_name[name].events)
        return self.by_name.pop(name)
