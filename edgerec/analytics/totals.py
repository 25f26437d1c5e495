"""One publisher's running totals, and the stretches of time that its traffic covers."""

from bisect import bisect_right

from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import HOUR

COUNTERS = (
    "views",
    "clicks",
    "shown",
    "engagements",
    "interests",
    "merges",
    "article_updates",
    # Of those: the first on an article, and ones that showed it to be an article known under another name.
    "articles_added",
    "articles_merged",
    "requests",
    "slots",
    "filler_slots",
    "duplicates",
    # Views of articles that no `article` event has described, and of described ones with no date.
    "unknown_views",
    "undated_views",
)
# A longer silence starts a new period.
PERIOD_GAP = HOUR
MAX_PERIODS = 100


class Totals(Stateful):
    counts: Kept[dict[str, int]]
    # Each is [first time, last time]; oldest first.
    periods: Kept[list[list[int]]]

    def __init__(self) -> None:
        self.counts = dict.fromkeys(COUNTERS, 0)
        self.periods = []

    def restored(self) -> None:
        self.counts = dict.fromkeys(COUNTERS, 0) | self.counts

    def add_answers(self, requests: int, slots: int, filler: int) -> None:
        self.counts["requests"] += requests
        self.counts["slots"] += slots
        self.counts["filler_slots"] += filler

    def add_traffic(self, counter: str, time: int) -> None:
        self.counts[counter] += 1
        periods = self.periods
        if periods and periods[-1][0] <= time <= periods[-1][1] + PERIOD_GAP:
            if time > periods[-1][1]:
                periods[-1][1] = time
            return
        at = bisect_right(periods, [time, time])
        periods.insert(at, [time, time])
        for left in (at, at - 1):
            if 0 <= left < len(periods) - 1 and periods[left + 1][0] - periods[left][1] <= PERIOD_GAP:
                self._join(left)
        if len(periods) > MAX_PERIODS:
            self._join(0)

    def set_back(self, since: int, step: int) -> None:
        """Moves all that is dated `since` or later."""
        moved = [[time - step * (time >= since) for time in period] for period in self.periods]
        self.periods = sorted(map(sorted, moved))
        for left in reversed(range(len(self.periods) - 1)):
            while left + 1 < len(self.periods) and self.periods[left + 1][0] - self.periods[left][1] <= PERIOD_GAP:
                self._join(left)

    def _join(self, left: int) -> None:
        _, end = self.periods.pop(left + 1)
        self.periods[left][1] = max(self.periods[left][1], end)
