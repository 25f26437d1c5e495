"""Forward decay (Cormode et al., 2009), which every fading count uses.

A hit at time t is stored with the weight 2^((t - landmark) / half_life), and a sum is scaled to the present when it
is read. So passing time changes no stored value and no order, and a late hit counts rightly.
"""

import math

from edgerec.kernels.columns import Floats, grow, zeros

# A landmark moves up before weights pass 2 to this power, which keeps them precise in 32 bits.
_MOST_HALF_LIVES = 8.0
# Bounds a reading from before the newest hit, as when a sender's clock runs ahead.
_GREATEST_EXPONENT = 64.0


def growth(elapsed: float, half_life: float) -> float:
    """The weight of a hit that comes this long after the landmark."""
    return math.exp2(min(elapsed / half_life, _GREATEST_EXPONENT))


class Decay:
    """A half-life, and a landmark for each row of counts."""

    KEPT = ("landmarks",)

    def __init__(self, half_life: float) -> None:
        self.half_life = half_life
        self.landmarks: Floats = zeros("d")

    def restart(self, row: int, time: float) -> None:
        """Says that the row's counts are their own values at this time."""
        if row >= len(self.landmarks):
            grow(self, ("landmarks",), row + 1)
        self.landmarks[row] = time

    def renew(self, row: int, time: float) -> float:
        """Moves the landmark up for a hit at this time, if that is due. Returns what the row must be multiplied by.

        The factor is a power of two, so counts keep their order and their ties.
        """
        half_lives = self.age(row, time)
        if half_lives <= _MOST_HALF_LIVES:
            return 1.0
        half_lives = math.floor(half_lives)
        self.landmarks[row] += half_lives * self.half_life
        return math.exp2(-half_lives)

    def weight(self, row: int, time: float) -> float:
        return growth(time - self.landmarks[row], self.half_life)

    def fading(self, row: int, now: float) -> float:
        """What a stored count is multiplied by, to give its value now."""
        return growth(self.landmarks[row] - now, self.half_life)

    def age(self, row: int, now: float) -> float:
        """Of the landmark, in half-lives."""
        return (now - self.landmarks[row]) / self.half_life
