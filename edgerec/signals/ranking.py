"""A dict of scores beside a sorted index: the structure under every counter.

The index catches up with the dict when it is next read, so a batch of events that hits one article
a hundred times moves it once. What is read never depends on when that happened.
"""

import math
from collections.abc import Callable, Iterator

from sortedcontainers import SortedList

from edgerec.state import Kept, Stateful

GroupOf = Callable[[str], str | None]


class Ranking(Stateful):
    """Keys by falling score, ties by key. With `group_of`, each group can be read on its own too."""

    scores: Kept[dict[str, float]]

    def __init__(self, group_of: GroupOf | None = None) -> None:
        self.scores = {}
        # It has been read. Until then it has no index to pay for.
        self.is_in_use = False
        self._group_of = group_of
        self._moved: set[str] = set()
        self._entries: dict[str, tuple[float, str]] = {}
        self._group_entries: dict[str, tuple[str, float, str]] = {}
        self._index: SortedList[tuple[float, str]] = SortedList()
        self._group_index: SortedList[tuple[str, float, str]] = SortedList()

    def __len__(self) -> int:
        return len(self.scores)

    def put(self, key: str, score: float) -> None:
        """O(1) now, and O(log n) when the index catches up."""
        self.scores[key] = score
        if self.is_in_use:
            self._moved.add(key)

    def count(self, key: str, change: int) -> None:
        """Adds to a score; a key that comes to zero leaves."""
        if total := self.scores.get(key, 0) + change:
            self.put(key, total)
        else:
            self.discard(key)

    def discard(self, key: str) -> None:
        self.scores.pop(key, None)
        if key in self._entries:
            self._moved.add(key)
        else:
            self._moved.discard(key)

    def regroup(self, key: str) -> None:
        """Says that `group_of(key)` has changed."""
        if key in self._entries:
            self._moved.add(key)

    def keep_best(self, size: int) -> None:
        """O(n log n). It leaves the index alone, so a ranking that is never read never builds one."""
        for key in sorted(self.scores, key=self.scores.__getitem__, reverse=True)[size:]:
            self.discard(key)

    def best(self, group: str | None = None, at_most: float = math.inf) -> Iterator[tuple[str, float]]:
        """O(log n) to start, then O(1) for each key. Do not change scores while reading."""
        if self._moved or not self.is_in_use:
            self.settle()
        if group is not None:
            within = self._group_index.irange((group, -at_most, ""), (group, math.inf, ""))
            return ((key, -negated) for _, negated, key in within)
        entries = iter(self._index) if at_most == math.inf else self._index.irange((-at_most, ""))
        return ((key, -negated) for negated, key in entries)

    def is_among_best(self, key: str, size: int) -> bool:
        """O(1) for a small `size`."""
        if self._moved or not self.is_in_use:
            self.settle()
        if key not in self.scores or size == 0:
            return False
        return len(self._index) <= size or (-self.scores[key], key) <= self._index[size - 1]

    def settle(self) -> None:
        """Brings the index up to date, so that the next reader need not."""
        if not self.is_in_use:
            self.is_in_use, self._moved = True, set(self.scores)
        for key in self._moved:
            if old := self._entries.pop(key, None):
                self._index.remove(old)
                if old_in_group := self._group_entries.pop(key, None):
                    self._group_index.remove(old_in_group)
            if key in self.scores:
                entry = self._entries[key] = (-self.scores[key], key)
                self._index.add(entry)
                if self._group_of and (group := self._group_of(key)) is not None:
                    self._group_entries[key] = (group, *entry)
                    self._group_index.add(self._group_entries[key])
        self._moved.clear()
