"""`most-impressed`, kept to the open article's category."""

from collections.abc import Iterator

from edgerec.strategies import most_impressed
from edgerec.strategies.base import Context, Pick, Strategy, because


def rank(context: Context) -> Iterator[Pick]:
    if context.category is None:
        return most_impressed.rank(context)
    return because("among the most viewed in this category", context.signals.views.counts.best(context.category))


STRATEGY = Strategy(
    "most-impressed-by-category",
    "Frequency among the last 2,000 views, in the open article's category.",
    rank,
)
