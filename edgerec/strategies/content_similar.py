"""NewsREEL's content-based recommender: tf-idf similarity to the open article."""

from collections.abc import Iterator

from edgerec.strategies.base import Context, Pick, Strategy, because

# Beyond the list's length, for those that turn out to be ineligible or of one story.
SPARE = 60


def rank(context: Context) -> Iterator[Pick]:
    """With no open article, the reader's last one stands in."""
    page = context.request.article or (context.reader.page if context.reader else None)
    similar = context.signals.content.library.similar(page, context.request.limit + SPARE) if page else ()
    return because("on a similar subject", similar)


STRATEGY = Strategy("content-similar", "Similarity of text and tags to the open article.", rank)
