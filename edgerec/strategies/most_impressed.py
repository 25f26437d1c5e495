"""NewsREEL's baseline: frequency among the latest views, which the contest calls impressions."""

from collections.abc import Iterator

from edgerec.strategies.base import Context, Pick, Strategy, because


def rank(context: Context) -> Iterator[Pick]:
    return because("among the most viewed of late", context.signals.views.counts.best())


STRATEGY = Strategy("most-impressed", "Frequency among the last 2,000 views.", rank, is_impersonal=True)
