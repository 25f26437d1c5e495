"""Half the slots go to the newest articles in the open article's category, the rest to `most-impressed`."""

from collections.abc import Iterator

from edgerec.strategies import most_impressed
from edgerec.strategies.base import Context, Pick, Strategy
from edgerec.times import HOUR


def rank(context: Context) -> Iterator[Pick]:
    if context.category is not None:
        slots = (context.request.limit + 1) // 2
        for article, born in context.newest(context.category):
            if not slots or born < context.fresh_since:
                break
            slots -= context.is_eligible(article)
            yield article, 1 / (1 + max(context.now - born, 0) / HOUR), "new in this category"
    yield from most_impressed.rank(context)


STRATEGY = Strategy("newest", "Half the newest in the open article's category, half most-impressed.", rank)
