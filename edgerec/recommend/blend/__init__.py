"""The default strategy's ranker: retrieval, features and a model that learns from the site's own views.

Just before a view is counted, the model is asked what it would have offered where that reader stood, and takes one
step toward what they chose. Steps are paid from a budget that the views fill.
"""

from collections.abc import Iterable, Iterator
from math import log

import numpy as np

from edgerec.catalogue import Catalogue
from edgerec.domain.events import Shown
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.features import Features
from edgerec.features.blend_inputs import INPUTS, NEXT_SLOW, PRIORS
from edgerec.features.feedback import OpenList
from edgerec.kernels.articles import Mask
from edgerec.kernels.best_first import BestFirst
from edgerec.kernels.budget import LearningBudget
from edgerec.kernels.click_features import CLICK_FEATURES, ClickFeatures
from edgerec.kernels.context import Context
from edgerec.kernels.eligibility import Unread
from edgerec.kernels.features import FeatureBuilder
from edgerec.kernels.picks import Pick
from edgerec.readers import Readers
from edgerec.recommend.blend.candidate_sources import nominations
from edgerec.recommend.blend.click_model import ClickModel
from edgerec.recommend.blend.explanations import Explanations
from edgerec.recommend.blend.model import Model, contributions

CANDIDATES = 48
# Of a view that one of our own lists brought about.
CAUSED_WEIGHT = 0.1
_NO_CLICK_ROWS = ((len(CLICK_FEATURES), 0), (0, 0))


class Blend(Stateful):
    model: Kept[Model]
    budget: Kept[LearningBudget]
    clicks: Kept[ClickModel]

    def __init__(self, settings: PublisherSettings, catalogue: Catalogue, readers: Readers, features: Features) -> None:
        self._catalogue, self._readers, self._features = catalogue, readers, features
        self._active, self._retrieval = features.covisitation.active, features.covisitation.retrieval
        self._builder = FeatureBuilder(self._retrieval)
        self.model = Model(list(INPUTS), PRIORS)
        self.budget = LearningBudget(self._active.clock, settings.learn_share, settings.learn_every)
        click_features = ClickFeatures(self._retrieval, features.teasers, readers.columns, readers.impressions)
        self.clicks = ClickModel(click_features, settings.learn_every)
        # For each article that a candidate source has nominated in this retrieval: the weight, and the reason.
        self._nominated: dict[int, tuple[float, str]] = {}

    def on_view(self, article: int, before: Context, vote: float) -> None:
        lateness = self.budget.advance(before.time)
        if self.budget.samples(before) and self._active.slot_of(article):
            self.budget.saved_steps -= 1
            found = self.retrieve(before, Unread(before, article), CANDIDATES)
            if found > 1 and (chosen := self._retrieval.column(article)) >= 0:
                self.model.learn(self._builder.build(before), chosen)
        self._active.count(article, before, 1.0, vote, lateness)

    def on_caused_view(self, article: int, before: Context, vote: float) -> None:
        """That we offered an article is no proof that it is good. Its clicks tell that, through its trend."""
        self._active.count(article, before, CAUSED_WEIGHT, CAUSED_WEIGHT * vote, self.budget.advance(before.time))

    def on_repeat(self, article: int, nowhere: Context, vote: float) -> None:
        """Another view from one address tells that the article is read, but not what it goes with."""
        self._active.count(article, nowhere, 1.0, vote, self.budget.advance(nowhere.time))

    def on_engage(self, article: int, context: Context, vote: float) -> None:
        self._active.count(article, context, vote, vote, self.budget.advance(context.time))

    def on_shown(self, shown: Shown, articles: list[int], reader: int) -> bytes:
        """Returns what the click model knew of them before."""
        rates = self._features.position_bias.position_rates(shown)
        return self.clicks.features.show(articles, rates, reader, shown.time)

    def on_click(self, chosen: int, context: Context, clicked: OpenList, is_ours: bool) -> None:
        """Learns from the choice among what was shown, with each position's advantage taken off."""
        shown, readers = list(map(self._catalogue.find, clicked.shown.articles)), self._readers.columns
        is_viewed = readers.pages[context.reader] == chosen and readers.page_times[context.reader] >= clicked.shown.time
        self.clicks.note_order(is_view_first=is_viewed)
        # The view that follows such a click is not learned from, so the click is.
        teaches_views = is_ours and self.budget.saved_steps >= 1 and all(map(self._active.slot_of, shown))
        # Once its view is counted, the inputs would give the choice away.
        rates = self._features.position_bias.position_rates(clicked.shown)
        self._learn_choice(chosen, context, clicked, shown, rates, teaches_views, teaches_clicks=not is_viewed)
        self._features.teasers.click(shown, rates, shown.index(chosen), context.time)

    def on_view_ahead_of_click(self, chosen: int, before: Context, clicked: OpenList) -> None:
        shown = list(map(self._catalogue.find, clicked.shown.articles))
        rates = self._features.position_bias.position_rates(clicked.shown)
        self._learn_choice(chosen, before, clicked, shown, rates, teaches_views=False, teaches_clicks=True)

    def _learn_choice(
        self,
        chosen: int,
        context: Context,
        clicked: OpenList,
        shown: list[int],
        rates: list[float],
        teaches_views: bool,
        teaches_clicks: bool,
    ) -> None:
        if not 1 < len(shown) == len(set(shown)):
            return
        teaches_clicks = teaches_clicks and clicked.before is not None and self.clicks.takes_step(context.time)
        if not (teaches_clicks or teaches_views):
            return
        self.give(context, shown)
        views, place = self._builder.build(context), shown.index(chosen)
        offsets = list(map(log, rates))
        if teaches_clicks:
            self.model.score(views)
            batch = self.clicks.features.build(views, context.reader, clicked.shown.time, clicked.before)
            self.clicks.learn(batch, place, offsets)
            # A further click on this list would find this one in its inputs.
            clicked.before = None
        if teaches_views:
            self.budget.saved_steps -= 1
            self.model.learn(views, place, offsets)

    def give(self, context: Context, articles: list[int]) -> None:
        """Makes these the candidates for `rank`, in this order. They are distinct, but for 0, an unknown one."""
        self._score_active(context)
        self._retrieval.admit_all(articles)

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

    def rank(
        self,
        context: Context,
        page: str,
        explanations: Explanations | None,
        usual_reason: str = "popular now",
    ) -> Iterator[Pick]:
        """The candidates, best first, each with its chance of being chosen. Reasons call the open one `page`."""
        if not self._retrieval.count:
            return iter(())
        batch = self._builder.build(context)
        self.model.score(batch)
        parts = None if explanations is None else np.pad(contributions(self.model.average, batch), _NO_CLICK_ROWS)
        if (learner := self.clicks.learner) and (say := self.clicks.say(context.time)):
            by_clicks = self.clicks.features.build(batch, context.reader, context.time, None)
            learner.scorer.score(by_clicks, None)
            batch.mix_in(by_clicks, say)
            if parts is not None:
                parts += (contributions(learner.weights, by_clicks) - parts) * np.float32(say)
        picks = BestFirst(self._retrieval, batch, self._builder.lifts, page, self._nominated, usual_reason)
        return picks if explanations is None or parts is None else explanations.noting(picks, parts)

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
            for strengths, factor, power, reason in nominations(content, trends, similar, interests, onward_views):
                self._retrieval.nominate(strengths, factor, power, reason, self._nominated)
