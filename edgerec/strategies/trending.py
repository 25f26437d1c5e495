"""Axel Springer's trendingness: clicks against what the same promotion gets an average article."""

from collections.abc import Iterator

from edgerec.strategies.base import Context, Pick, Strategy


def rank(context: Context) -> Iterator[Pick]:
    for article, trend in context.signals.promotion.best(context.request.device, context.now):
        yield article, trend, f"{trend:+.0%} clicks against an average article in its place"


STRATEGY = Strategy("trending", "Clicks against what its promotion would get an average article.", rank)
