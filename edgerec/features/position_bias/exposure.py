"""How often each article was shown and clicked in each cell, hour by hour.

A cell is a position in a placement, and a placement is a widget on a kind of device.
"""

from array import array
from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, repeat
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from edgerec.catalogue import Catalogue
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.steps import Steps
from edgerec.domain.times import HOUR
from edgerec.kernels.keys import key_of
from edgerec.kernels.trends import count_entries

HISTORY_HOURS = 24
MAX_ENTRIES_PER_HOUR, MAX_ARTICLES_PER_HOUR = 20_000, 4000
# The first position of each band. Deep positions get few clicks each, so they share cells.
BANDS = (*range(1, 14), 17, 25, 41)
OTHER = ("(other)", "(other)")
Integers = NDArray[np.intp]
Reals = NDArray[np.float64]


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
    """A copy of an hour's entries that NumPy reads without a loop: rows of member, cell, showings and clicks.

    Members are the hour's articles, in order of their first entry. After a merge, two may be one article.
    """

    def __init__(self, hour: HourOfExposure) -> None:
        self.rows = array("q")
        # By member: its id, that id's key, and the catalogue's number for it when that was last looked up.
        self.ids: list[str] = []
        self.keys, self._numbers = array("q"), array("q")
        self._members: dict[str, int] = {}
        for entry in zip(hour.articles, hour.cells, hour.shown, hour.clicks, strict=True):
            self.append(*entry)

    def append(self, article: str, cell: int, shown: int, clicks: int) -> None:
        if (member := self._members.get(article)) is None:
            member = self._members[article] = len(self.ids)
            self.ids.append(article)
            self.keys.append(key_of(article))
            self._numbers.append(0)
        self.rows.extend((member, cell, shown, clicks))

    def rename(self, old: str, new: str) -> list[int]:
        """Returns the entries that have changed."""
        self._members.setdefault(new, self._members.pop(old))
        is_renamed = np.asarray(self.keys) == key_of(old)
        for member in np.flatnonzero(is_renamed).tolist():
            self.ids[member], self.keys[member] = new, key_of(new)
        return list(np.flatnonzero(is_renamed[np.asarray(self.rows)[::4]]).tolist())

    def copy_to(self, entries: "Entries", articles: Integers) -> None:
        """Its first rows, as many as there is room for. `articles` are by member."""
        rows = np.asarray(self.rows).reshape(-1, 4)[: len(entries.cell)]
        entries.article[:], entries.cell[:] = articles[rows[:, 0]], rows[:, 1]
        entries.shown[:], entries.clicks[:] = rows[:, 2], rows[:, 3]

    def numbers(self, catalogue: Catalogue) -> Integers:
        """By member: the catalogue's number, or 0 for an article that it has forgotten."""
        numbers = np.asarray(self._numbers)
        stale = np.flatnonzero(np.asarray(catalogue.columns.keys)[numbers] != np.asarray(self.keys))
        numbers[stale] = list(map(catalogue.numbers.get, map(self.ids.__getitem__, stale.tolist()), repeat(0)))
        return numbers.astype(np.intp)


@dataclass(frozen=True)
class Entries:
    """Entries as arrays. Their articles are numbered from 0, in order of first entry."""

    article: Integers
    cell: Integers
    shown: Reals
    clicks: Reals
    # By article: a row of premium and video, as 0 or 1.
    flags: Reals

    def part(self, places: slice | Integers) -> "Entries":
        return Entries(self.article[places], self.cell[places], self.shown[places], self.clicks[places], self.flags)


@dataclass(frozen=True)
class History:
    """A copy of several hours' entries."""

    entries: Entries
    # Where each hour's entries are, oldest first.
    hours: dict[int, slice]
    # By article: the catalogue's number or 0, and where its id is, as an hour's place and a member of that hour.
    numbers: Integers
    _homes: Integers
    _members: Integers
    _ids: list[list[str]]

    def ids(self, articles: Integers) -> list[str]:
        places = zip(self._homes[articles].tolist(), self._members[articles].tolist(), strict=True)
        return [self._ids[home][member] for home, member in places]


def _first_places(numbers: Integers, keys: Integers) -> Integers:
    """For each member of several hours, the place of the first that is the same article. It takes no sort."""
    if (is_forgotten := numbers == 0).any():
        numbers = numbers.copy()
        numbers[is_forgotten] = numbers.max() + 1 + np.unique(keys[is_forgotten], return_inverse=True)[1]
    firsts = np.empty(numbers.max(initial=0) + 1, np.int32)
    # Of several values for one index, the last is assigned.
    firsts[numbers[::-1]] = np.arange(len(numbers))[::-1]
    return firsts[numbers].astype(np.intp)


def _joined(parts: list[Any]) -> Integers:
    return np.concatenate([np.empty(0, np.intp), *parts], dtype=np.intp)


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
        band = cell_of(0, position) if position else None
        for hour in filter(None, (self.hours.get(time // HOUR), self.hours.get(time // HOUR - 1))):
            fitting = []
            for cell, entry in hour.entry_of.get(article, {}).items():
                if (band is None or cell % len(BANDS) == band) and hour.shown[entry]:
                    own_widget, own_device = self.names(cell)
                    if widget in (None, own_widget) and own_device in ("", device or own_device):
                        fitting.append((hour.shown[entry], -cell))
            if fitting:
                return -max(fitting)[1]
        return None

    def history(self, since_hour: int, catalogue: Catalogue) -> Steps[History]:
        """Entries that are added between its steps are left out."""
        tables = {number: table for number, table in sorted(self._tables.items()) if number >= since_hour}
        for table in tables.values():
            table.numbers(catalogue)
            yield
        numbers = _joined([table.numbers(catalogue) for table in tables.values()])
        keys = _joined([table.keys for table in tables.values()])
        starts = np.cumsum([0, *(len(table.ids) for table in tables.values())])
        bounds = list(accumulate((len(table.rows) // 4 for table in tables.values()), initial=0))
        hours = dict(zip(tables, map(slice, bounds, bounds[1:]), strict=True))
        yield
        first_places = _first_places(numbers, keys)
        is_first = first_places == np.arange(len(numbers))
        articles, firsts = (np.cumsum(is_first) - 1)[first_places], np.flatnonzero(is_first)
        yield
        numbers, flags = numbers[firsts], np.empty((len(firsts), 2))
        for place, column in enumerate((catalogue.columns.is_premium, catalogue.columns.is_video)):
            flags[:, place] = np.asarray(column)[numbers] != 0
        size = bounds[-1]
        entries = Entries(np.empty(size, np.intp), np.empty(size, np.intp), np.empty(size), np.empty(size), flags)
        for table, start, places in zip(tables.values(), starts.tolist(), hours.values(), strict=False):
            yield
            table.copy_to(entries.part(places), articles[start:])
        homes = np.arange(len(tables)).repeat(np.diff(starts))[firsts]
        return History(entries, hours, numbers, homes, firsts - starts[homes], [table.ids for table in tables.values()])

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
