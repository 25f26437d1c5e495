"""Relap's speed of gaining votes: an article's recent rate against its own longer one."""

from collections.abc import Iterator
from itertools import islice

from edgerec.strategies.base import Context, Pick, Strategy

# Added to both sides of the ratio, so that two votes out of nowhere are not a surge.
SMOOTHING_VOTES = 5
# A ratio has no fixed order to keep sorted, so the articles with the most recent votes are rescored.
HEAD = 40


def rank(context: Context) -> Iterator[Pick]:
    fast, slow, now = context.signals.fast_votes, context.signals.slow_votes, context.now
    # At a steady rate, a count is in proportion to its half-life.
    steady = fast.half_life / slow.half_life
    unread = (entry for entry in fast.strongest(now) if entry[0] not in context.ruled_out)
    ratios = [
        ((votes + SMOOTHING_VOTES) / (slow.value(article, now) * steady + SMOOTHING_VOTES), article)
        for article, votes in islice(unread, HEAD + context.request.limit)
    ]
    return ((article, ratio, "gaining readers fast") for ratio, article in sorted(ratios, reverse=True) if ratio > 1)


STRATEGY = Strategy("rising", "Recent votes against the article's own longer rate.", rank)
