"""The click model's inputs: how each candidate's teasers have done, what this reader has seen of it, and the view
model's score and inputs.

Its loops run over a batch's columns and over room that it has reserved, so they have no bounds checks of their own.
"""

import math

import numpy as np

from edgerec.domain.times import HOUR
from edgerec.kernels.batch import INPUT_BOUND, Batch, batch_of
from edgerec.kernels.columns import Floats, zeros
from edgerec.kernels.impressions import Impressions
from edgerec.kernels.readers import ReaderColumns
from edgerec.kernels.retrieval import Retrieval
from edgerec.kernels.teasers import HALF_LIVES, TeaserCounts

# With the linear term that makes 32 rows, which suits the matrix product.
HIDDEN = 31
# In the order of their rows, each with its weight before anything is learned. The view model's inputs follow.
CLICK_FEATURES = {
    **{
        f"{name}_{scale}": weight
        for scale in HALF_LIVES
        for name, weight in (("click_rate", 0.1), ("click_share", 0.15), ("showings", 0))
    },
    "since_first_shown": -0.2,
    "since_last_shown": 0,
    "times_skipped": -0.2,
    "since_skipped": 0,
    "since_read": 0,
    "never_shown": 0,
    "was_read": 0,
    "view_model": 0.35,
}
_OWN = len(CLICK_FEATURES)
_RATIOS = _OWN - 3
_SCALES, _HOUR = len(HALF_LIVES), HOUR
# What a showing changes, so that it must be noted before: a count, and hours since three things, or below 0 never.
_TIMES_SKIPPED, _SINCE_SKIPPED, _SINCE_READ, _SINCE_SHOWN, _RECALLED = range(5)
_INPUT_BOUND = INPUT_BOUND
_log = np.log


class ClickFeatures:
    def __init__(
        self, retrieval: Retrieval, teasers: TeaserCounts, readers: ReaderColumns, impressions: Impressions
    ) -> None:
        self._retrieval, self._teasers, self._readers, self._impressions = retrieval, teasers, readers, impressions
        self._recalled: Floats = zeros("f", 64 * _RECALLED)

    def show(self, articles: list[int], rates: list[float], reader: int, time: int) -> bytes:
        """Counts a list's showing. Returns what `build` needs to see its articles as they were before it."""
        self._reserve(len(articles))
        for place in range(len(articles)):
            self._recall(place, articles[place], reader, time)
            if reader:
                self._impressions.add(reader, articles[place], time, 1)
        self._teasers.show(articles, rates, time)
        return bytes(memoryview(self._recalled)[: len(articles) * _RECALLED])

    def build(self, views: Batch, reader: int, now: int, before: bytes | None) -> Batch:
        """For the retrieval's candidates, which the view model has scored in `views`."""
        size, view_inputs = views.size, len(views.inputs) - 1
        batch = batch_of(_OWN + view_inputs, size, _RATIOS, HIDDEN)
        if size != self._retrieval.count:
            raise IndexError("the batch has other candidates")
        self._reserve(size)
        if before is not None:
            memoryview(self._recalled)[: size * _RECALLED] = memoryview(before).cast("f")
        self._teasers.read_at(now)
        mean = 0.0
        for column in range(size):
            mean += views.scores[column] / size
        for column in range(size):
            article = self._retrieval.articles[column]
            if before is None:
                self._recall(column, article, reader, now)
            self._describe(batch, column, article, now)
            batch.inputs[_OWN - 1, column] = min(max(views.scores[column] - mean, -_INPUT_BOUND), _INPUT_BOUND)
        _log(batch.ratios, batch.ratios)
        batch.take_inputs(views, _OWN)
        return batch

    def _describe(self, batch: Batch, column: int, article: int, now: int) -> None:
        """All but the last three are written as ratios, whose logarithms are taken afterwards."""
        teasers, at, row = self._teasers, column * _RECALLED, 3 * _SCALES
        teasers.describe(article, batch, column)
        since_shown, since_read = self._recalled[at + _SINCE_SHOWN], self._recalled[at + _SINCE_READ]
        since_first = (now - teasers.first_shown[article]) / _HOUR if since_shown >= 0 and teasers.knows(article) else 0
        batch.inputs[row, column] = math.sqrt((max(since_first, 0) + 0.25) / 4)
        batch.inputs[row + 1, column] = math.sqrt(1 + 10 * max(since_shown, 0))
        batch.inputs[row + 2, column] = 1 + self._recalled[at + _TIMES_SKIPPED]
        batch.inputs[row + 3, column] = _lately(self._recalled[at + _SINCE_SKIPPED])
        batch.inputs[row + 4, column] = _lately(since_read)
        batch.inputs[row + 5, column] = since_shown < 0
        batch.inputs[row + 6, column] = since_read >= 0

    def _recall(self, place: int, article: int, reader: int, now: int) -> None:
        impressions, at = self._impressions, place * _RECALLED
        cell, read_at = impressions.find(reader, article), self._readers.viewed_at(reader, article)
        self._recalled[at + _TIMES_SKIPPED] = impressions.count(cell, now) if cell >= 0 else 0
        self._recalled[at + _SINCE_SKIPPED] = _hours_since(impressions.times[cell] if cell >= 0 else 0, now)
        self._recalled[at + _SINCE_READ] = _hours_since(read_at, now)
        shown_at = self._teasers.last_shown[article] if self._teasers.knows(article) else 0
        self._recalled[at + _SINCE_SHOWN] = _hours_since(shown_at, now)

    def _reserve(self, size: int) -> None:
        if size * _RECALLED > len(self._recalled):
            self._recalled = zeros("f", size * _RECALLED)


def _hours_since(time: int, now: int) -> float:
    return max(now - time, 0) / _HOUR if time else -1


def _lately(hours: float) -> float:
    """1 for never or long ago, and about 20 for just now."""
    return math.sqrt(1 + 24 / (hours + 0.05)) if hours >= 0 else 1
