"""Answers a request, and changes nothing that a later answer depends on.

    request -> eligibility -> candidates -> features -> score -> re-rank -> answer

`lookup.py` builds the context and the mask, a strategy ranks inside the mask, and `reranking.py` makes the list.
"""

from edgerec.domain.requests import Request
from edgerec.recommend.lookup import Lookup, Sources
from edgerec.recommend.reranking import Reranking
from edgerec.recommend.strategies import STRATEGIES, find_strategy

__all__ = ["STRATEGIES", "Sources", "find_strategy", "prepare"]


def prepare(sources: Sources, request: Request, now: int) -> Reranking:
    """The pipeline for one request, ready to `answer`."""
    arm, settings = None, sources.settings
    if sources.experiments.running:
        assigned = sources.experiments.assign(request, sources.readers.is_returning(request.reader), now)
        arm, settings = assigned or (arm, settings)
    return Reranking(Lookup(sources, settings, request, now), find_strategy(request.strategy or settings.strategy), arm)
