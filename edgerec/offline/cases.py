"""The questions that an evaluation asks, and what the reader then really did.

A case's outcome lies in the future, so a second pointer reads ahead in the capture. Only outcomes
come from there: the engine sees each event after every case before it has been asked.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from operator import attrgetter

from msgspec import Struct

from edgerec.events import AnyEvent, View
from edgerec.readers import VISIT_GAP
from edgerec.times import MINUTE

# In NewsREEL's offline score, a slot is a hit if the reader views its article within this time.
NEWSREEL_WINDOW = 5 * MINUTE

_reader_of = attrgetter("publisher", "reader")


class Outcome(Struct, gc=False):
    """What the reader of one view did afterwards."""

    view: View
    # That of their next view, if it came within the visit.
    following: "Outcome | None" = None
    # That view's article, if it was another.
    next_article: str | None = None

    def soon_viewed(self) -> list[str]:
        """All that they viewed within NewsREEL's window."""
        articles, later = [], self.following
        while later and later.view.time - self.view.time <= NEWSREEL_WINDOW:
            articles.append(later.view.article)
            later = later.following
        return articles


def with_outcomes(events: Iterable[AnyEvent]) -> Iterator[tuple[AnyEvent, Outcome | None]]:
    """Every event, and with each view by a known reader its outcome. Holds 30 minutes of events."""
    waiting: deque[tuple[AnyEvent, Outcome | None]] = deque()
    latest: dict[tuple[str, str | None], Outcome] = {}
    for event in events:
        while waiting and event.time - waiting[0][0].time > VISIT_GAP:
            _, outcome = due = waiting.popleft()
            if outcome and not outcome.following and latest.get(key := _reader_of(outcome.view)) is outcome:
                del latest[key]
            yield due
        outcome = None
        if type(event) is View and event.reader:
            before = latest.get(key := _reader_of(event))
            outcome = latest[key] = Outcome(event)
            if before and 0 <= event.time - before.view.time <= VISIT_GAP:
                before.following = outcome
                if before.view.article != event.article:
                    before.next_article = event.article
        waiting.append((event, outcome))
    while waiting:
        yield waiting.popleft()
