"""A clock that follows traffic, so that a small site remembers longer than a big one.

A count must be both recent and large enough to trust. The square root of the rate strikes that
balance: with a hundredth of the traffic, every half-life is ten times as long.
"""

from math import sqrt

from edgerec.state import Kept, Stateful

# At two views a second, a tick is a millisecond.
USUAL_GAP = 500
SLOWEST, FASTEST = 1 / 40, 8
GAPS_AVERAGED = 100


class TrafficClock(Stateful):
    tick: Kept[float]
    newest: Kept[int]
    mean_gap: Kept[float]
    gaps_seen: Kept[int]

    def __init__(self) -> None:
        self.tick, self.newest = 0.0, 0
        self.mean_gap, self.gaps_seen = USUAL_GAP, 0

    def advance(self, time: int) -> float:
        """Takes a view's time, and returns how many ticks late it is."""
        pace = min(max(sqrt(USUAL_GAP / (self.mean_gap + 1)), SLOWEST), FASTEST)
        if not self.newest:
            self.newest = time
            return 0.0
        gap = time - self.newest
        if gap < 0:
            return -gap * pace
        self.tick += gap * pace
        self.newest = time
        self.gaps_seen = min(self.gaps_seen + 1, GAPS_AVERAGED)
        self.mean_gap += (gap - self.mean_gap) / self.gaps_seen
        return 0.0
