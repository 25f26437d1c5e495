"""Pays for learning steps out of the views, which bounds their cost at any event rate, the same in every replay."""

from edgerec.domain.times import SECOND
from edgerec.kernels.clock import TrafficClock
from edgerec.kernels.context import Context

MOST_SAVED_STEPS = 1000
_MOST_SAVED_STEPS = MOST_SAVED_STEPS
# A site with one view in this time learns from all of them.
_QUIET_GAP = 10 * SECOND
# Lists are mostly asked for on an article, so only one in this many first pages of a visit is learned from.
_ENTRY_SAMPLING = 16


class LearningBudget:
    KEPT = ("saved_steps", "entries")

    def __init__(self, clock: TrafficClock, learn_share: float, learn_every: float) -> None:
        self._clock, self._learn_share, self._learn_every = clock, learn_share, learn_every
        self.saved_steps: float = MOST_SAVED_STEPS
        self.entries = 0

    def advance(self, time: int) -> float:
        """Moves the clock on for a vote, and returns how many ticks late it is.

        Each vote earns a share of a step: more on a quiet site, and less on a very busy one.
        """
        gap = self._clock.mean_gap
        earned = min(max(self._learn_share, gap / _QUIET_GAP), gap / self._learn_every)
        self.saved_steps = min(self.saved_steps + earned, _MOST_SAVED_STEPS)
        return self._clock.advance(time)

    def samples(self, before: Context) -> bool:
        """Counts a view, and says whether to learn from it."""
        self.entries += not before.page_key
        is_wanted = before.page_key != 0 or self.entries % _ENTRY_SAMPLING == 0
        return is_wanted and self.saved_steps >= 1 and not before.is_revisit
