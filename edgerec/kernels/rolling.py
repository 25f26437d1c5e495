"""Exact sums by article over any window of up to a week.

The window's far edge is rounded down: to a minute within two hours, to ten within a day, and else to an hour.
"""

from edgerec.domain.times import LONGEST_WINDOW, MINUTE
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.columns import Ints, grow, zeros
from edgerec.kernels.ranking import Ranking

_MOST_CELLS = 2**20
# A window that is not among the last few asked for costs a pass over the cells.
_MOST_WINDOWS = 8
_LEAST_TO_COMPACT = 256
# So many cells in a row are a block, which a window's edge passes over unread if it holds none of its minutes.
_BLOCK = 256
_MINUTE, _LONGEST_MINUTES = MINUTE, LONGEST_WINDOW // MINUTE


def _rounded(minute: int, age: int) -> int:
    return minute - minute % (1 if age <= 120 else 10 if age <= 1440 else 60)


class WindowSums(Ranking):
    """The sums from one minute on."""

    def __init__(self, articles: ArticleColumns, first_minute: int) -> None:
        super().__init__(articles, is_cache=True)
        self.first_minute = first_minute

    def shift(self, article: int, amount: int) -> None:
        total = self.score(article) + amount
        if total:
            self.put(article, total)
        else:
            self.discard(article)


class RollingSums:
    """A cell is an article, a minute and an amount. Cells are in order of arrival, and older ones are joined."""

    KEPT = ("size", "compact_at", "cell_articles", "cell_minutes", "cell_amounts")

    def __init__(self, articles: ArticleColumns) -> None:
        self._articles = articles
        # Cell 0 is not in use.
        self.size, self.compact_at = 1, _LEAST_TO_COMPACT
        self.cell_articles: Ints = zeros("i")
        self.cell_minutes: Ints = zeros("i")
        self.cell_amounts: Ints = zeros("i")
        # By article.
        self.last_cells: Ints = zeros("i")
        # By block.
        self.least_minutes: Ints = zeros("i")
        self.greatest_minutes: Ints = zeros("i")
        # By length. They follow from the cells, so asking changes no later answer.
        self._windows: dict[int, WindowSums] = {}

    def restored(self) -> None:
        self.last_cells = zeros("i", len(self._articles.keys))
        for cell in range(1, self.size):
            self.last_cells[self.cell_articles[cell]] = cell
            self._articles.retain(self.cell_articles[cell])
            self._note_minute(cell)

    def add(self, article: int, time: int, amount: int) -> None:
        if self.size >= self.compact_at:
            self._compact(time // _MINUTE)
        self._append(article, time // _MINUTE, amount)
        if self._windows:
            for window in self._windows.values():
                if time // _MINUTE >= window.first_minute:
                    window.shift(article, amount)

    def over(self, length: int, now: int) -> WindowSums:
        first = _rounded((now - length) // _MINUTE, length // _MINUTE)
        window = self._windows.pop(length, None)
        if window is None or window.first_minute > first:
            window = self._summed(first)
        elif window.first_minute < first:
            self._slide(window, first)
        if len(self._windows) >= _MOST_WINDOWS:
            del self._windows[next(iter(self._windows))]
        self._windows[length] = window
        return window

    def merge(self, old: int, new: int) -> None:
        """Two articles turn out to be one."""
        if old < len(self.last_cells) and self.last_cells[old]:
            for cell in range(1, self.size):
                if self.cell_articles[cell] == old:
                    self.cell_articles[cell] = new
                    self._articles.release(old)
                    self._articles.retain(new)
                if self.cell_articles[cell] == new:
                    self._set_last(new, cell)
            self.last_cells[old] = 0
            self._windows.clear()

    def set_back(self, latest: int, minutes: int) -> None:
        """Moves the cells that are later than a minute."""
        self._windows.clear()
        for cell in range(1, self.size):
            if self.cell_minutes[cell] > latest:
                self.cell_minutes[cell] -= minutes
            self._note_minute(cell)

    def _append(self, article: int, minute: int, amount: int) -> None:
        cell = self.last_cells[article] if article < len(self.last_cells) else 0
        if cell and self.cell_minutes[cell] == minute:
            self.cell_amounts[cell] += amount
            return
        cell, self.size = self.size, self.size + 1
        if self.size > len(self.cell_articles):
            grow(self, ("cell_articles", "cell_minutes", "cell_amounts"), self.size)
        self.cell_articles[cell], self.cell_minutes[cell], self.cell_amounts[cell] = article, minute, amount
        self._articles.retain(article)
        self._set_last(article, cell)
        self._note_minute(cell)

    def _note_minute(self, cell: int) -> None:
        """Cells are noted in order, so a block's first starts it anew."""
        block, minute = (cell - 1) // _BLOCK, self.cell_minutes[cell]
        if block >= len(self.least_minutes):
            grow(self, ("least_minutes", "greatest_minutes"), block + 1)
        is_first = (cell - 1) % _BLOCK == 0
        if is_first or minute < self.least_minutes[block]:
            self.least_minutes[block] = minute
        if is_first or minute > self.greatest_minutes[block]:
            self.greatest_minutes[block] = minute

    def _set_last(self, article: int, cell: int) -> None:
        if article >= len(self.last_cells):
            grow(self, ("last_cells",), article + 1)
        self.last_cells[article] = cell

    def _compact(self, now: int) -> None:
        """In place. Past the bound the first to have come are dropped."""
        size, self.size = self.size, 1
        self.last_cells = zeros("i", len(self.last_cells))
        for cell in range(1, size):
            article, minute = self.cell_articles[cell], self.cell_minutes[cell]
            self._articles.release(article)
            amount, is_in_reach = self.cell_amounts[cell], minute >= _rounded(now - _LONGEST_MINUTES, _LONGEST_MINUTES)
            is_kept = is_in_reach and size - cell <= _MOST_CELLS and self._articles.held.has(article)
            # A window reaches up to ten minutes past its length, in the finer steps.
            rounded = _rounded(minute, now - minute - 10)
            if is_kept:
                self._append(article, rounded, amount)
            if rounded != minute or not is_kept:
                for window in self._windows.values():
                    if minute >= window.first_minute and (rounded < window.first_minute or not is_kept):
                        window.shift(article, -amount)
        self.compact_at = self.size + self.size // 4 + _LEAST_TO_COMPACT

    def _slide(self, window: WindowSums, first_minute: int) -> None:
        """Takes off the cells that its edge has passed."""
        for block in range((self.size + _BLOCK - 2) // _BLOCK):
            if self.least_minutes[block] < first_minute and self.greatest_minutes[block] >= window.first_minute:
                for cell in range(1 + block * _BLOCK, min(1 + (block + 1) * _BLOCK, self.size)):
                    if window.first_minute <= self.cell_minutes[cell] < first_minute:
                        window.shift(self.cell_articles[cell], -self.cell_amounts[cell])
        window.first_minute = first_minute

    def _summed(self, first_minute: int) -> WindowSums:
        sums, window = zeros("d", len(self.last_cells)), WindowSums(self._articles, first_minute)
        for cell in range(1, self.size):
            if self.cell_minutes[cell] >= first_minute:
                sums[self.cell_articles[cell]] += self.cell_amounts[cell]
        for article in range(len(sums)):
            if sums[article]:
                window.put(article, sums[article])
        return window
