"""Turns a strategy's ranking into an answer: drops what is not eligible, then fills the list up."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from edgerec.config import PublisherSettings
from edgerec.engine import exploration
from edgerec.engine.catalogue import Catalogue
from edgerec.engine.eligibility import Eligibility
from edgerec.events import Answer, Offer
from edgerec.strategies.base import Context, Pick, Strategy

# How many ineligible picks a ranking may offer before the next source takes over.
PATIENCE = 200


class Selection:
    def __init__(
        self, context: Context, eligibility: Eligibility, catalogue: Catalogue, settings: PublisherSettings
    ) -> None:
        self._context, self._eligibility, self._settings = context, eligibility, settings
        self._articles = catalogue.articles
        self._limit = context.request.limit
        self._depth = self._limit + len(eligibility.ruled_out) + PATIENCE
        self._offers: list[Offer] = []

    def answer(self, strategy: Strategy, arm: str | None) -> Answer:
        context, offers = self._context, self._offers
        self._take(islice(strategy.rank(context), self._depth))
        ranked, probabilities = len(offers), None
        if ranked < self._limit:
            self._take(self._filler())
        elif strategy.explores and self._settings.explore and context.signals.feedback.exists(context.now):
            article, probability = exploration.explore(context, self._settings.explore)
            if article:
                offers[-1] = self._offer(article, 0.0, exploration.REASON)
            probabilities = (*[1.0] * (ranked - 1), probability)
        return Answer(strategy.name, offers, len(offers) - ranked, arm, probabilities)

    def _take(self, picks: Iterable[Pick]) -> None:
        ruled_out, objection = self._eligibility.ruled_out, self._eligibility.objection
        for article, score, reason in picks:
            if article not in ruled_out and not objection(article):
                ruled_out.add(article)
                self._offers.append(self._offer(article, score, reason))
                if len(self._offers) == self._limit:
                    return

    def _offer(self, article_id: str, score: float, reason: str) -> Offer:
        article, context = self._articles[article_id], self._context
        signals = context.explanations.get(article_id, {}) if context.request.explain else None
        return Offer(article_id, score, reason, article.title, article.url, article.image, signals)

    def _filler(self) -> Iterator[Pick]:
        """Every eligible article is either fresh or still read, so the last two sources miss none."""
        context = self._context
        for article, _ in islice(context.signals.votes.best(), self._depth):
            yield article, 0.0, "filler: popular now"
        newest = context.newest(self._eligibility.only_category)
        for article, _ in takewhile(lambda entry: entry[1] >= context.fresh_since, newest):
            yield article, 0.0, "filler: recently published"
        for article, _ in islice(context.signals.onward.best(), self._settings.still_read):
            yield article, 0.0, "filler: still being read"
