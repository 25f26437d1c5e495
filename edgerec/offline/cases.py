"""The questions that an evaluation asks, and what the reader then really did.

A case's outcome lies in the future, so a second pointer reads ahead in the capture. Only outcomes
come from there: the engine sees each event after every case before it has been asked.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct

from edgerec.domain.events import AnyEvent, Click, Shown, View
from edgerec.domain.times import MINUTE
from edgerec.readers import VISIT_GAP

# In NewsREEL's offline score, a slot is a hit if the reader views its article within this time.
NEWSREEL_WINDOW = 5 * MINUTE


# Not gc=False: only tracked objects are freed without recursion, and a crawler makes a long chain.
class Outcome(Struct):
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


class ListOutcome(Struct):
    """What the reader of one list clicked in its widget: within the visit, and before their next list there."""

    shown: Shown
    clicked: list[str] = []


class _Stretch:
    def __init__(self) -> None:
        self.events: list[AnyEvent] = []
        self.outcomes: list[Outcome | ListOutcome | None] = []
        # By publisher and reader: that of their last view.
        self.readers = defaultdict[str, dict[str, Outcome]](dict)
        # By publisher, reader and widget: that of the last list.
        self.lists: dict[tuple[str, str | None, str | None], ListOutcome] = {}


def with_outcomes(events: Iterable[AnyEvent]) -> Iterator[tuple[AnyEvent, Outcome | ListOutcome | None]]:
    """Every event, and with each view or list of a known reader its outcome. Holds about an hour of events."""
    # Each stretch is over a visit's gap long, so an outcome is settled in its own stretch or the one after.
    earlier, latest, ends = _Stretch(), _Stretch(), 0
    for event in events:
        if event.time > ends:
            yield from zip(earlier.events, earlier.outcomes, strict=True)
            earlier, latest, ends = latest, _Stretch(), event.time + VISIT_GAP
        outcome: Outcome | ListOutcome | None = None
        if type(event) is View and event.reader:
            readers = latest.readers[event.publisher]
            before = readers.get(event.reader) or earlier.readers[event.publisher].get(event.reader)
            outcome = readers[event.reader] = Outcome(event)
            if before and 0 <= event.time - before.view.time <= VISIT_GAP:
                before.following = outcome
                if before.view.article != event.article:
                    before.next_article = event.article
        elif type(event) is Shown and event.reader:
            outcome = latest.lists[event.publisher, event.reader, event.widget] = ListOutcome(event)
        elif type(event) is Click:
            key = (event.publisher, event.reader, event.widget)
            last = latest.lists.get(key) or earlier.lists.get(key)
            if last and event.time - last.shown.time <= VISIT_GAP:
                last.clicked.append(event.article)
        latest.events.append(event)
        latest.outcomes.append(outcome)
    for stretch in (earlier, latest):
        yield from zip(stretch.events, stretch.outcomes, strict=True)
