"""Adds up the audience's counts for one report, a run of rows at a time."""

from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.audience_counts import CELLS, Counts
from edgerec.kernels.columns import Ints, grow, zeros
from edgerec.kernels.presence import Presence, window_start
from edgerec.kernels.readers import ReaderColumns

# A row's cells. The article is its number here. `traced` views are those whose onward views would have been counted.
SUMS = ("article", "traced", *CELLS[2:], "readers", "recent", "earlier")
_ARTICLE, _TRACED, _VIEWS, _ONWARD, _READS, _MILLISECONDS, _READERS, _RECENT, _EARLIER = range(len(SUMS))
_WIDTH = len(SUMS)
_SITE, _COUNTS_WIDTH = CELLS.index("site"), len(CELLS)


class Sums:
    """A row for each article that has been counted. Row 0 takes those that the catalogue does not hold."""

    def __init__(self, articles: ArticleColumns, only: int) -> None:
        """`only` is the key of the one article to count, or 0 for all."""
        self._articles, self._only = articles, only
        self.size = 1
        self.cells: Ints = zeros("q", _WIDTH)
        # Views, by the site's key.
        self.sites: dict[int, int] = {}
        # By article.
        self.rows: Ints = zeros("i")

    def add_counts(self, counts: Counts, first: int, end: int) -> None:
        by_site = zeros("q", len(counts.sites) + 1)
        for row in range(first, end):
            source = row * _COUNTS_WIDTH
            if self._takes(counts.cells[source]):
                target = self._row_of(counts.cells[source]) * _WIDTH
                for cell in range(_VIEWS, _COUNTS_WIDTH):
                    self.cells[target + cell] += counts.cells[source + cell]
                if counts.cells[source + _SITE]:
                    self.cells[target + _TRACED] += counts.cells[source + _VIEWS]
                    by_site[counts.cells[source + _SITE]] += counts.cells[source + _VIEWS]
        for key, site in counts.sites.items():
            if by_site[site]:
                self.sites[key] = self.sites.get(key, 0) + by_site[site]

    def add_minute(self, counts: Counts, first: int, end: int, is_recent: bool) -> int:
        """Adds the views to the `recent` or the `earlier` ones, and returns how many there were."""
        total = 0
        for row in range(first, end):
            source = row * _COUNTS_WIDTH
            if counts.cells[source + _VIEWS] and self._takes(counts.cells[source]):
                target = self._row_of(counts.cells[source]) * _WIDTH + (_RECENT if is_recent else _EARLIER)
                self.cells[target] += counts.cells[source + _VIEWS]
                total += counts.cells[source + _VIEWS]
        return total

    def add_readers(self, readers: ReaderColumns, first: int, end: int, now: int) -> None:
        """Those who are active and in a visit, each on the page that they last opened."""
        since = window_start(now)
        for reader in range(first, end):
            if readers.active_at[reader] >= since and readers.is_in_visit(reader, now):
                self._add_readers(self._articles.keys[readers.pages[reader]], 1)

    def add_anonymous(self, presence: Presence, first: int, end: int, now: int) -> None:
        for row in range(first, min(end, presence.size)):
            self._add_readers(presence.articles[row], presence.readers(row, now))

    def _add_readers(self, key: int, count: int) -> None:
        if count and self._takes(key):
            target = self._row_of(key) * _WIDTH
            self.cells[target + _READERS] += count

    def _takes(self, key: int) -> bool:
        return not self._only or key == self._only

    def _row_of(self, key: int) -> int:
        """A new one is added, which may move the cells."""
        article = int(self._articles.by_key.get(key, 0))
        if not self._articles.held.has(article):
            return 0
        if article >= len(self.rows):
            grow(self, ("rows",), len(self._articles.keys))
        if not self.rows[article]:
            self.rows[article] = self.size
            self.size += 1
            if self.size * _WIDTH > len(self.cells):
                grow(self, ("cells",), 2 * self.size * _WIDTH)
            self.cells[self.rows[article] * _WIDTH + _ARTICLE] = article
        return self.rows[article]
