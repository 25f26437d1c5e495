"""Events in, recommendations out."""

from aiohttp import web
from msgspec import Raw

from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent
from edgerec.formats import native
from edgerec.reports.calls import Refusal
from edgerec.reports.serving import GetRecommend, GetStrategies, PostEvents, Receipt, Recommendations, StrategiesReport
from edgerec.server.access import key_holder
from edgerec.server.http import Gathered, Route, read_body, reply
from edgerec.server.openapi import Events
from edgerec.server.service import Service


async def post_events(service: Service, request: web.BaseRequest, call: PostEvents) -> Receipt | web.Response:
    owner, _ = key_holder(service, request)
    body, default_publisher = await read_body(service, request), call.publisher or owner

    def admit(part: bytes | Raw, wall: int) -> AnyEvent:
        event = service.decoder.event(part, default_publisher)
        if owner is not None and owner != event.publisher:
            raise BadInput("wrong token", "this key may write only for its own publisher", 403)
        return service.admit(event, wall)

    receipt, status = await service.ingest(
        default_publisher or "", native.split_body(body, service.config.limits), admit, len(body)
    )
    return receipt if receipt.accepted else reply(Refusal(receipt.rejected[0].reason, 0, receipt.rejected), status)


def get_recommend(service: Service, call: GetRecommend) -> Recommendations:
    request_id, answer = service.answer(call.publisher, call.request)
    return Recommendations(request_id, answer.strategy, answer.offers)


async def get_strategies(service: Service, request: web.BaseRequest, call: GetStrategies) -> StrategiesReport:
    return call.answer(service.config)


ROUTES = (
    Route(
        PostEvents, post_events, "write", {"application/json": Events(), "application/x-ndjson": str}, takes_events=True
    ),
    Route(GetRecommend, Gathered(get_recommend), "read"),
    Route(GetStrategies, get_strategies, "read"),
)
