"""A clock that follows traffic, so that a small site remembers longer than a big one.

A count must be both recent and large enough to trust. The square root of the rate strikes that balance: with a
hundredth of the traffic, every half-life is ten times as long.
"""

import math

# At two views a second, a tick is a millisecond.
_USUAL_GAP = 500.0
_SLOWEST, _FASTEST = 0.025, 8.0
_GAPS_AVERAGED = 100


class TrafficClock:
    KEPT = ("tick", "newest", "mean_gap", "gaps_seen")

    def __init__(self) -> None:
        self.tick, self.newest = 0.0, 0
        self.mean_gap, self.gaps_seen = _USUAL_GAP, 0

    def advance(self, time: int) -> float:
        """Takes a view's time, and returns how many ticks late it is."""
        pace = min(max(math.sqrt(_USUAL_GAP / (self.mean_gap + 1)), _SLOWEST), _FASTEST)
        if not self.newest:
            self.newest = time
            return 0.0
        gap = time - self.newest
        if gap < 0:
            return -gap * pace
        self.tick += gap * pace
        self.newest = time
        self.gaps_seen = min(self.gaps_seen + 1, _GAPS_AVERAGED)
        self.mean_gap += (gap - self.mean_gap) / self.gaps_seen
        return 0.0
