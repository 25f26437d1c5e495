"""How often each article was shown and clicked in each cell, hour by hour.

A cell is a position in a placement, and a placement is a widget on a kind of device.
"""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import chain

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import HOUR

HISTORY_HOURS = 24
MAX_ENTRIES_PER_HOUR = 20_000
# The first position of each band. Deep positions get few clicks each, so they share cells.
BANDS = (*range(1, 14), 17, 25, 41)
OTHER = ("(other)", "(other)")
Integers = NDArray[np.intp]


def cell_of(placement: int, position: int) -> int:
    return placement * len(BANDS) + bisect_right(BANDS, position) - 1


class HourOfExposure(Struct):
    """An entry for each article and cell, as columns."""

    articles: list[str] = []
    cells: list[int] = []
    shown: list[int] = []
    clicks: list[int] = []
    entry_of: dict[str, dict[int, int]] = {}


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

    def add(self, article: str, cell: int, time: int, shown: int, clicks: int) -> None:
        hour = self._hour(time)
        entries = hour.entry_of.get(article)
        entry = entries.get(cell) if entries else None
        if entry is not None:
            hour.shown[entry] += shown
            hour.clicks[entry] += clicks
        elif len(hour.cells) < MAX_ENTRIES_PER_HOUR:
            hour.entry_of.setdefault(article, {})[cell] = len(hour.cells)
            hour.articles.append(article)
            hour.cells.append(cell)
            hour.shown.append(shown)
            hour.clicks.append(clicks)

    def merge(self, old: str, new: str) -> None:
        for hour in self.hours.values():
            if cells := hour.entry_of.pop(old, None):
                hour.entry_of[new] = cells | hour.entry_of.get(new, {})
                hour.articles = [new if article == old else article for article in hour.articles]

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
        ids = list(dict.fromkeys(article for hour in hours.values() for article in hour.entry_of))
        numbers = {article: number for number, article in enumerate(ids)}
        sizes = [len(hour.cells) for hour in hours.values()]

        def column(name: str) -> list[int]:
            return [value for hour in hours.values() for value in getattr(hour, name)]

        articles = (map(numbers.__getitem__, hour.articles) for hour in hours.values())
        return Entries(
            ids,
            np.fromiter(chain.from_iterable(articles), np.intp, sum(sizes)),
            np.array(column("cells"), np.intp),
            np.array(list(hours), np.intp).repeat(sizes),
            np.array(column("shown"), np.float64),
            np.array(column("clicks"), np.float64),
        )

    def _hour(self, time: int) -> HourOfExposure:
        """An hour from before the history is not kept."""
        hour = self.hours.get(time // HOUR)
        if hour is None:
            hour = self.hours[time // HOUR] = HourOfExposure()
            newest = max(self.hours)
            self.hours = {number: kept for number, kept in self.hours.items() if number > newest - HISTORY_HOURS}
            if len(self._numbers) >= self._most_placements:
                used = {cell // len(BANDS) for kept in self.hours.values() for cell in set(kept.cells)}
                self.placements = [key if number in used else None for number, key in enumerate(self.placements)]
                self.restored()
        return hour
