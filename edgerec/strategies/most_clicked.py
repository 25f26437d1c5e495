"""NewsREEL's best performer: teaser clicks in a sliding hour."""

from collections.abc import Iterator

from edgerec.strategies.base import Context, Pick, Strategy, because


def rank(context: Context) -> Iterator[Pick]:
    return because("among the most clicked of late", context.signals.clicks.most_frequent(context.now))


STRATEGY = Strategy("most-clicked", "Teaser clicks in the last hour.", rank, is_impersonal=True)
