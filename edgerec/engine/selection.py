"""Turns a strategy's ranking into an answer: drops what is not eligible, keeps each story to one slot while
others are to be had, and fills the list up."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice, starmap, takewhile

from edgerec.engine import exploration
from edgerec.engine.eligibility import Eligibility
from edgerec.events import Answer, Offer
from edgerec.strategies.base import Context, Pick, Strategy

# How many ineligible picks a ranking may offer before the next source takes over.
PATIENCE = 200
MOST_SOURCES = 10
FILLER = "filler: "


class Selection:
    def __init__(self, context: Context, eligibility: Eligibility) -> None:
        self._context, self._eligibility, self._settings = context, eligibility, context.settings
        self._articles, self._content = context.articles, context.signals.content
        self._limit = context.request.limit
        self._depth = self._limit + len(eligibility.ruled_out) + PATIENCE
        self._offers: list[Offer] = []
        self._stories: set[str] = set()
        # Eligible, but of a story that the list already has.
        self._repeats: list[Pick] = []

    def answer(self, strategy: Strategy, arm: str | None) -> Answer:
        context, offers, filler, probabilities = self._context, self._offers, 0, None
        self._take(islice(strategy.rank(context), self._depth))
        if len(offers) < self._limit:
            self._take(self._filler())
            offers += starmap(self._offer, self._repeats[: self._limit - len(offers)])
            filler = sum(offer.reason.startswith(FILLER) for offer in offers)
        elif strategy.explores and self._settings.explore and context.signals.feedback.exists(context.now):
            article, probability = exploration.explore(context, self._settings.explore, self._stories)
            if article:
                offers[-1] = self._offer(article, 0.0, exploration.REASON)
            probabilities = (*[1.0] * (len(offers) - 1), probability)
        if strategy.lists_sources:
            for offer in offers:
                offer.sources = self._other_sources(offer.id)
        return Answer(strategy.name, offers, filler, arm, probabilities)

    def _take(self, picks: Iterable[Pick]) -> None:
        ruled_out, objection = self._eligibility.ruled_out, self._eligibility.objection
        analyses = self._content.library.analyses
        for article, score, reason in picks:
            if article in ruled_out or objection(article):
                continue
            ruled_out.add(article)
            if analysis := analyses.get(article):
                if analysis.story in self._stories:
                    self._repeats.append((article, score, reason))
                    continue
                self._stories.add(analysis.story)
            self._offers.append(self._offer(article, score, reason))
            if len(self._offers) == self._limit:
                return

    def _other_sources(self, article_id: str) -> list[dict[str, str | None]]:
        request, mates = self._context.request, reversed(self._content.story_mates(article_id)[-PATIENCE:])
        known = self._context.reader.known_articles() if self._context.reader else set()
        others = (id for id in mates if id not in known and id not in (article_id, request.article, *request.exclude))
        return [
            {name: getattr(self._articles[id], name) for name in ("id", "title", "url", "source")}
            for id in islice(filterfalse(self._eligibility.objection, others), MOST_SOURCES)
        ]

    def _offer(self, article_id: str, score: float, reason: str) -> Offer:
        article, context = self._articles[article_id], self._context
        signals = context.explanations.get(article_id, {}) if context.request.explain else None
        return Offer(article_id, score, reason, article.title, article.url, article.image, signals)

    def _filler(self) -> Iterator[Pick]:
        """Every eligible article is either fresh or still read, so the last two sources miss none."""
        context = self._context
        for article, _ in islice(context.signals.votes.best(), self._depth):
            yield article, 0.0, FILLER + "popular now"
        newest = context.newest(self._eligibility.only_category)
        if context.request.tag:
            newest = ((id, self._articles[id].born) for id in self._content.labelled.get(context.request.tag, ()))
        for article, _ in takewhile(lambda entry: entry[1] >= context.fresh_since, newest):
            yield article, 0.0, FILLER + "recently published"
        for article, _ in islice(context.signals.onward.best(), self._settings.still_read):
            yield article, 0.0, FILLER + "still being read"
