"""Answers a request, and changes nothing that a later answer depends on.

    request -> eligibility -> candidates -> features -> score -> re-rank -> answer

`lookup.py` builds the context and the mask, a strategy ranks inside the mask, and `reranking.py` makes the list.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from edgerec.domain.requests import Answer, Request
from edgerec.kernels.context import Context
from edgerec.recommend.lookup import Lookup, Sources, known_language, known_window
from edgerec.recommend.reranking import Reranking
from edgerec.recommend.strategies import STRATEGIES, find_strategy

__all__ = ["STRATEGIES", "Sources", "check_request", "fill_page", "find_strategy", "prepare"]


def prepare(sources: Sources, request: Request, now: int, context: Context | None = None) -> Reranking:
    """The pipeline for one request, ready to `answer`."""
    arm, settings = None, sources.settings
    if request.reader in sources.readers.kept_ids:
        request = replace(request, reader=sources.readers.kept_ids[request.reader])
    if sources.experiments.running:
        assigned = sources.experiments.assign(request, sources.readers.is_returning(request.reader), now)
        arm, settings = assigned or (arm, settings)
    return Reranking(
        Lookup(sources, settings, request, now, context), find_strategy(request.strategy or settings.strategy), arm
    )


def check_request(request: Request) -> None:
    """Raises what answering it would."""
    if request.strategy:
        find_strategy(request.strategy)
    if request.language:
        known_language(request.language)
    if request.window:
        known_window(request.window)


def fill_page(sources: Sources, boxes: Iterable[Request], now: int) -> list[Answer]:
    """The requests are by one reader on one page. No box holds an article of an earlier one."""
    answers, taken, context = [], list[int](), None
    for request in boxes:
        pipeline = prepare(sources, request, now, context)
        context = pipeline.lookup.context
        for article in taken:
            pipeline.lookup.eligibility.exclude(sources.catalogue.columns.keys[article])
        answers.append(pipeline.answer())
        taken += [pick.article for pick in pipeline.slate.picks]
    return answers
