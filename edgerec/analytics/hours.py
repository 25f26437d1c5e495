"""Views and clicks of each article in each hour of the publisher's time zone."""

from collections.abc import Callable, Iterator
from datetime import tzinfo
from typing import Literal

from edgerec.analytics.tally import Tally
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import HOUR, MINUTE, SECOND, to_datetime
from edgerec.kernels.decay import growth

Measure = Literal["clicks", "views"]
Scope = Literal["all", "contest"]
MEASURES: tuple[Measure, ...] = ("clicks", "views")
SCOPES: tuple[Scope, ...] = ("all", "contest")

FORECAST_HALF_LIFE = 8 * MINUTE


def series_name(measure: Measure, scope: Scope) -> str:
    return f"{measure}/{scope}"


class Hours(Stateful):
    # By the hour's start, then by series.
    tallies: Kept[dict[int, dict[str, Tally]]]

    def __init__(self, zone: tzinfo, horizon: int, settled: Callable[[int], int]) -> None:
        """`settled` gives the time that has surely come, if it seems to be that given."""
        self.tallies = {}
        self.zone = zone
        self._horizon = max(horizon, HOUR)
        self._settled = settled
        self._last_start = -HOUR

    def restored(self) -> None:
        # A changed time zone can move the hours by some minutes.
        saved, self.tallies = self.tallies, {}
        for start, tallies in saved.items():
            self.tallies.setdefault(self.start_of(start + HOUR // 2), tallies)

    def start_of(self, time: int) -> int:
        if not 0 <= time - self._last_start < HOUR:
            offset = to_datetime(time, self.zone).utcoffset()
            shift = int(offset.total_seconds()) * SECOND if offset else 0
            self._last_start = time - (time + shift) % HOUR
        return self._last_start

    def add(self, series: str, article: str, time: int) -> None:
        start = self._last_start if 0 <= time - self._last_start < HOUR else self.start_of(time)
        hour = self.tallies.get(start) or self._open(start)
        tally = hour.get(series) or hour.setdefault(series, Tally())
        tally.add(article, growth(time - start, FORECAST_HALF_LIFE))

    def merge(self, old: str, new: str) -> None:
        """Two articles turn out to be one."""
        for hour in self.tallies.values():
            for tally in hour.values():
                if old in tally.counts:
                    tally.merge(old, new)

    def set_back(self, since: int, step: int) -> None:
        """Moves the hours from that of `since` on, adding them to any counts that are there."""
        first = self.start_of(since)
        moved = {start: self.tallies.pop(start) for start in sorted(self.tallies) if start >= first}
        for start, tallies in moved.items():
            hour = self.tallies.setdefault(self.start_of(start - step + HOUR // 2), {})
            for series, tally in tallies.items():
                if hour.setdefault(series, tally) is not tally:
                    hour[series].absorb(tally)

    def tally(self, start: int, measure: Measure, scope: Scope) -> Tally:
        return self.tallies.get(start, {}).get(series_name(measure, scope)) or Tally()

    def summaries(self) -> Iterator[object]:
        """Summarises the tallies that have changed, one at a time."""
        return map(Tally.summary, [each for hour in self.tallies.values() for each in hour.values() if not each.cached])

    def starts(self, now: int) -> list[int]:
        """Every hour from the first with traffic to the present one, empty hours too.

        After a silence longer than the horizon, it ends at the last hour with traffic instead.
        """
        if not self.tallies:
            return []
        newest, present = max(self.tallies), self.start_of(now)
        last = present if 0 < present - newest < self._horizon else newest
        first = max(min(self.tallies), last - (self._horizon // HOUR - 1) * HOUR)
        return [
            time if time in self.tallies else self.start_of(time + HOUR // 2) for time in range(first, last + 1, HOUR)
        ]

    def _open(self, start: int) -> dict[str, Tally]:
        hour = self.tallies[start] = {}
        newest = max(self.tallies)
        since = self._settled(newest) - self._horizon
        self.tallies = {start: hour for start, hour in self.tallies.items() if start > since}
        for start, tallies in self.tallies.items():
            for tally in tallies.values():
                if tally.momentum and start < newest - HOUR:
                    tally.settle_forecast()
        return hour
