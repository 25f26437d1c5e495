"""The default: candidates from many signals, scored by a model that each publisher learns from its own views."""

from collections.abc import Iterator

from edgerec.strategies.base import Context, Pick, Strategy


def rank(context: Context) -> Iterator[Pick]:
    explanations = context.explanations if context.request.explain else None
    return context.signals.blend.rank(context.situation(), context.ruled_out, context.request.limit, explanations)


STRATEGY = Strategy(
    "blend", "Many signals, weighed by a model that learns from the site's own views.", rank, explores=True
)
