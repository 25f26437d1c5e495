"""The articles that match a reader's portrait, as columns, and the points that `for-you` gives them."""

import math
from collections.abc import Sequence
from typing import Any

from edgerec.domain.times import DAY
from edgerec.kernels.articles import ArticleColumns, Mask
from edgerec.kernels.counters import DecayedCounter
from edgerec.kernels.picks import Pick

_DAY = DAY
_EVERY_ARTICLE = Mask()


class Matches:
    def __init__(
        self, table: ArticleColumns, descriptions: list[Any], portrait: dict[str, float], mask: Mask, now: int
    ) -> None:
        """`descriptions` are the article table's."""
        self._table, self._descriptions, self._portrait = table, descriptions, portrait
        self._mask, self._now = mask, now
        self.needs_affinity = True
        # By article: its place in the columns.
        self.places: dict[int, int] = {}
        self._articles: list[int] = []
        self.affinities: list[float] = []
        self._ages: list[int] = []
        # The latest articles of its story, and how many of them match this reader.
        self.stories: list[Sequence[int]] = []
        self.resonances: list[int] = []
        # None once it has been taken.
        self._points: list[Any] = []

    def add_first(self, labelled: list[int], count: int) -> None:
        """Adds the first `count` of these that are inside the mask. They all match."""
        for article in labelled:
            if count <= 0:
                break
            if self._mask.allows(article):
                count -= 1
                if article not in self.places:
                    self._add(article, self._sum(article, self._portrait))

    def add_leaders(self, votes: DecayedCounter, count: int) -> None:
        """Adds those that match, of the `count` with the most votes on the whole site."""
        for article, _ in votes.top(_EVERY_ARTICLE, count, self._now):
            affinity = self._sum(article, self._portrait)
            if (affinity or not self.needs_affinity) and article not in self.places and self._mask.allows(article):
                self._add(article, affinity)

    def _add(self, article: int, affinity: float) -> None:
        self.places[article] = len(self._articles)
        self._articles.append(article)
        self.affinities.append(affinity)
        self._ages.append(max(self._now - self._table.publish_times[article], 0))
        self.stories.append(())
        self.resonances.append(1)
        self._points.append(0.0)

    def _sum(self, article: int, by_label: dict[str, float]) -> float:
        """Of its labels' weights above 0."""
        total = 0.0
        for label in self._descriptions[article].labels:
            weight = by_label.get(label, 0.0)
            total += max(weight, 0.0)
        return total

    def freshness(self) -> list[float]:
        values: list[float] = []
        for age in self._ages:
            values.append(-(age // _DAY))
        return values

    def popularity(self, votes: DecayedCounter, interests: dict[str, float]) -> list[float]:
        """The root of each one's votes, so that one runaway article leaves the others some points.

        To follow a label is worth the most votes here, or a subject with few readers would never be shown.
        """
        values, most = [], 0.0
        for article in self._articles:
            value = math.sqrt(votes.value(article, self._now))
            values.append(value)
            most = max(most, value)
        if interests:
            for place in range(len(values)):
                values[place] += most * min(self._sum(self._articles[place], interests), 1.0)
        return values

    def weights(self, usual: float, by_label: dict[str, float]) -> list[float]:
        """A property's weight for each article. Each label has a say as large as its part of the affinity."""
        weights = [usual] * len(self._articles)
        if by_label:
            for place in range(len(weights)):
                for label in self._descriptions[self._articles[place]].labels:
                    if label in by_label and self._portrait.get(label, 0.0) > 0:
                        weights[place] += (by_label[label] - usual) * self._portrait[label] / self.affinities[place]
        return weights

    def award(self, values: list[Any], weights: list[float], least_spread: float) -> None:
        """A property gives 2 points to its best value, 0 to its worst and the rest in proportion, times its weight.

        A best value that leads the worst by less than `least_spread` gets only that part of the points.
        """
        worst = best = values[0]
        for value in values:
            worst, best = min(worst, value), max(best, value)
        if best > worst:
            unit = 2 / max(best - worst, least_spread)
            for place in range(len(self._points)):
                points, value, weight = self._points[place], values[place], weights[place]
                self._points[place] = points + (value - worst) * unit * weight

    def take_best(self, reason: str) -> Pick | None:
        """By points in tenths, and then the fresher. A list needs only a few, so the rest are never sorted."""
        best, most, least_age = -1, 0.0, 0
        for place in range(len(self._points)):
            if self._points[place] is not None:
                points, age = self._points[place], self._ages[place]
                tenths = math.floor(points * 10 + 0.5)
                if best < 0 or tenths > most or (tenths == most and age < least_age):
                    best, most, least_age = place, tenths, age
        if best < 0:
            return None
        self._points[best] = None
        return Pick(self._articles[best], most / 10, reason)
