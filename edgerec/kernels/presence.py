"""How many anonymous readers were last active on each article, in each ten seconds of the last five minutes."""

from edgerec.domain.times import MINUTE, SECOND
from edgerec.kernels.columns import Ints, grow, zeros
from edgerec.kernels.keymap import KeyMap

SLOT, WINDOW = 10 * SECOND, 5 * MINUTE
MOST_ARTICLES = 20_000
_SLOT, _SLOTS, _MOST_ROWS = SLOT, WINDOW // SLOT, MOST_ARTICLES


def window_start(now: int) -> int:
    """The earliest time at which a reader counts as present."""
    return (now // _SLOT - _SLOTS + 1) * _SLOT


class Presence:
    """Articles are their keys. Row 0 takes the readers of those for which there is no room."""

    KEPT = ("size", "articles", "latest", "counts")

    def __init__(self) -> None:
        self.size = 1
        # By row: the article, and the latest slot that it has counted in.
        self.articles: Ints = zeros("q")
        self.latest: Ints = zeros("q")
        # For each row, that slot's readers and then those of each slot before it.
        self.counts: Ints = zeros("i", _SLOTS)
        self._rows = KeyMap()

    def restored(self) -> None:
        for row in range(1, self.size):
            self._rows.put(self.articles[row], row)

    def arrive(self, article: int, time: int) -> None:
        self._add(self._row(article), time // _SLOT, 1)

    def leave(self, article: int, time: int) -> None:
        """Takes off the reader who was last active there before this time, if any is present."""
        row = int(self._rows.get(article, 0))
        ahead = self.latest[row] - time // _SLOT
        for age in range(max(ahead, 0), min(ahead + _SLOTS, _SLOTS) if row else 0):
            if self.counts[row * _SLOTS + age]:
                self.counts[row * _SLOTS + age] -= 1
                return

    def readers(self, row: int, now: int) -> int:
        total = 0
        for age in range(min(self.latest[row] - now // _SLOT + _SLOTS, _SLOTS)):
            total += self.counts[row * _SLOTS + age]
        return total

    def merge(self, old: int, new: int) -> None:
        """Two articles turn out to be one."""
        row = int(self._rows.get(old, 0))
        if row:
            kept = self._row(new)
            for age in range(_SLOTS):
                self._add(kept, self.latest[row] - age, self.counts[row * _SLOTS + age])
            self._remove(row)

    def expire(self, time: int) -> None:
        for row in range(self.size - 1, 0, -1):
            if self.latest[row] <= time // _SLOT - _SLOTS:
                self._remove(row)

    def set_back(self, now: int, step: int) -> None:
        """Moves the rows that are later than `now`."""
        for row in range(self.size):
            if self.latest[row] > now // _SLOT:
                self.latest[row] = min(self.latest[row] - step // _SLOT, now // _SLOT)

    def _add(self, row: int, slot: int, count: int) -> None:
        first, passed = row * _SLOTS, slot - self.latest[row]
        if passed > 0:
            for age in range(_SLOTS - 1, -1, -1):
                self.counts[first + age] = self.counts[first + age - passed] if age >= passed else 0
            self.latest[row] = slot
        if self.latest[row] - slot < _SLOTS:
            self.counts[first + self.latest[row] - slot] += count

    def _row(self, article: int) -> int:
        row = int(self._rows.get(article, 0))
        if row or self.size > _MOST_ROWS:
            return row
        row, self.size = self.size, self.size + 1
        if self.size > len(self.articles):
            grow(self, ("articles", "latest"), self.size)
            grow(self, ("counts",), len(self.articles) * _SLOTS)
        # With so early a slot, the first count clears the row.
        self.articles[row], self.latest[row] = article, 0
        self._rows.put(article, row)
        return row

    def _remove(self, row: int) -> None:
        """The last row takes its place."""
        self._rows.discard(self.articles[row])
        self.size -= 1
        if row < self.size:
            self.articles[row], self.latest[row] = self.articles[self.size], self.latest[self.size]
            for age in range(_SLOTS):
                self.counts[row * _SLOTS + age] = self.counts[self.size * _SLOTS + age]
            self._rows.put(self.articles[row], row)
