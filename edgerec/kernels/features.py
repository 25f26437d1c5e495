"""The feature builder: turns what the counts say of each candidate into the model's inputs.

Its loops run over the candidates, whose numbers `Retrieval` has checked, so they have no bounds checks of their own.
"""

import math

import numpy as np

from edgerec.domain.times import HOUR
from edgerec.kernels import counting
from edgerec.kernels.batch import Batch, batch_of
from edgerec.kernels.columns import Ints, zeros
from edgerec.kernels.context import RECENT_READS, Context
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.ranking import Ranking
from edgerec.kernels.retrieval import PRIOR_VIEWS, Retrieval, TableReader

# The features that `_describe` writes, in its order, each with its weight before anything is learned.
FEATURES = {
    "text_similarity": 1,
    "affinity": 1,
    "trend": 2,
    "age": 0,
    "new_since_last_visit": 0,
    "lifetime_views": 0,
    "same_category": 0,
    "category_habit": 0,
    "visit_depth": 0,
    "history_length": 0,
    "time_away": 0,
    "constant": 0,
}
_PRIOR_VIEWS = PRIOR_VIEWS
_HOUR = HOUR
_LEAST_SHARE = 1e-6
_ONE = 1.0
# Usual values, which centre the inputs near zero.
_USUAL_SCORE_ODDS, _USUAL_POPULARITY_ODDS, _USUAL_TOTAL = 50.0, 150.0, 40.0
_E_MINUS_2 = math.exp(-2)
_PORTRAIT_READS = 6
_log = np.log


class FeatureBuilder:
    """The rows are: the retrieval score, popularity, each view count, then for every co-visitation feature its lift
    over the baseline, its share and its support, and last FEATURES."""

    def __init__(self, retrieval: Retrieval) -> None:
        self._retrieval = retrieval
        self._active, self._articles = self._retrieval.active, self._retrieval.active.articles
        self.lifts = 2 + len(self._active.view_counts)
        self._shares = self.lifts + len(self._retrieval.readers)
        self._supports = self._shares + len(self._retrieval.readers)
        self._described = self._supports + len(self._retrieval.readers)
        self._inputs = self._described + len(FEATURES)
        self._popularity_weight = 0.0
        for counts in self._active.view_counts:
            self._popularity_weight += counts.retrieval_weight
        self._similarities = KeyMap()
        self._trends: Ranking | None = None
        self._interests: KeyMap | None = None
        self._uses_labels = False
        self._portrait = KeyMap()
        self._read_categories: Ints = zeros("q", RECENT_READS)
        self._reads = 0
        self._row = 0
        self._is_logarithm: Ints = zeros("B", self._inputs)

    def prepare(
        self, similar: list[tuple[int, float]], trends: Ranking | None, interests: KeyMap | None, has_text: bool
    ) -> None:
        """Takes, for the next `build`, articles like the open page, trend scores and the reader's stated interests."""
        self._similarities.clear()
        for article, similarity in similar:
            self._similarities.put(article, similarity)
        self._trends, self._interests = trends, interests
        # Without analysed text, labels are only categories, which other features cover.
        self._uses_labels = has_text or interests is not None

    def build(self, context: Context) -> Batch:
        """For the retrieval's candidates, of which there must be some. The next call may overwrite the result."""
        batch = batch_of(self._inputs, self._retrieval.count, self._supports)
        self._add_view_counts(batch)
        for index in range(len(self._retrieval.readers)):
            self._add_covisitation(batch, index, self._retrieval.readers[index])
        _log(batch.ratios, batch.ratios)
        self._describe(batch, context)
        batch.bound()
        return batch

    def _add_view_counts(self, batch: Batch) -> None:
        retrieval, row = self._retrieval, 2
        for column in range(batch.size):
            popularity = retrieval.popularity[retrieval.slots[column]] / self._popularity_weight + _LEAST_SHARE
            batch.counts[1, column + 1] = popularity
            batch.inputs[0, column] = (retrieval.chosen_scores[column] + _LEAST_SHARE) * _USUAL_SCORE_ODDS
            batch.inputs[1, column] = popularity * _USUAL_POPULARITY_ODDS
        for counts in self._active.view_counts:
            fading = counts.decay.fading(0, self._active.clock.tick)
            per_total = 1 / (counts.total * fading + _PRIOR_VIEWS)
            for column in range(batch.size):
                batch.counts[row, column + 1] = counts.counts[retrieval.slots[column]]
            for column in range(batch.size):
                popularity = batch.counts[1, column + 1]
                share = (batch.counts[row, column + 1] * fading + popularity * _PRIOR_VIEWS) * per_total
                batch.counts[row, column + 1] = share
                batch.inputs[row, column] = share / popularity
            row += 1

    def _add_covisitation(self, batch: Batch, index: int, reader: TableReader) -> None:
        retrieval, table, row = self._retrieval, reader.table, self.lifts + index
        fading, total, baseline = reader.fading, reader.total, 2 + reader.baseline
        for column in range(batch.size + 1):
            batch.counts[row, column] = 0
        # Other articles' counts go to column 0.
        for cell in range(reader.start, reader.start + reader.length):
            batch.counts[row, retrieval.column_of[table.slots[cell]]] = table.counts[cell] * fading
        for column in range(batch.size):
            expected = batch.counts[baseline, column + 1] * total
            batch.inputs[row, column] = (batch.counts[row, column + 1] + _ONE) / (expected + _ONE)
        smoothed, shares = total + _PRIOR_VIEWS, self._shares + index
        for column in range(batch.size):
            popularity = batch.counts[1, column + 1]
            observed = batch.counts[row, column + 1] + popularity * _PRIOR_VIEWS
            batch.inputs[shares, column] = observed / (smoothed * popularity)
        support, supports = math.log(smoothed / _USUAL_TOTAL) / 3, self._supports + index
        for column in range(batch.size):
            batch.inputs[supports, column] = support

    def _describe(self, batch: Batch, context: Context) -> None:
        """Keep each feature within about -3 to 3."""
        articles, retrieval, now, last_visit = self._articles, self._retrieval, context.time, context.last_visit
        visit_depth = math.log(context.depth) if context.page_key else -2
        history_length = math.log(1.0 + context.history_length) - 1.5
        time_away = math.log(1 + max(now - last_visit, 0) / _HOUR) / 2 if last_visit else -1
        self._draw_portrait(context)
        for column in range(batch.size):
            article, self._row = retrieval.articles[column], self._described
            # An article that is not known yet is new.
            published, category = articles.publish_times[article] if article else now, articles.categories[article]
            self._put(batch, column, self._similarities.get(article, 0) if self._similarities.size else 0)
            self._put(batch, column, self._affinity(article) if self._uses_labels else 0)
            self._put(batch, column, 0 if self._trends is None else math.log(1.001 + self._trends.score(article)))
            self._put_log(batch, column, _exp_asinh((now - published) / (2 * _HOUR)) * _E_MINUS_2)
            self._put(batch, column, _tanh((published - last_visit) / (2 * _HOUR)) if last_visit else 0)
            self._put_log(
                batch, column, math.sqrt(1 + self._active.lifetime_views[retrieval.slots[column]]) * _E_MINUS_2
            )
            self._put(batch, column, category != 0 and category == context.category)
            self._put_log(batch, column, self._category_habit(category))
            self._put(batch, column, visit_depth)
            self._put(batch, column, history_length)
            self._put(batch, column, time_away)
            self._put(batch, column, 1)
        if self._row != self._inputs:
            raise RuntimeError("_describe must write one value for each of FEATURES")
        for row in range(self._described, self._inputs):
            if self._is_logarithm[row]:
                _log(batch.rows[row], batch.rows[row])

    def _put(self, batch: Batch, column: int, value: float) -> None:
        batch.inputs[min(self._row, self._inputs - 1), column] = value
        self._row += 1

    def _put_log(self, batch: Batch, column: int, value: float) -> None:
        """Puts the value's logarithm, which is taken for the whole row at once."""
        self._is_logarithm[min(self._row, self._inputs - 1)] = True
        self._put(batch, column, value)

    def _draw_portrait(self, context: Context) -> None:
        """Notes the categories of the reader's recent articles, and the labels of the last few."""
        articles = self._articles
        self._portrait.clear()
        self._reads = 0
        for step in range(len(self._read_categories)):
            article = context.read(step)
            if articles.held.has(article):
                self._read_categories[self._reads] = articles.categories[article]
                self._reads += 1
                start = articles.label_rows.starts[article]
                if self._uses_labels and step < _PORTRAIT_READS:
                    for cell in range(start, start + articles.label_rows.lengths[article]):
                        self._portrait.put(articles.labels[cell], 1)

    def _category_habit(self, category: int) -> float:
        """The reader's recent articles in this category, against what any reader would have."""
        own = 0 if self._reads or category else 1
        for step in range(self._reads):
            own += self._read_categories[step] == category
        categories = self._active.categories
        share = categories.counts[counting.category_code(category)] / (categories.total + 1e-9)
        return (own + 0.5) / (self._reads * share + 0.5)

    def _affinity(self, article: int) -> float:
        """How well its labels fit those of the last few reads, and the reader's stated interests."""
        articles = self._articles
        start, length = articles.label_rows.starts[article], articles.label_rows.lengths[article]
        shared, interest = 0, 0.0
        for cell in range(start, start + length):
            shared += self._portrait.has(articles.labels[cell])
            if self._interests is not None and interest >= 0:
                weight = self._interests.get(articles.labels[cell], 0)
                interest = weight if weight < 0 else max(interest, weight)
        return shared / (length + 2.0) + 2 * interest


def _exp_asinh(value: float) -> float:
    """Its logarithm is the value's inverse hyperbolic sine."""
    grown = math.fabs(value) + math.sqrt(value * value + 1)
    return grown if value >= 0 else 1 / grown


# The C library's own takes several times as long.
def _tanh(value: float) -> float:
    return 1 - 2 / (math.exp(2 * value) + 1) if math.fabs(value) < 10 else math.copysign(1, value)
