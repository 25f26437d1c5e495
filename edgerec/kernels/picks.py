"""What strategies give and re-ranking takes."""

from collections.abc import Callable, Iterator
from typing import Literal

from edgerec.kernels.articles import Mask

Origin = Literal["strategy", "filler", "pin", "boost", "exploration"]
# The best `count` articles inside a mask, with their scores at a time.
Top = Callable[[Mask, int, int], list[tuple[int, float]]]


class Pick:
    def __init__(self, article: int, score: float, reason: str, origin: Origin = "strategy") -> None:
        self.article, self.score, self.reason, self.origin = article, score, reason, origin


def read_ranking(top: Top, mask: Mask, count: int, now: int, reason: str, origin: Origin) -> Iterator[Pick]:
    """Reads `count` articles at first, and then ever further. The mask may narrow in between."""
    given: dict[int, float] = {}
    while True:
        found = top(mask, count, now)
        for article, score in found:
            if article not in given:
                yield Pick(article, score, reason, origin)
        if len(found) < count:
            return
        given.update(found)
        count *= 4
