"""How each article's teasers have done: clicks against expected clicks, at several time scales.

Two expectations are kept. One is by the slot's usual click rate. The other shares out each click among the articles of
its list, by their slots, so it does not depend on how much a box or a reader clicks at all.
"""

import math

from edgerec.domain.times import HOUR, MINUTE
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.batch import Batch
from edgerec.kernels.columns import Floats, Ints, grow, zeros
from edgerec.kernels.decay import Decay

HALF_LIVES = {"15m": 15 * MINUTE, "1h": HOUR, "4h": 4 * HOUR, "24h": 24 * HOUR}
_SCALES = len(HALF_LIVES)
# An article's sums are these, for one time scale after another.
_CLICKS, _BY_RATE, _BY_SHARE, _KINDS = range(4)
_WIDTH = _SCALES * _KINDS
# A ratio is smoothed as if this many further clicks had come as expected.
_PRIOR_CLICKS = 2.0


class TeaserCounts:
    """Article 0 holds the sums of all."""

    KEPT = ("sums", "first_shown", "last_shown", "landmarks")

    def __init__(self, articles: ArticleColumns) -> None:
        self._articles = articles
        self.sums: Floats = zeros("f", _WIDTH)
        self.first_shown: Ints = zeros("q")
        self.last_shown: Ints = zeros("q")
        self.landmarks: Floats = zeros("d", _SCALES)
        self._decays = [Decay(half_life) for half_life in HALF_LIVES.values()]
        # What a hit weighs on each time scale, and what each sum is multiplied by, at the time last asked for.
        self._weights: Floats = zeros("d", _SCALES)
        self._factors: Floats = zeros("d", _WIDTH)
        self.restored()

    def restored(self) -> None:
        for decay in self._decays:
            decay.landmarks = self.landmarks

    def knows(self, article: int) -> bool:
        """Sums from before its first sight are of an earlier article with that number."""
        return 0 < article < len(self.last_shown) and self.last_shown[article] >= self._articles.first_seen[article] > 0

    def show(self, articles: list[int], rates: list[float], time: int) -> None:
        self._weigh(time)
        for place in range(len(articles)):
            article = articles[place]
            if not self.knows(article):
                self._open(article, time)
            self.last_shown[article] = max(self.last_shown[article], time)
            self._add(article, _BY_RATE, rates[place])

    def click(self, articles: list[int], rates: list[float], chosen: int, time: int) -> None:
        """`chosen` is a place in the list."""
        total = sum(rates)
        self._weigh(time)
        for place in range(len(articles)):
            if self.knows(articles[place]):
                self._add(articles[place], _BY_SHARE, rates[place] / total)
                self._add(articles[place], _CLICKS, place == chosen)

    def merge(self, old: int, new: int) -> None:
        """Two articles turn out to be one."""
        if self.knows(old):
            if not self.knows(new):
                self._open(new, self.first_shown[old])
            self.last_shown[new] = max(self.last_shown[new], self.last_shown[old], self._articles.first_seen[new])
            self.last_shown[old] = 0
            for place in range(_WIDTH):
                self.sums[new * _WIDTH + place] += self.sums[old * _WIDTH + place]

    def read_at(self, now: int) -> None:
        """Sets the time for `describe`."""
        for scale in range(_SCALES):
            decay, at = self._decays[scale], scale * _KINDS
            fading = self._factors[at + _CLICKS] = decay.fading(scale, now)
            # Expected clicks are scaled so that, over all articles, they equal the clicks.
            clicks = self.sums[at + _CLICKS] * fading + _PRIOR_CLICKS
            for kind in range(_BY_RATE, _KINDS):
                self._factors[at + kind] = fading * clicks / (self.sums[at + kind] * fading + _PRIOR_CLICKS)

    def describe(self, article: int, batch: Batch, column: int) -> None:
        """Writes three rows for each time scale: clicks over each expectation, and the root of 1 + the first."""
        is_known = self.knows(article)
        for scale in range(_SCALES):
            at = scale * _KINDS
            clicks = by_rate = by_share = 0.0
            if is_known:
                clicks = self.sums[article * _WIDTH + at + _CLICKS] * self._factors[at + _CLICKS]
                by_rate = self.sums[article * _WIDTH + at + _BY_RATE] * self._factors[at + _BY_RATE]
                by_share = self.sums[article * _WIDTH + at + _BY_SHARE] * self._factors[at + _BY_SHARE]
            batch.inputs[at, column] = (clicks + _PRIOR_CLICKS) / (by_rate + _PRIOR_CLICKS)
            batch.inputs[at + 1, column] = (clicks + _PRIOR_CLICKS) / (by_share + _PRIOR_CLICKS)
            batch.inputs[at + 2, column] = math.sqrt(1 + by_rate)

    def _weigh(self, time: int) -> None:
        for scale in range(_SCALES):
            decay = self._decays[scale]
            factor = decay.renew(scale, time)
            if factor != 1:
                for row in range(len(self.sums) // _WIDTH):
                    for cell in range(row * _WIDTH + scale * _KINDS, row * _WIDTH + (scale + 1) * _KINDS):
                        # What has faded this far would become a denormal number, which is slow.
                        self.sums[cell] = self.sums[cell] * factor if self.sums[cell] * factor > 1e-20 else 0
            self._weights[scale] = decay.weight(scale, time)

    def _add(self, article: int, kind: int, amount: float) -> None:
        for scale in range(_SCALES):
            self.sums[article * _WIDTH + scale * _KINDS + kind] += amount * self._weights[scale]
            self.sums[scale * _KINDS + kind] += amount * self._weights[scale]

    def _open(self, article: int, time: int) -> None:
        if article >= len(self.last_shown):
            grow(self, ("first_shown", "last_shown"), article + 1)
            grow(self, ("sums",), len(self.last_shown) * _WIDTH)
        self.first_shown[article] = time
        self.last_shown[article] = max(time, self._articles.first_seen[article])
        for place in range(_WIDTH):
            self.sums[article * _WIDTH + place] = 0
