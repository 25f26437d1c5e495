"""Views and clicks of each article in each hour of the publisher's time zone, for the last eight days."""

import heapq
from datetime import tzinfo
from typing import Literal

from msgspec import Struct

from edgerec.state import Kept, Stateful
from edgerec.times import DAY, HOUR, SECOND, to_datetime

Measure = Literal["clicks", "views"]
Scope = Literal["all", "contest"]
MEASURES: tuple[Measure, ...] = ("clicks", "views")
SCOPES: tuple[Scope, ...] = ("all", "contest")

TOP = 6
HORIZON = 8 * DAY
# Further articles of one hour count in its total only.
MAX_ARTICLES_PER_HOUR = 20_000


class Tally(Struct, omit_defaults=True):
    total: int = 0
    counts: dict[str, int] = {}
    # The top six, until the next count.
    ranked: list[tuple[str, int]] | None = None

    def add(self, article: str) -> None:
        self.total += 1
        self.ranked = None
        if article in self.counts:
            self.counts[article] += 1
        elif len(self.counts) < MAX_ARTICLES_PER_HOUR:
            self.counts[article] = 1

    def top(self) -> list[tuple[str, int]]:
        """Equal counts go by id."""
        if self.ranked is None:
            least = min(heapq.nlargest(TOP, self.counts.values()), default=0)
            leaders = [(-count, article) for article, count in self.counts.items() if count >= least]
            self.ranked = [(article, -negated) for negated, article in heapq.nsmallest(TOP, leaders)]
        return self.ranked

    def top_ids(self) -> set[str]:
        return {article for article, _ in self.top()}

    def share(self) -> float | None:
        """The top six's part of the hour."""
        return sum(count for _, count in self.top()) / self.total if self.total else None


def jaccard(first: Tally, second: Tally) -> float | None:
    """How alike two top sixes are. An empty hour has no value."""
    a, b = first.top_ids(), second.top_ids()
    return len(a & b) / len(a | b) if a and b else None


class Hours(Stateful):
    # By the hour's start, then by "measure/scope".
    tallies: Kept[dict[int, dict[str, Tally]]]

    def __init__(self, zone: tzinfo) -> None:
        self.tallies = {}
        self.zone = zone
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

    def add(self, measure: Measure, article: str, time: int, in_contest: bool) -> None:
        start = self.start_of(time)
        hour = self.tallies.get(start)
        if hour is None:
            hour = self.tallies[start] = {}
            oldest = max(self.tallies) - HORIZON
            self.tallies = {start: hour for start, hour in self.tallies.items() if start > oldest}
        for key in (f"{measure}/all", f"{measure}/contest") if in_contest else (f"{measure}/all",):
            (hour.get(key) or hour.setdefault(key, Tally())).add(article)

    def tally(self, start: int, measure: Measure, scope: Scope) -> Tally:
        return self.tallies.get(start, {}).get(f"{measure}/{scope}") or Tally()

    def starts(self, now: int) -> list[int]:
        """Every hour from the first with traffic to the present one, empty hours too.

        After a silence longer than the horizon, it ends at the last hour with traffic instead.
        """
        if not self.tallies:
            return []
        newest, present = max(self.tallies), self.start_of(now)
        last = present if 0 < present - newest < HORIZON else newest
        first = max(min(self.tallies), last - HORIZON + HOUR)
        return [self.start_of(time + HOUR // 2) for time in range(first, last + 1, HOUR)]
