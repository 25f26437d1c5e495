"""Events in, recommendations out."""

from aiohttp import web

from edgerec.clock import Turn
from edgerec.errors import BadInput
from edgerec.events import Offer
from edgerec.formats import native, values
from edgerec.server.access import key_holder
from edgerec.server.http import Route, publisher_of, read_body, reply
from edgerec.server.openapi import events_body
from edgerec.server.service import Service
from edgerec.strategies import STRATEGIES


async def post_events(service: Service, request: web.Request) -> web.Response:
    """Reports one event, an array of them, or JSON Lines."""
    limits, (owner, _) = service.config.limits, key_holder(service, request)
    default_publisher = request.query.get("publisher", owner)
    body = await read_body(service, request)
    parts = native.split_body(body, limits)
    accepted, rejected, status, turn = [], [], 400, Turn()
    for index, part in enumerate(parts):
        try:
            fields = values.json_object(bytes(part), limits)
            fields.setdefault("publisher", default_publisher)
            event = native.parse_event(fields, limits)
            if owner not in (None, event.publisher):
                raise BadInput("wrong token", "this key may write only for its own publisher", 403)
            accepted.append(service.admit(event))
        except BadInput as error:
            rejected.append(service.rejection(index, error))
            status = max(status, error.status)
        if turn.is_over():
            await turn.next()
    if not accepted:
        return reply({"accepted": 0, "rejected": rejected, "error": rejected[0]["reason"]}, status)
    await service.record(accepted, len(body))
    return reply({"accepted": len(accepted), "rejected": rejected})


async def get_recommend(service: Service, request: web.Request) -> web.Response:
    """What should this reader open next?"""
    publisher = publisher_of(service, request)
    request_id, answer = service.answer(publisher, native.parse_request(request.query, service.config.limits))
    articles = [_format_offer(offer) for offer in answer.offers]
    return reply({"request_id": request_id, "strategy": answer.strategy, "articles": articles})


def _format_offer(offer: Offer) -> dict[str, object]:
    fields: dict[str, object] = {
        "id": offer.id,
        "score": offer.score,
        "reason": offer.reason,
        "title": offer.title,
        "url": offer.url,
        "image": offer.image,
    }
    if offer.signals is not None:
        fields["signals"] = offer.signals
    if offer.sources is not None:
        fields["sources"] = offer.sources
    return fields


async def get_strategies(service: Service, request: web.Request) -> web.Response:
    """The strategies that a request may name."""
    default = service.config.of(request.query.get("publisher", "")).strategy
    strategies = [
        {"name": name, "description": strategy.description, "default": name == default}
        for name, strategy in STRATEGIES.items()
    ]
    return reply({"strategies": strategies})


ROUTES = (
    Route("POST", "/v1/events", post_events, "publisher?", "accepted rejected", events_body(), "write"),
    Route(
        "GET",
        "/v1/recommend",
        get_recommend,
        " ".join(["publisher", *(f"{name}?" for name in native.REQUEST_FIELDS)]),
        "request_id strategy articles",
        access="read",
    ),
    Route("GET", "/v1/strategies", get_strategies, "publisher?", "strategies", access="read"),
)
