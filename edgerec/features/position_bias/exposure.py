"""How often each article was shown and clicked in each cell, hour by hour.

A cell is a position in a placement, and a placement is a widget on a kind of device.
"""

from array import array
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import HOUR
from edgerec.kernels.trends import count_entries

HISTORY_HOURS = 24
MAX_ENTRIES_PER_HOUR, MAX_ARTICLES_PER_HOUR = 20_000, 4000
# The first position of each band. Deep positions get few clicks each, so they share cells.
BANDS = (*range(1, 14), 17, 25, 41)
OTHER = ("(other)", "(other)")
Integers = NDArray[np.intp]


def cell_of(placement: int, position: int) -> int:
    return placement * len(BANDS) + bisect_right(BANDS, position) - 1


@lru_cache(maxsize=1024)
def cells_of(placement: int, length: int) -> list[int]:
    return [cell_of(placement, position) for position in range(1, length + 1)]


class HourOfExposure(Struct):
    """An entry for each article and cell, as columns."""

    articles: list[str] = []
    cells: list[int] = []
    shown: list[int] = []
    clicks: list[int] = []
    entry_of: dict[str, dict[int, int]] = {}


class _Table:
    """A copy of an hour's entries that NumPy reads without a loop: rows of article, cell, showings and clicks."""

    def __init__(self, hour: HourOfExposure) -> None:
        self._numbers: dict[str, int] = {}
        self._count, self.rows = 0, array("q")
        for entry in zip(hour.articles, hour.cells, hour.shown, hour.clicks, strict=True):
            self.append(*entry)

    def append(self, article: str, cell: int, shown: int, clicks: int) -> None:
        self.rows.extend((self._number(article), cell, shown, clicks))

    def rename(self, old: str, new: str) -> list[int]:
        """Returns the entries that have changed."""
        articles = np.asarray(self.rows)[::4]
        entries = np.flatnonzero(articles == self._numbers.pop(old))
        articles[entries] = self._number(new)
        return list(entries.tolist())

    def columns(self, numbers: dict[str, int]) -> Integers:
        """With its articles numbered as given."""
        columns, renumbered = np.array(self.rows, np.intp).reshape(-1, 4).T, np.zeros(self._count, np.intp)
        renumbered[list(self._numbers.values())] = list(map(numbers.__getitem__, self._numbers))
        columns[0] = renumbered[columns[0]]
        return columns

    def _number(self, article: str) -> int:
        if article not in self._numbers:
            self._numbers[article] = self._count
            self._count += 1
        return self._numbers[article]


@dataclass(frozen=True)
class Entries:
    """Several hours' entries as arrays. `article` indexes `ids`."""

    ids: list[str]
    article: Integers
    cell: Integers
    hour: Integers
    shown: NDArray[np.float64]
    clicks: NDArray[np.float64]


class Exposure(Stateful):
    # By hours since the epoch.
    hours: Kept[dict[int, HourOfExposure]]
    # Widget and device, by number; None is a free number.
    placements: Kept[list[tuple[str, str] | None]]
    # Events that were past the bound on placements, and were counted together.
    overflow: Kept[int]

    def __init__(self, most_placements: int) -> None:
        self.hours, self.placements, self.overflow = {}, [], 0
        self._most_placements = most_placements
        self.restored()

    def restored(self) -> None:
        self._number_placements()
        self._tables = {number: _Table(hour) for number, hour in self.hours.items()}

    def _number_placements(self) -> None:
        self._numbers = {placement: number for number, placement in enumerate(self.placements) if placement}

    def placement(self, widget: str | None, device: str | None, time: int) -> int:
        self._hour(time)
        key = (widget or "", device or "")
        if key not in self._numbers and len(self._numbers) >= self._most_placements:
            key = OTHER
            self.overflow += 1
        if key not in self._numbers:
            if None not in self.placements:
                self.placements.append(None)
            self._numbers[key] = self.placements.index(None)
            self.placements[self._numbers[key]] = key
        return self._numbers[key]

    def number_of(self, widget: str | None, device: str | None) -> int:
        return self._numbers.get((widget or "", device or ""), self._numbers.get(OTHER, -1))

    def names(self, cell: int) -> tuple[str, str]:
        return self.placements[cell // len(BANDS)] or OTHER

    def add(self, ids: list[str], cells: list[int], time: int, is_click: bool) -> list[int]:
        """Counts a showing, or a click, of each article in its cell. Returns the places that there is no room for."""
        hour, refused = self._hour(time), []
        table, counts = self._tables.get(time // HOUR) or _Table(hour), hour.clicks if is_click else hour.shown
        for place in count_entries(hour.entry_of, counts, table.rows, 2 + is_click, ids, cells):
            article, cell, is_new = ids[place], cells[place], ids[place] not in hour.entry_of
            if len(hour.cells) >= MAX_ENTRIES_PER_HOUR or (is_new and len(hour.entry_of) >= MAX_ARTICLES_PER_HOUR):
                refused.append(place)
                continue
            hour.entry_of.setdefault(article, {}).setdefault(cell, len(hour.cells))
            hour.articles.append(article)
            hour.cells.append(cell)
            hour.shown.append(int(not is_click))
            hour.clicks.append(int(is_click))
            table.append(article, cell, hour.shown[-1], hour.clicks[-1])
        return refused

    def merge(self, old: str, new: str) -> None:
        for number, hour in self.hours.items():
            if cells := hour.entry_of.pop(old, None):
                hour.entry_of[new] = cells | hour.entry_of.get(new, {})
                for entry in self._tables[number].rename(old, new):
                    hour.articles[entry] = new

    def likeliest_cell(
        self, article: str, time: int, widget: str | None, device: str | None, position: int | None
    ) -> int | None:
        """For a click that does not say it all: where the article was lately shown most, given what it does say."""
        for hour in filter(None, (self.hours.get(time // HOUR), self.hours.get(time // HOUR - 1))):
            fitting = [
                (hour.shown[entry], -cell)
                for cell, entry in hour.entry_of.get(article, {}).items()
                if widget in (None, self.names(cell)[0]) and self.names(cell)[1] in ("", device or self.names(cell)[1])
                if hour.shown[entry] and (not position or cell % len(BANDS) == cell_of(0, position))
            ]
            if fitting:
                return -max(fitting)[1]
        return None

    def entries(self, since_hour: int) -> Entries:
        hours = {number: hour for number, hour in sorted(self.hours.items()) if number >= since_hour}
        ids = list(dict.fromkeys(chain.from_iterable(hour.entry_of for hour in hours.values())))
        numbers = dict(zip(ids, range(len(ids)), strict=True))
        parts = [np.empty((4, 0), np.intp), *(self._tables[number].columns(numbers) for number in hours)]
        article, cell, shown, clicks = np.concatenate(parts, axis=1)
        hour = np.array(list(hours), np.intp).repeat([len(each.cells) for each in hours.values()])
        return Entries(ids, article, cell, hour, shown.astype(np.float64), clicks.astype(np.float64))

    def _hour(self, time: int) -> HourOfExposure:
        """An hour from before the history is not kept."""
        hour = self.hours.get(time // HOUR)
        if hour is None:
            hour = self.hours[time // HOUR] = HourOfExposure()
            newest = max(self.hours)
            self.hours = {number: kept for number, kept in self.hours.items() if number > newest - HISTORY_HOURS}
            self._tables = {number: self._tables.get(number) or _Table(hour) for number in self.hours}
            if len(self._numbers) >= self._most_placements:
                used = {cell // len(BANDS) for kept in self.hours.values() for cell in set(kept.cells)}
                self.placements = [key if number in used else None for number, key in enumerate(self.placements)]
                self._number_placements()
        return hour
