"""Turns a strategy's ranking into an answer: drops what is not eligible, then fills the list up."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from edgerec.config import PublisherSettings
from edgerec.engine.catalogue import Catalogue
from edgerec.engine.eligibility import Eligibility
from edgerec.events import Answer, Offer
from edgerec.strategies.base import Context, Pick, Strategy

# How many ineligible picks a ranking may offer before the next source takes over.
PATIENCE = 200


def select(
    strategy: Strategy,
    context: Context,
    eligibility: Eligibility,
    catalogue: Catalogue,
    settings: PublisherSettings,
) -> Answer:
    limit, ruled_out, articles = context.request.limit, eligibility.ruled_out, catalogue.articles
    depth = limit + len(ruled_out) + PATIENCE
    offers: list[Offer] = []

    def take(picks: Iterable[Pick]) -> None:
        for article_id, score, reason in picks:
            if article_id not in ruled_out and not eligibility.objection(article_id):
                ruled_out.add(article_id)
                article = articles[article_id]
                signals = context.explanations.get(article_id, {}) if context.request.explain else None
                offers.append(Offer(article_id, score, reason, article.title, article.url, article.image, signals))
                if len(offers) == limit:
                    return

    take(islice(strategy.rank(context), depth))
    ranked = len(offers)
    if ranked < limit:
        take(_filler(context, depth, settings.still_read))
    return Answer(strategy.name, offers, filler=len(offers) - ranked)


def _filler(context: Context, depth: int, still_read: int) -> Iterator[Pick]:
    """Every eligible article is either fresh or still read, so the last two sources miss none."""
    for article, _ in islice(context.signals.votes.best(), depth):
        yield article, 0.0, "filler: popular now"
    for article, _ in takewhile(lambda entry: entry[1] >= context.fresh_since, context.newest()):
        yield article, 0.0, "filler: recently published"
    for article, _ in islice(context.signals.onward.best(), still_read):
        yield article, 0.0, "filler: still being read"
