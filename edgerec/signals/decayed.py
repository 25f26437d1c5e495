"""Counters that fade with a half-life, by forward decay.

A hit at time t adds 2^(t / half_life), so passing time never reorders keys and a late hit counts
rightly. Scores are the base-2 logarithm of that sum, which cannot overflow and needs no rescaling.
"""

from collections.abc import Iterator
from math import exp2, log2

from edgerec.signals.ranking import Ranking
from edgerec.state import Kept

CAPACITY = 4000
# A reading can be asked for before the newest hit, when a sender's clock runs ahead.
_MAX_EXPONENT = 64.0


class DecayedCounter(Ranking):
    """Holds the `capacity` strongest keys; it lets a quarter more gather before it drops the weakest."""

    half_life: Kept[int]
    newest: Kept[int]

    def __init__(self, half_life: int, capacity: int = CAPACITY) -> None:
        super().__init__()
        self.half_life = self._wanted_half_life = int(half_life)
        self.newest = 0
        self._capacity = capacity

    def restored(self) -> None:
        # Under a changed setting, every key keeps the value that it had at the newest hit.
        if self.half_life != self._wanted_half_life:
            shift = self.newest / self._wanted_half_life - self.newest / self.half_life
            self.scores = {key: score + shift for key, score in self.scores.items()}
            self.half_life = self._wanted_half_life

    def add(self, key: str, time: int, weight: float = 1.0) -> None:
        """O(1), amortised. `weight` must be above zero."""
        if time > self.newest:
            self.newest = time
        score = time / self.half_life + log2(weight)
        old = self.scores.get(key)
        if old is not None:
            score = score + log2(1 + exp2(old - score)) if score > old else old + log2(1 + exp2(score - old))
        self.put(key, score)
        if old is None and len(self.scores) > self._capacity * 1.25:
            self.keep_best(self._capacity)

    def value(self, key: str, now: int) -> float:
        score = self.scores.get(key)
        return 0.0 if score is None else exp2(min(score - now / self.half_life, _MAX_EXPONENT))

    def strongest(self, now: int) -> Iterator[tuple[str, float]]:
        """Keys with their values at `now`, strongest first."""
        origin = max(now, self.newest - _MAX_EXPONENT * self.half_life) / self.half_life
        self.settle()
        return ((key, exp2(-negated - origin)) for negated, key in self._index)
