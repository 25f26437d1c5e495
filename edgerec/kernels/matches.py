"""The articles that match a reader's portrait, as columns, and the points that `for-you` gives them."""

from collections.abc import Sequence
from typing import Any

from edgerec.kernels.articles import ArticleColumns, Mask


class Matches:
    def __init__(self, table: ArticleColumns, descriptions: list[Any], portrait: dict[str, float], now: int) -> None:
        """`descriptions` are the article table's."""
        self._table, self._descriptions, self._portrait, self._now = table, descriptions, portrait, now
        # By article: its place in the columns.
        self.places: dict[int, int] = {}
        # The label that each matches best by, and its weight in the portrait.
        self.labels: list[str] = []
        self.affinities: list[float] = []
        self.ages: list[int] = []
        # The latest articles of its story, and how many of them match this reader.
        self.stories: list[Sequence[int]] = []
        self.resonances: list[int] = []
        self._points: list[float] = []

    def add(self, labelled: Sequence[int], mask: Mask, count: int, needs_affinity: bool) -> None:
        """Looks at the first `count` of these that are inside the mask."""
        for article in labelled:
            if count <= 0:
                break
            if mask.allows(article):
                count -= 1
                if article not in self.places:
                    self._add(article, needs_affinity)

    def _add(self, article: int, needs_affinity: bool) -> None:
        affinity, best = 0.0, ""
        for label in self._descriptions[article].labels:
            weight = self._portrait.get(label, 0.0)
            if weight > affinity:
                affinity, best = weight, label
        if affinity or not needs_affinity:
            self.places[article] = len(self.places)
            self.labels.append(best)
            self.affinities.append(affinity)
            self.ages.append(max(self._now - self._table.publish_times[article], 0))
            self.stories.append(())
            self.resonances.append(1)
            self._points.append(0.0)

    def award(self, values: Sequence[float], weights: Sequence[float]) -> None:
        """A property gives 2 points to its best value, 0 to its worst and the rest in proportion, times its weight."""
        worst, best = min(values), max(values)
        if best > worst:
            unit = 2 / (best - worst)
            for place in range(len(self._points)):
                points, value, weight = self._points[place], values[place], weights[place]
                self._points[place] = points + (value - worst) * unit * weight

    def in_order(self) -> list[tuple[int, int, int, int]]:
        """Minus the points in tenths, the age, the place and the article, sorted. So ties go to the fresher."""
        rows = []
        for article, place in self.places.items():
            rows.append((-round(self._points[place] * 10), self.ages[place], place, article))
        rows.sort()
        return rows
