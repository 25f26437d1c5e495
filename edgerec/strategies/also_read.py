"""Relap's co-reading: what the readers of this article read besides, in any section."""

from collections.abc import Iterator

from edgerec.strategies.base import Context, Pick, Strategy, because

# With no open article, the reader's last few stand in for it.
STAND_INS = 3


def rank(context: Context) -> Iterator[Pick]:
    if context.request.article:
        return because(
            "also read by readers of this article", context.signals.blend.also_read([context.request.article])
        )
    recent = context.reader.articles[-STAND_INS:] if context.reader else ()
    return because("also read by readers with similar interests", context.signals.blend.also_read(recent))


STRATEGY = Strategy("also-read", "What the open article's readers also read, by weighted votes.", rank)
