"""Relap's popularity: votes that fade with age."""

from collections.abc import Iterator

from edgerec.strategies.base import Context, Pick, Strategy, because


def rank(context: Context) -> Iterator[Pick]:
    return because("popular now", context.signals.votes.strongest(context.now))


STRATEGY = Strategy("popular", "Readers' votes, fading with age.", rank, is_impersonal=True)
