"""Which teasers each reader has been shown: how often, as a count that halves every day, and when last."""

from edgerec.domain.times import DAY
from edgerec.kernels import decay, vectors
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.columns import Floats, Ints, grow, zeros
from edgerec.kernels.lru import LruOrder
from edgerec.kernels.ragged import RaggedRows

_HALF_LIFE = DAY
# Past the first, a reader's oldest gives way. Past the second, all those of the reader longest away do.
_MOST_PER_READER, _MOST_IN_ALL = 256, 4_000_000


class Impressions:
    """A cell holds no reference to its article. One from before the article's first sight is of an earlier one."""

    KEPT = ("size", "order", "rows", "articles", "counts", "times")

    def __init__(self, table: ArticleColumns) -> None:
        self._table = table
        self.size, self.order, self.rows = 0, LruOrder(), RaggedRows()
        self.articles: Ints = zeros("i")
        self.counts: Floats = zeros("f")
        self.times: Ints = zeros("q")

    def find(self, reader: int, article: int) -> int:
        """The cell, or -1."""
        cell = self._cell(reader, article)
        return cell if cell >= 0 and self.times[cell] >= self._table.first_seen[article] else -1

    def count(self, cell: int, now: int) -> float:
        return self.counts[cell] * decay.growth(min(self.times[cell] - now, 0), _HALF_LIFE)

    def add(self, reader: int, article: int, time: int, count: float) -> None:
        cell = self.find(reader, article)
        if cell >= 0:
            count, time = count + self.count(cell, time), max(time, self.times[cell])
        else:
            cell = self._room(reader, article)
        self.articles[cell], self.counts[cell], self.times[cell] = article, count, time
        self.order.touch(reader)
        while self.size > _MOST_IN_ALL:
            self.clear(self.order.oldest())

    def of(self, reader: int) -> list[tuple[int, float, int]]:
        """Articles, their counts and their times."""
        if not self.order.has(reader):
            return []
        start = self.rows.starts[reader]
        return [
            (self.articles[cell], self.counts[cell], self.times[cell])
            for cell in range(start, start + self.rows.lengths[reader])
            if self.times[cell] >= self._table.first_seen[self.articles[cell]] > 0
        ]

    def clear(self, reader: int) -> None:
        """Leaves no trace of them in the arrays."""
        if self.order.has(reader):
            self._resize(reader, 0)
            self.order.discard(reader)

    def _cell(self, reader: int, article: int) -> int:
        if not self.order.has(reader):
            return -1
        cell = self.rows.starts[reader]
        if not vectors.contains(self.articles, cell, self.rows.lengths[reader], article):
            return -1
        while self.articles[cell] != article:
            cell += 1
        return cell

    def _room(self, reader: int, article: int) -> int:
        self.rows.reserve(reader + 1)
        oldest, length = self._cell(reader, article), self.rows.lengths[reader]
        if oldest >= 0:
            return oldest
        if length < _MOST_PER_READER:
            return self._resize(reader, length + 1) + length
        oldest = start = self.rows.starts[reader]
        for cell in range(start, start + length):
            if self.times[cell] < self.times[oldest]:
                oldest = cell
        return oldest

    def _resize(self, reader: int, length: int) -> int:
        old, old_length = self.rows.starts[reader], self.rows.lengths[reader]
        start = self.rows.resize(reader, length)
        self.size += length - old_length
        if self.rows.extent > len(self.articles):
            grow(self, ("articles", "counts", "times"), self.rows.extent)
        if start != old or not length:
            for place in range(old_length):
                if length:
                    self.articles[start + place] = self.articles[old + place]
                    self.counts[start + place] = self.counts[old + place]
                    self.times[start + place] = self.times[old + place]
                self.articles[old + place], self.counts[old + place], self.times[old + place] = 0, 0, 0
        return start
