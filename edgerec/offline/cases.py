"""The questions that an evaluation asks, and what the reader then really did.

A case's outcome lies in the future, so a second pointer reads ahead in the capture. Only outcomes
come from there: the engine sees each event after every case before it has been asked.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from edgerec.events import AnyEvent, View
from edgerec.readers import VISIT_GAP
from edgerec.times import MINUTE

# In NewsREEL's offline score, a slot is a hit if the reader views its article within this time.
NEWSREEL_WINDOW = 5 * MINUTE


@dataclass(slots=True)
class Outcome:
    """What the reader of one view did afterwards."""

    # Their next view, if it came within the visit and was of another article.
    next_article: str | None = None
    # All that they viewed within NewsREEL's window.
    soon_viewed: list[str] = field(default_factory=list)


def with_outcomes(events: Iterable[AnyEvent]) -> Iterator[tuple[AnyEvent, Outcome | None]]:
    """Every event, and with each view by a known reader its outcome. Holds 30 minutes of events."""
    waiting: deque[tuple[AnyEvent, Outcome | None]] = deque()
    open_views: dict[tuple[str, str], deque[tuple[View, Outcome]]] = {}

    def release() -> tuple[AnyEvent, Outcome | None]:
        event, outcome = waiting.popleft()
        if outcome and isinstance(event, View) and event.reader:
            views = open_views[event.publisher, event.reader]
            views.popleft()
            if not views:
                del open_views[event.publisher, event.reader]
        return event, outcome

    for event in events:
        while waiting and event.time - waiting[0][0].time > VISIT_GAP:
            yield release()
        outcome = None
        if isinstance(event, View) and event.reader:
            views = open_views.setdefault((event.publisher, event.reader), deque())
            _record(event, views)
            outcome = Outcome()
            views.append((event, outcome))
        waiting.append((event, outcome))
    while waiting:
        yield release()


def _record(view: View, earlier: deque[tuple[View, Outcome]]) -> None:
    if earlier and earlier[-1][0].article != view.article and 0 <= view.time - earlier[-1][0].time <= VISIT_GAP:
        earlier[-1][1].next_article = view.article
    for before, outcome in reversed(earlier):
        if not 0 <= view.time - before.time <= NEWSREEL_WINDOW:
            break
        outcome.soon_viewed.append(view.article)
