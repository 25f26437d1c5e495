"""Exact counts over a sliding window. Hits are held in time order, so a late one lands where it belongs."""

from bisect import insort
from collections import deque
from collections.abc import Iterator
from operator import itemgetter

from edgerec.signals.ranking import GroupOf, Ranking
from edgerec.state import Kept, Stateful
from edgerec.times import MAX_SKEW

Hit = tuple[int, str]
MAX_HITS = 1_000_000
_time_of = itemgetter(0)


class CountWindow(Stateful):
    """How often each key occurs among the newest `size` hits."""

    hits: Kept[deque[Hit]]

    def __init__(self, size: int, group_of: GroupOf | None = None) -> None:
        self.hits = deque()
        self.counts = Ranking(group_of)
        self._size = size

    def restored(self) -> None:
        while len(self.hits) > self._size:
            self.hits.popleft()
        for _, key in self.hits:
            self.counts.count(key, 1)

    def add(self, key: str, time: int) -> None:
        """O(1) for a hit in time order."""
        hits = self.hits
        if not hits or time >= hits[-1][0]:
            hits.append((time, key))
        else:
            insort(hits, (time, key), key=_time_of)
        self.counts.count(key, 1)
        if len(hits) > self._size:
            self.counts.count(hits.popleft()[1], -1)


class TimeWindow(Stateful):
    """How often each key occurs in the last `span`, among at most `size` hits.

    Reading slides the window to the reader's time. Hits that slide out are set aside, and only a newer
    hit drops them, so one reading never changes the next.
    """

    inside: Kept[deque[Hit]]
    aside: Kept[deque[Hit]]

    def __init__(self, span: int, size: int = MAX_HITS) -> None:
        self.inside = deque()
        self.aside = deque()
        self.counts = Ranking()
        self._span = span
        self._size = size

    def restored(self) -> None:
        for _, key in self.inside:
            self.counts.count(key, 1)

    def add(self, key: str, time: int) -> None:
        inside, aside = self.inside, self.aside
        if aside and time < aside[-1][0]:
            insort(aside, (time, key), key=_time_of)
        else:
            if not inside or time >= inside[-1][0]:
                inside.append((time, key))
            else:
                insort(inside, (time, key), key=_time_of)
            self.counts.count(key, 1)
        newest = (inside or aside)[-1][0]
        self._slide_past(newest - self._span)
        while aside and (aside[0][0] <= newest - self._span - MAX_SKEW or len(aside) + len(inside) > self._size):
            aside.popleft()
        if len(inside) > self._size:
            self.counts.count(inside.popleft()[1], -1)

    def most_frequent(self, now: int) -> Iterator[tuple[str, float]]:
        """O(1) for each hit that has crossed the window's edge since the last call."""
        edge = now - self._span
        self._slide_past(edge)
        while self.aside and self.aside[-1][0] > edge:
            self.inside.appendleft(self.aside.pop())
            self.counts.count(self.inside[0][1], 1)
        return self.counts.best()

    def _slide_past(self, edge: int) -> None:
        while self.inside and self.inside[0][0] <= edge:
            self.aside.append(self.inside.popleft())
            self.counts.count(self.aside[-1][1], -1)
