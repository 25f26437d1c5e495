"""Ratios over readers, with intervals that allow for one reader's many requests and may be watched all day.

The variance is the delta method's, with the reader as the unit. The interval is an asymptotic confidence
sequence: it holds at every moment at once, which makes it about half as wide again as a one-off interval.
"""

from collections.abc import Mapping
from math import log, sqrt
from typing import NamedTuple

from msgspec import Struct

ALPHA, Z95 = 0.05, 1.96
# The intervals are tightest at about this many readers.
TUNED_FOR = 10_000
# Below these, the normal approximation cannot be trusted.
LEAST_READERS, LEAST_SUM = 100, 10


def critical_value(units: int, alpha: float = ALPHA) -> float:
    """What a standard error is multiplied by, in place of 1.96."""
    information = units * (-2 * log(alpha) + log(1 - 2 * log(alpha))) / TUNED_FOR
    return sqrt((1 + 1 / information) * log((information + 1) / alpha**2))


class Ratio(Struct, array_like=True, gc=False):
    """The sum of readers' y over the sum of their n, kept up as each reader's own sums grow."""

    y: float = 0
    n: float = 0
    yy: float = 0
    yn: float = 0
    nn: float = 0

    def move(self, old_y: float, old_n: float, y: float, n: float) -> None:
        self.y += y - old_y
        self.n += n - old_n
        self.yy += y * y - old_y * old_y
        self.yn += y * n - old_y * old_n
        self.nn += n * n - old_n * old_n

    @property
    def value(self) -> float | None:
        return self.y / self.n if self.n else None

    def variance(self, readers: int) -> float | None:
        if readers < LEAST_READERS or self.y < LEAST_SUM or not self.n:
            return None
        ratio = self.y / self.n
        return max(self.yy - 2 * ratio * self.yn + ratio**2 * self.nn, 0) / self.n**2

    def interval(self, readers: int) -> list[float] | None:
        variance = self.variance(readers)
        if variance is None:
            return None
        margin = critical_value(readers) * sqrt(variance)
        return [max(self.y / self.n - margin, 0), self.y / self.n + margin]


class Lift(NamedTuple):
    """Relative: 0.12 is 12 % more."""

    value: float
    interval: list[float] | None


class Comparison:
    """One measure across arms. Each arm's ratio comes with its number of readers."""

    def __init__(self, arms: Mapping[str, tuple[Ratio, int]]) -> None:
        self.arms = arms
        # The 5 % of false winners is shared among all pairs of arms.
        self._alpha = ALPHA / max(len(arms) * (len(arms) - 1) / 2, 1)

    def ranked(self) -> list[str]:
        return sorted(self.arms, key=lambda arm: -self._value(arm))

    def difference(self, arm: str, other: str) -> list[float] | None:
        """The interval of one arm's ratio less the other's."""
        if not (squares := self._squared_margins(arm, other)):
            return None
        gap, margin = self._value(arm) - self._value(other), sqrt(sum(squares))
        return [gap - margin, gap + margin]

    def beats(self, arm: str, other: str) -> bool:
        interval = self.difference(arm, other)
        return interval is not None and interval[0] > 0

    def winner(self) -> str | None:
        leader, *others = self.ranked()
        return leader if others and all(self.beats(leader, other) for other in others) else None

    def lift(self, arm: str, other: str) -> Lift | None:
        """With Fieller's interval: every r for which `a - r * b` may be 0.

        At r = 1 that is the test of `difference`, so the two agree. While b itself may be 0 it has no upper end.
        """
        a, b = self.arms[arm][0].value, self._value(other)
        if a is None or b <= 0:
            return None
        squares = self._squared_margins(arm, other)
        if not squares or (room := b * b - squares[1]) <= 0:
            return Lift(a / b - 1, None)
        margin = sqrt(a * a * squares[1] + room * squares[0])
        return Lift(a / b - 1, [max(a * b - margin, 0) / room - 1, (a * b + margin) / room - 1])

    def _value(self, arm: str) -> float:
        return self.arms[arm][0].value or 0

    def _squared_margins(self, arm: str, other: str) -> tuple[float, float] | None:
        (a, a_readers), (b, b_readers) = self.arms[arm], self.arms[other]
        a_variance, b_variance = a.variance(a_readers), b.variance(b_readers)
        if a_variance is None or b_variance is None:
            return None
        square = critical_value(a_readers + b_readers, self._alpha) ** 2
        return square * a_variance, square * b_variance


def is_split_off(count: int, total: int, share: float) -> bool:
    """Raises a false alarm in about one experiment of a thousand."""
    if total < LEAST_READERS:
        return False
    return abs(count - total * share) > critical_value(total, 0.001) * sqrt(total * share * (1 - share)) + 1


def wilson_interval(successes: int, trials: int) -> list[float] | None:
    """The one-off 95 % interval of a proportion. There is none without trials, or with more successes than trials."""
    if not trials or successes > trials:
        return None
    middle, width = successes + Z95**2 / 2, Z95 * sqrt(successes * (1 - successes / trials) + Z95**2 / 4)
    return [max(middle - width, 0) / (trials + Z95**2), min((middle + width) / (trials + Z95**2), 1)]


def is_over_showings(showings: float, shown_clicks: float, clicks: float) -> bool:
    """Whether a CTR is over showings. A few stray reports must not hide the clicks on all the other lists."""
    return showings > 0 and 2 * shown_clicks >= clicks
