"""The audience's counts in one minute or one day, by article and referring site."""

from collections.abc import Callable

from edgerec.domain.memory import copied
from edgerec.kernels.columns import Ints, grow, zeros

# A row's cells. `onward` counts the views of other articles that came from this one, and `reads` the timed ones.
CELLS = ("article", "site", "views", "onward", "reads", "milliseconds")
_ARTICLE, _SITE, _VIEWS, _ONWARD, _READS, _MILLISECONDS = range(len(CELLS))
_WIDTH = len(CELLS)
# A site is its referrer key, or one of these. Those that come after the first MOST_SITES are all `OTHER_SITES`.
NO_REFERRER, OWN_PAGE, OTHER_SITES = 0, 1, 2
MOST_SITES = 500
_MOST_SITES = MOST_SITES
# Keeps one article's rows apart in the index.
_SITE_STRIDE = 40503


class Counts:
    """An article is its key, so no row keeps one in the catalogue. In a row, article 0 and site 0 are none."""

    def __init__(self) -> None:
        # Row 0 is not in use.
        self.size = 1
        self.cells: Ints = zeros("q", _WIDTH)
        # The numbers that rows have for them, from 1, in order.
        self.sites: dict[int, int] = {}
        # Rows by linear probing, at most half full.
        self._index: Ints = zeros("i", 8)

    def add_view(self, article: int, site: int) -> None:
        cell = self._row(article, self._site_number(site)) * _WIDTH
        self.cells[cell + _VIEWS] += 1

    def add_untraced_views(self, article: int, count: int) -> None:
        """Nothing is known of where they came from or led to."""
        cell = self._row(article, 0) * _WIDTH
        self.cells[cell + _VIEWS] += count

    def add_onward(self, article: int) -> None:
        cell = self._row(article, 0) * _WIDTH
        self.cells[cell + _ONWARD] += 1

    def add_time(self, article: int, reads: int, milliseconds: int) -> None:
        cell = self._row(article, 0) * _WIDTH
        self.cells[cell + _READS] += reads
        self.cells[cell + _MILLISECONDS] += milliseconds

    def find(self, article: int, site: int) -> int:
        """The row, or 0."""
        return self._index[self._slot(article, site)]

    def merge(self, old: int, new: int) -> None:
        """Two articles turn out to be one."""
        for site in range(len(self.sites) + 1):
            row = self.find(old, site)
            if row:
                self._add_row(self._row(new, site), self, row)
                for cell in range(row * _WIDTH + _VIEWS, (row + 1) * _WIDTH):
                    self.cells[cell] = 0

    def absorb(self, other: "Counts", least: int) -> None:
        """Adds the other's rows. One that has counted fewer than `least` events loses its article."""
        sites = zeros("i", len(other.sites) + 1)
        for key, site in other.sites.items():
            sites[site] = self._site_number(key)
        for row in range(1, other.size):
            article = other.cells[row * _WIDTH + _ARTICLE] if other._events(row) >= least else 0
            self._add_row(self._row(article, sites[other.cells[row * _WIDTH + _SITE]]), other, row)

    def thinned(self, most_rows: int) -> "Counts":
        """A copy in which no more rows than this have an article. A report that is under way keeps the original."""
        least, kept = 1, self.size
        while kept > most_rows:
            least, kept = least * 2, 0
            for row in range(1, self.size):
                kept += self._events(row) >= least
        thin = Counts()
        thin.absorb(self, least)
        return thin

    def saved(self) -> tuple[memoryview, list[int]]:
        return memoryview(self.cells)[: self.size * _WIDTH], list(self.sites)

    def restore(self, cells: bytes, sites: list[int]) -> None:
        self.cells = copied(memoryview(cells), "q")
        self.size = len(self.cells) // _WIDTH
        for key in sites:
            self._site_number(key)
        self._reindex()

    def _events(self, row: int) -> int:
        cell = row * _WIDTH
        return self.cells[cell + _VIEWS] + self.cells[cell + _ONWARD] + self.cells[cell + _READS]

    def _add_row(self, row: int, other: "Counts", other_row: int) -> None:
        for cell in range(_VIEWS, _WIDTH):
            self.cells[row * _WIDTH + cell] += other.cells[other_row * _WIDTH + cell]

    def _site_number(self, key: int) -> int:
        number = self.sites.get(key)
        if number is None:
            number = self.sites.setdefault(key if len(self.sites) < _MOST_SITES else OTHER_SITES, len(self.sites) + 1)
        return number

    def _row(self, article: int, site: int) -> int:
        """A new one is added, which may move the cells."""
        slot = self._slot(article, site)
        if self._index[slot]:
            return self._index[slot]
        row, self.size = self.size, self.size + 1
        if self.size * _WIDTH > len(self.cells):
            grow(self, ("cells",), (self.size + min(self.size // 2, 256)) * _WIDTH)
        self.cells[row * _WIDTH + _ARTICLE] = article
        self.cells[row * _WIDTH + _SITE] = site
        self._index[slot] = row
        if self.size * 2 > len(self._index):
            self._reindex()
        return row

    def _slot(self, article: int, site: int) -> int:
        """The row's place in the index, or the empty one where it would go."""
        wrap = len(self._index) - 1
        slot = (article + site * _SITE_STRIDE) & wrap
        while self._index[slot]:
            cell = self._index[slot] * _WIDTH
            if self.cells[cell + _ARTICLE] == article and self.cells[cell + _SITE] == site:
                break
            slot = (slot + 1) & wrap
        return slot

    def _reindex(self) -> None:
        slots = len(self._index)
        while self.size * 2 > slots:
            slots *= 2
        self._index = zeros("i", slots)
        for row in range(1, self.size):
            self._index[self._slot(self.cells[row * _WIDTH + _ARTICLE], self.cells[row * _WIDTH + _SITE])] = row


class Periods:
    """The counts of the latest minutes, or days, each made at its first event."""

    KEPT = ("saved",)

    def __init__(self, period_at: Callable[[int], tuple[int, int, int]], most_periods: int, most_rows: int) -> None:
        """`period_at` gives the number, the start and the end of the period that a time is in."""
        self._period_at, self._most_periods, self._most_rows = period_at, most_periods, most_rows
        self.counts: dict[int, Counts] = {}
        # Those last counted in, which are at hand from `_start` until `_end`.
        self._open = _NO_COUNTS
        self._start = self._end = 0

    @property
    def saved(self) -> dict[int, tuple[memoryview, list[int]]]:
        parts = {}
        for number, counts in self.counts.items():
            parts[number] = counts.saved()
        return parts

    @saved.setter
    def saved(self, parts: dict[int, tuple[bytes, list[int]]]) -> None:
        for number, (cells, sites) in parts.items():
            self._with_room(number).restore(cells, sites)

    def at(self, time: int) -> Counts:
        if not self._start <= time < self._end or self._open.size > self._most_rows:
            number, start, end = self._period_at(time)
            self._open = self._with_room(number)
            self._start, self._end = start, end
        return self._open

    def drop_before(self, time: int) -> None:
        """The period that the time is in stays."""
        while self.counts and min(self.counts) < self._period_at(time)[0]:
            del self.counts[min(self.counts)]
            self._close()

    def set_back(self, first: int, step: int) -> None:
        """Moves the periods from this number on, adding them to any counts that are there."""
        for number in sorted(self.counts):
            if number >= first:
                moved = self.counts.pop(number)
                self._with_room(number - step).absorb(moved, 0)

    def _with_room(self, number: int) -> Counts:
        self._close()
        counts = self.counts.get(number)
        if counts is None:
            counts = self.counts[number] = Counts()
            if len(self.counts) > self._most_periods:
                del self.counts[min(self.counts)]
        elif counts.size > self._most_rows:
            counts = self.counts[number] = counts.thinned(self._most_rows // 2)
        return counts

    def _close(self) -> None:
        self._open, self._start, self._end = _NO_COUNTS, 0, 0


_NO_COUNTS = Counts()
