"""Events in, recommendations out."""

from aiohttp import web

from edgerec.domain.clock import Turn, wall_time
from edgerec.domain.errors import BadInput
from edgerec.formats import native
from edgerec.recommend import STRATEGIES
from edgerec.server.access import key_holder
from edgerec.server.http import Route, read_body, reply
from edgerec.server.openapi import events_body
from edgerec.server.quick_reply import json_reply
from edgerec.server.service import Service


async def post_events(service: Service, request: web.BaseRequest) -> web.Response:
    """Reports one event, an array of them, or JSON Lines."""
    owner, _ = key_holder(service, request)
    default_publisher = request.query.get("publisher", owner)
    body = await read_body(service, request)
    parts = native.split_body(body, service.config.limits)
    accepted, rejected, status, turn, wall = [], [], 400, Turn(), wall_time()
    for index, part in enumerate(parts):
        try:
            event = service.decoder.event(part, default_publisher)
            if owner is not None and owner != event.publisher:
                raise BadInput("wrong token", "this key may write only for its own publisher", 403)
            accepted.append(service.admit(event, wall))
        except BadInput as error:
            rejected.append(service.rejection(index, error))
            status = max(status, error.status)
        if turn.is_over():
            await turn.next()
            wall = wall_time()
    if not accepted:
        return reply({"accepted": 0, "rejected": rejected, "error": rejected[0]["reason"]}, status)
    await service.record(accepted, len(body))
    return reply({"accepted": len(accepted), "rejected": rejected})


async def get_recommend(service: Service, request: web.BaseRequest) -> web.StreamResponse:
    """What should this reader open next?"""
    return json_reply(request, await service.lookups.submit(request.rel_url.raw_query_string))


async def get_strategies(service: Service, request: web.BaseRequest) -> web.Response:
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
