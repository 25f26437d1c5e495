"""Answers a page of many slots, or a request that leaves out many articles, in steps with other lookups in between."""

from functools import partial

from msgspec import Raw
from msgspec.structs import replace

from edgerec.domain.requests import Answer, Request
from edgerec.recommend import check_request
from edgerec.reports.serving import Box
from edgerec.server.http import encode
from edgerec.server.service import Service

# Of slots and excluded names together.
MOST_AT_ONCE = 150
# Past this, indexing the rules for a page's widgets can take several milliseconds.
MANY_RULES = 1000


def is_large(requests: list[Request]) -> bool:
    count = 0
    for request in requests:
        count += request.limit + len(request.exclude)
    return count > MOST_AT_ONCE


async def rank(service: Service, publisher: str, request: Request, client: int | None = None) -> tuple[str, Answer]:
    if len(request.articles or ()) > MOST_AT_ONCE:
        await service.vitals.load.turn().next()
    return await service.together(lambda: service.answer(publisher, request, client))


async def index_rules(service: Service, publisher: str, requests: list[Request]) -> None:
    """Builds the index of each box's widget in a step of its own, as the lookups would build them all in one."""
    known = service.engine.publishers.get(publisher)
    if known and len(requests) > 1 and len(known.rules.by_id) > MANY_RULES:
        turn, now = service.vitals.load.turn(), service.now(publisher)
        for request in requests:
            known.rules.in_force(request.widget, now)
            if turn.is_over():
                await turn.next()


async def encode_boxes(service: Service, boxes: list[Box]) -> bytes:
    """As `Boxes`. It empties the list, since freeing explained boxes takes as long as encoding them."""
    turn, parts = service.vitals.load.turn(), list[Raw]()
    while boxes:
        parts.append(Raw(encode(boxes.pop(0))))
        if turn.is_over():
            await turn.next()
    return encode({"boxes": parts})


async def fill_boxes(service: Service, publisher: str, requests: list[Request], client: int | None = None) -> list[Box]:
    """As `Service.fill_page`, for a page of any size."""
    if not is_large(requests):
        await index_rules(service, publisher, requests)
        return await service.together(lambda: service.fill_page(publisher, requests, client))
    for request in requests:
        check_request(request)
    boxes, taken, ids, turn = list[Box](), list[str](), dict[str, str | None](), service.vitals.load.turn()
    for request in requests:
        for name in request.exclude:
            if name not in ids:
                # It takes far longer to find an address than an id, and an unknown name leaves nothing out.
                id = service.engine.identify(publisher, name)
                ids[name] = id if service.engine.has_article(publisher, id) else None
                if turn.is_over():
                    await turn.next()
        await turn.next()
        own = replace(request, exclude=(*filter(None, map(ids.get, request.exclude)), *taken))
        boxes += await service.together(partial(service.fill_page, publisher, [own], client))
        taken += [offer.id for offer in boxes[-1].articles]
    return boxes
