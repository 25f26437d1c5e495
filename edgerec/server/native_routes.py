"""Events in, recommendations out."""

from typing import Any

from aiohttp import web

from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent
from edgerec.domain.requests import Request
from edgerec.formats import values
from edgerec.formats.batches import Part, split_in_steps
from edgerec.formats.requests import RANK_FIELDS
from edgerec.recommend import STRATEGIES, check_request
from edgerec.reports.calls import Refusal
from edgerec.reports.serving import (
    Boxes,
    GetRecommend,
    GetStrategies,
    PostEvents,
    PostPage,
    PostRank,
    PostRecommend,
    Ranking,
    Receipt,
    Recommendations,
    StrategiesReport,
    StrategyRow,
)
from edgerec.server.access import check_key, key_holder
from edgerec.server.bodies import read_body
from edgerec.server.http import Gathered, Route, encode, reply
from edgerec.server.large_lookups import encode_boxes, fill_boxes, index_rules, is_large, rank
from edgerec.server.openapi import Events, PageBody, RankBody, Sent
from edgerec.server.quick_reply import json_reply
from edgerec.server.service import Service


async def post_events(service: Service, request: web.BaseRequest, call: PostEvents) -> Receipt | web.Response:
    holder = key_holder(service, request)
    owner = holder.publisher if holder else None
    body, default_publisher = await read_body(service, request), call.publisher or owner

    def admit(part: Part, wall: int) -> AnyEvent:
        event = service.decoder.event(part, default_publisher)
        if owner is not None and owner != event.publisher:
            raise BadInput("wrong token", "this key may write only for its own publisher", 403)
        return service.admit(event, wall)

    parts, turn = list[Part](), service.vitals.load.turn()
    await turn.begin()
    for found in split_in_steps(body, service.config.limits):
        parts += found
        if turn.is_over():
            await turn.next()
    receipt, status = await service.ingest(default_publisher or "", parts, admit, len(body))
    return receipt if receipt.accepted else reply(Refusal(receipt.rejected[0].reason, 0, receipt.rejected), status)


def get_recommend(service: Service, call: GetRecommend) -> Recommendations:
    request_id, answer = service.answer(call.publisher, call.request)
    return Recommendations(request_id, answer.strategy, answer.offers)


async def post_recommend(service: Service, request: web.BaseRequest, call: PostRecommend) -> Recommendations:
    publisher, given = await _body_for(service, request, call.publisher)
    check_key(service, request, publisher, "read")
    (box,) = await fill_boxes(service, publisher, [service.request_parser.request(given)])
    return Recommendations(box.request_id, box.strategy, box.articles)


async def post_rank(service: Service, request: web.BaseRequest, call: PostRank) -> Ranking:
    publisher, given = await _body_for(service, request, call.publisher)
    check_key(service, request, publisher, "read")
    request_id, answer = await rank(service, publisher, service.request_parser.rank(given))
    return Ranking(request_id, answer.strategy, answer.offers, answer.left_out)


async def post_page(service: Service, request: web.BaseRequest, call: PostPage) -> web.StreamResponse:
    publisher, given = await _body_for(service, request, call.publisher)
    boxes, wants_view, view = service.request_parser.page(given, publisher)
    check_key(service, request, publisher, "write" if wants_view else "read")
    if view:
        # A request that will be refused must record nothing.
        for box in boxes:
            check_request(box)
        await service.record([service.admit(view)], 0)
    if is_large(boxes):
        return json_reply(request, await encode_boxes(service, await fill_boxes(service, publisher, boxes)))
    await index_rules(service, publisher, boxes)
    return json_reply(request, await service.together(lambda: encode(Boxes(service.fill_page(publisher, boxes)))))


async def _body_for(service: Service, request: web.BaseRequest, in_query: str | None) -> tuple[str, dict[str, Any]]:
    """The publisher, and the body's other fields."""
    limits = service.config.limits
    given = values.json_object(await read_body(service, request), limits)
    stated = given.pop("publisher", None)
    publisher = service.request_parser.publisher(in_query if stated is None else stated)
    if in_query not in (None, publisher):
        raise BadInput("bad field", "the body and the URL name different publishers")
    return publisher, given


async def get_strategies(service: Service, request: web.BaseRequest, call: GetStrategies) -> StrategiesReport:
    default = service.config.of(call.publisher or "").strategy
    return StrategiesReport([StrategyRow(name, each.description, name == default) for name, each in STRATEGIES.items()])


ROUTES = (
    Route(
        PostEvents, post_events, "write", {"application/json": Events(), "application/x-ndjson": str}, takes_events=True
    ),
    Route(GetRecommend, Gathered(get_recommend), "read"),
    Route(PostRecommend, post_recommend, "read", {"application/json": Sent(Request, also=("publisher",))}),
    Route(PostRank, post_rank, "read", {"application/json": RankBody(("publisher", *RANK_FIELDS))}),
    Route(PostPage, post_page, "either", {"application/json": PageBody()}),
    Route(GetStrategies, get_strategies, "read"),
)
