"""Each article's nearest neighbours, kept ready to read."""

from collections.abc import Iterable

from edgerec.domain.state import Kept, Stateful

MAX_NEIGHBOURS = 8
# Bounds the work of taking one article out.
MAX_LISTINGS = 256


class Graph(Stateful):
    nearest: Kept[dict[str, tuple[tuple[str, float], ...]]]

    def __init__(self) -> None:
        self.nearest = {}
        self._listed_by: dict[str, dict[str, None]] = {}

    def link(self, article: str, similar: Iterable[tuple[str, float]]) -> None:
        for other, similarity in similar:
            self._offer(article, other, similarity)
            self._offer(other, article, similarity)

    def unlink(self, article: str) -> None:
        for other, _ in self.nearest.pop(article, ()):
            del self._listed_by[other][article]
        for other in self._listed_by.pop(article, ()):
            self.nearest[other] = tuple(edge for edge in self.nearest[other] if edge[0] != article)

    def restored(self) -> None:
        for article, edges in self.nearest.items():
            for other, _ in edges:
                self._listed_by.setdefault(other, {})[article] = None

    def _offer(self, article: str, other: str, similarity: float) -> None:
        edges = self.nearest.get(article, ())
        if len(edges) == MAX_NEIGHBOURS and similarity < edges[-1][1]:
            return
        listings = self._listed_by.setdefault(other, {})
        if len(listings) >= MAX_LISTINGS:
            return
        listings[article] = None
        ranked = sorted([(other, similarity), *edges], key=lambda edge: -edge[1])
        if len(ranked) > MAX_NEIGHBOURS:
            del self._listed_by[ranked.pop()[0]][article]
        self.nearest[article] = tuple(ranked)
