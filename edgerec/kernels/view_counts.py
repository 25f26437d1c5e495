"""A decayed count of the views of each active article."""

from edgerec.kernels import vectors
from edgerec.kernels.columns import Floats, grow, zeros
from edgerec.kernels.decay import Decay


class ViewCounts:
    """Counts by a small number: an active slot, or a category's code. Times are ticks of the traffic clock."""

    KEPT = ("counts", "total", "decay")

    def __init__(self, half_life: float, is_onward: bool, retrieval_weight: float) -> None:
        # It counts only views that came from another article.
        self.is_onward = is_onward
        self.retrieval_weight = retrieval_weight
        self.counts: Floats = zeros("f")
        # Of all views, those of evicted articles too.
        self.total = 0.0
        self.decay = Decay(half_life)

    def reserve(self, size: int) -> None:
        if size > len(self.counts):
            grow(self, ("counts",), size)

    def add(self, slot: int, weight: float, tick: float, lateness: float) -> None:
        factor = self.decay.renew(0, tick)
        if factor != 1:
            vectors.rescale(self.counts, 0, len(self.counts), factor)
            self.total *= factor
        weight *= self.decay.weight(0, tick - lateness)
        self.counts[slot] += weight
        self.total += weight
