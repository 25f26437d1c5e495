"""A reader's portrait, the articles that match it, as columns, and the points that `for-you` gives them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from edgerec.domain.times import DAY
from edgerec.kernels.articles import ArticleColumns, Mask
from edgerec.kernels.counters import DecayedCounter
from edgerec.kernels.decay import growth
from edgerec.kernels.picks import Pick
from edgerec.kernels.readers import ReaderColumns

_DAY = DAY


def label_weights(
    readers: ReaderColumns,
    reader: int,
    descriptions: list[Any],
    now: int,
    depth: int,
    actions: list[tuple[int, float]],
    half_life: float,
) -> dict[str, float]:
    """1 - e^-sum, of the fading weights of the reader's last `depth` actions of each kind on that label."""
    sums: dict[str, float] = {}
    for action, weight in actions:
        for article, time in readers.history(reader, action, depth):
            amount, labels = weight * growth(min(time - now, 0), half_life), descriptions[article].labels
            for label in labels:
                total = sums.get(label, 0.0)
                sums[label] = total + amount
    for label, total in sums.items():
        sums[label] = 1 - math.exp(-total)
    return sums


class Matches:
    def __init__(
        self, table: ArticleColumns, descriptions: list[Any], portrait: dict[str, float], mask: Mask, now: int
    ) -> None:
        """`descriptions` are the article table's."""
        self._table, self._descriptions, self._portrait = table, descriptions, portrait
        self._mask, self._now = mask, now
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

    def add_newest(self, labelled: list[int], count: int, since: int) -> None:
        """Adds the first `count` of these that are inside the mask, and reads no further back than `since`."""
        for article in labelled:
            if count <= 0 or self._table.publish_times[article] < since:
                break
            count -= self._add(article)

    def add_leaders(self, leaders: list[int], count: int, needs_affinity: bool) -> None:
        """Adds the first `count` of these that match and are inside the mask."""
        for article in leaders:
            if count <= 0:
                break
            if not needs_affinity or self._sum(article, self._portrait):
                count -= self._add(article)

    def _add(self, article: int) -> bool:
        """Says whether it is inside the mask."""
        if article not in self.places:
            if not self._mask.allows(article):
                return False
            self.places[article] = len(self._articles)
            self._articles.append(article)
            self.affinities.append(self._sum(article, self._portrait))
            self._ages.append(max(self._now - self._table.publish_times[article], 0))
            self.stories.append(())
            self.resonances.append(1)
            self._points.append(0.0)
        return True

    def _sum(self, article: int, by_label: dict[str, float]) -> float:
        """Of its labels' weights above 0."""
        total, labels = 0.0, self._descriptions[article].labels
        for label in labels:
            weight = by_label.get(label, 0.0)
            total += max(weight, 0.0)
        return total

    def add_stories(self, story_mates: Callable[[str], Sequence[str]], numbers: dict[str, int], depth: int) -> None:
        """Looks at the latest `depth` articles of each one's story."""
        known: dict[str, tuple[list[int], int]] = {}
        for place in range(len(self._articles)):
            ids = story_mates(self._table.ids[self._articles[place]])
            if len(ids) > 1:
                if ids[0] not in known:
                    mates, resonance = [numbers[id] for id in ids[-depth:]], 0
                    for mate in mates:
                        resonance += mate in self.places or self._is_liked(mate)
                    known[ids[0]] = mates, resonance
                self.stories[place], self.resonances[place] = known[ids[0]]

    def _is_liked(self, article: int) -> bool:
        """Whether it has a label that the reader likes, and none that they have muted."""
        is_liked, labels = False, self._descriptions[article].labels
        for label in labels:
            weight = self._portrait.get(label, 0.0)
            if weight < 0:
                return False
            is_liked = is_liked or weight > 0
        return is_liked

    def freshness(self) -> list[float]:
        values: list[float] = []
        for age in self._ages:
            values.append(-(age // _DAY))
        return values

    def popularity(self, votes: DecayedCounter, interests: dict[str, float]) -> list[float]:
        """The root of each one's votes, so that one runaway article leaves the others some points.

        To follow a label is worth the most votes here, or a subject with few readers would never be shown.
        """
        values, most, scale = [], 0.0, votes.as_of(self._now)
        for article in self._articles:
            value = math.sqrt(votes.score(article) * scale)
            values.append(value)
            most = max(most, value)
        if interests:
            for place in range(len(values)):
                values[place] += most * min(self._sum(self._articles[place], interests), 1.0)
        return values

    def award(self, values: list[Any], usual: float, by_label: dict[str, float], least_spread: float) -> None:
        """A property gives 2 points to its best value, 0 to its worst and the rest in proportion, times its weight.

        A best value that leads the worst by less than `least_spread` gets only that part of the points.
        """
        worst = best = values[0]
        for value in values:
            worst, best = min(worst, value), max(best, value)
        if best > worst:
            unit = 2 / max(best - worst, least_spread)
            for place in range(len(self._points)):
                points, value = self._points[place], values[place]
                weight = self._weight(place, usual, by_label) if by_label else usual
                self._points[place] = points + (value - worst) * unit * weight

    def _weight(self, place: int, usual: float, by_label: dict[str, float]) -> float:
        """Each matching label has a say as large as its part of the affinity."""
        weight = usual
        for label in self._descriptions[self._articles[place]].labels:
            if label in by_label and self._portrait[label] > 0:
                weight += (by_label[label] - usual) * self._portrait[label] / self.affinities[place]
        return weight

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
