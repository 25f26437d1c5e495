"""Brings in candidates that view counts would miss, by adding to their retrieval scores."""

from collections.abc import Iterator, Mapping
from itertools import islice

from edgerec.features.content import Content
from edgerec.kernels.articles import Mask
from edgerec.kernels.ranking import Ranking
from edgerec.kernels.retrieval import PRIOR_VIEWS

TRENDS = 8
FOLLOWED_LABELS, NEWEST_PER_LABEL = 5, 3
# How many times more similar articles weigh on a page that nobody has gone on from yet.
ON_A_NEW_PAGE = 8
_EVERY_ARTICLE = Mask()
# Articles with their strengths, a factor and a power that make weights of those, and a reason.
Nominations = tuple[list[tuple[int, float]], float, float, str]


def nominations(
    content: Content,
    trends: Ranking | None,
    similar: list[tuple[int, float]],
    interests: Mapping[str, float] | None,
    onward_views: float,
) -> Iterator[Nominations]:
    """`onward_views` went on from the open page of late."""
    if trends:
        yield trends.top(_EVERY_ARTICLE, TRENDS, 0), 0.02, 1, "clicked more than others in its place"
    if similar:
        novelty = 1 + ON_A_NEW_PAGE * PRIOR_VIEWS / (onward_views + PRIOR_VIEWS)
        yield similar, 0.05 * novelty, 0.5, "on a similar subject"
    for label, weight in islice(reversed(list(interests.items())), FOLLOWED_LABELS) if interests else ():
        newest = content.labelled.get(label, [])[:NEWEST_PER_LABEL]
        yield [(article, weight) for article in newest], 0.02, 1, "matches your interests"
