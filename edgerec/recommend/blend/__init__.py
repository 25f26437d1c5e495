"""The default strategy's ranker: retrieval, features and a model that learns from the site's own views.

Just before a view is counted, the model is asked what it would have offered where that reader stood, and takes one
step toward what they chose. Steps are paid from a budget that the views fill.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log

from edgerec.catalogue import Catalogue
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.features import Features
from edgerec.features.blend_inputs import INPUTS, NEXT_SLOW, PRIORS
from edgerec.kernels.articles import Mask
from edgerec.kernels.best_first import BestFirst
from edgerec.kernels.budget import LearningBudget
from edgerec.kernels.context import Context
from edgerec.kernels.eligibility import Unread
from edgerec.kernels.features import FeatureBuilder
from edgerec.kernels.picks import Pick
from edgerec.kernels.rmsprop import Matrix
from edgerec.readers import Readers
from edgerec.recommend.blend.candidate_sources import nominations
from edgerec.recommend.blend.model import Model

CANDIDATES = 48
# Of a view that one of our own lists brought about.
CAUSED_WEIGHT = 0.1


class Blend(Stateful):
    model: Kept[Model]
    budget: Kept[LearningBudget]

    def __init__(self, settings: PublisherSettings, catalogue: Catalogue, readers: Readers, features: Features) -> None:
        self._catalogue, self._readers, self._features = catalogue, readers, features
        self._active, self._retrieval = features.covisitation.active, features.covisitation.retrieval
        self._builder = FeatureBuilder(self._retrieval)
        self.model = Model(list(INPUTS), PRIORS)
        self.budget = LearningBudget(self._active.clock, settings.learn_share, settings.learn_every)
        # For each article that a candidate source has nominated in this retrieval: the weight, and the reason.
        self._nominated: dict[int, tuple[float, str]] = {}

    def on_view(self, article: int, before: Context, vote: float) -> None:
        lateness = self.budget.advance(before.time)
        if self.budget.samples(before) and self._active.slot_of(article):
            self.budget.saved_steps -= 1
            if self.retrieve(before, Unread(before, article), CANDIDATES) > 1:
                self._learn(before, self._retrieval.column(article), None)
        self._active.count(article, before, 1.0, vote, lateness)

    def on_caused_view(self, article: int, before: Context, vote: float) -> None:
        """That we offered an article is no proof that it is good. Its clicks tell that, through its trend."""
        self._active.count(article, before, CAUSED_WEIGHT, CAUSED_WEIGHT * vote, self.budget.advance(before.time))

    def on_repeat(self, article: int, nowhere: Context, vote: float) -> None:
        """Another view from one address tells that the article is read, but not what it goes with."""
        self._active.count(article, nowhere, 1.0, vote, self.budget.advance(nowhere.time))

    def on_engage(self, article: int, context: Context, vote: float) -> None:
        self._active.count(article, context, vote, vote, self.budget.advance(context.time))

    def on_our_click(self, chosen: int, context: Context, shown: Sequence[int], rates: Sequence[float]) -> None:
        """Learns from the choice among what was shown, with each position's advantage taken off."""
        if self.budget.saved_steps >= 1 and 1 < len(shown) == len(set(shown)) and all(map(self._active.slot_of, shown)):
            self.budget.saved_steps -= 1
            self._score_active(context)
            for article in shown:
                self._retrieval.admit(article)
            self._learn(context, shown.index(chosen), list(map(log, rates)))

    def retrieve(self, context: Context, mask: Mask, count: int) -> int:
        """Chooses the candidates for `rank`, and returns how many there are."""
        self._score_active(context)
        return self._retrieval.select(mask, count)

    def admit(self, articles: Iterable[int], count: int) -> None:
        """Makes candidates of those that have been read, active or not, until there are `count`."""
        views = self._catalogue.columns.views
        for article in articles:
            if views[article] and self._retrieval.count < count:
                self._retrieval.admit(article)

    def rank(self, context: Context, page: str, explanations: dict[int, dict[str, float]] | None) -> Iterator[Pick]:
        """The candidates, best first, each with its chance of being chosen. Reasons call the open one `page`."""
        if not self._retrieval.count:
            return iter(())
        batch = self._builder.build(context)
        self.model.score(batch)
        picks = BestFirst(self._retrieval, batch, self._builder.lifts, page, self._nominated)
        return picks if explanations is None else _explained(picks, self.model.contributions(batch), explanations)

    def _score_active(self, context: Context) -> None:
        """Gives each active article its retrieval score, and the feature builder what it cannot find itself."""
        content, readers, builder = self._features.content, self._readers, self._builder
        self._retrieval.score(context)
        interests = readers.interests.get(context.reader)
        has_text = bool(content.library.analyses)
        similar = content.neighbours(context.page) if has_text else []
        trends = self._features.position_bias.trends(context.device, context.time)
        builder.prepare(similar, trends, readers.interest_keys(context.reader) if interests else None, has_text)
        self._nominated.clear()
        if trends or similar or interests:
            onward_views = self._features.covisitation.readers[NEXT_SLOW.name].total
            for article, weight, reason in nominations(content, trends, similar, interests or {}, onward_views):
                self._retrieval.nominate(article, weight)
                self._nominated[article] = max(self._nominated.get(article, (0, "")), (weight, reason))

    def _learn(self, context: Context, chosen: int, logit_offsets: list[float] | None) -> None:
        if chosen >= 0:
            self.model.learn(self._builder.build(context), chosen, logit_offsets)


def _explained(picks: BestFirst, parts: Matrix, explanations: dict[int, dict[str, float]]) -> Iterator[Pick]:
    for pick in picks:
        explanations.setdefault(pick.article, _by_feature((parts[:, picks.column] - parts.mean(axis=1)).tolist()))
        yield pick


def _by_feature(parts: list[float]) -> dict[str, float]:
    """How far each feature moves a candidate's log-odds from the average candidate's, the largest first."""
    sums = defaultdict[str, float](float)
    for feature, part in zip(INPUTS.values(), parts, strict=True):
        sums[feature] += part
    largest = sorted(sums.items(), key=lambda entry: -abs(entry[1]))
    return {feature: round(part, 3) for feature, part in largest if abs(part) >= 0.0005}
