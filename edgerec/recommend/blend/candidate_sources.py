"""Brings in candidates that view counts would miss, by adding to their retrieval scores."""

from collections.abc import Iterator, Mapping
from itertools import islice
from math import sqrt

from edgerec.features.content import Content
from edgerec.kernels.articles import Mask
from edgerec.kernels.ranking import Ranking
from edgerec.kernels.retrieval import PRIOR_VIEWS

TRENDS = 8
FOLLOWED_LABELS, NEWEST_PER_LABEL = 5, 3
# How many times more similar articles weigh on a page that nobody has gone on from yet.
ON_A_NEW_PAGE = 8
_EVERY_ARTICLE = Mask()


def nominations(
    content: Content,
    trends: Ranking | None,
    similar: list[tuple[int, float]],
    interests: Mapping[str, float],
    onward_views: float,
) -> Iterator[tuple[int, float, str]]:
    """Articles, each with a weight and a reason. `onward_views` went on from the open page of late."""
    for article, trend in trends.top(_EVERY_ARTICLE, TRENDS, 0) if trends else ():
        if trend > 0:
            yield article, 0.02 * trend, "clicked more than others in its place"
    novelty = 1 + ON_A_NEW_PAGE * PRIOR_VIEWS / (onward_views + PRIOR_VIEWS)
    for article, similarity in similar:
        yield article, 0.05 * sqrt(similarity) * novelty, "on a similar subject"
    for label, weight in islice(reversed(list(interests.items())), FOLLOWED_LABELS):
        for article in content.labelled.get(label, [])[:NEWEST_PER_LABEL] if weight > 0 else ():
            yield article, 0.02 * weight, "matches your interests"
