"""Puts the routes together, each timed and behind its access check, with every error as JSON."""

from collections.abc import Awaitable, Callable, Mapping
from time import perf_counter
from typing import Any

from aiohttp import web
from msgspec import Struct

from edgerec.domain.errors import BadInput
from edgerec.formats.query import QueryParser
from edgerec.reports.calls import Refusal
from edgerec.reports.rules import GetRules
from edgerec.reports.serving import GetRecommend, PageBoxes, PageRank, PageRecommend, PostPage, PostRank, PostRecommend
from edgerec.server import (
    browser_routes,
    desk_routes,
    native_routes,
    newsroom_routes,
    operations_routes,
    orp_routes,
    report_routes,
    storage_routes,
    widget_routes,
)
from edgerec.server.access import check_access
from edgerec.server.connections import Connection
from edgerec.server.direct import DirectLookups
from edgerec.server.http import Gathered, Route, encode, reply
from edgerec.server.lanes import current_lane
from edgerec.server.load import Kind, Overloaded
from edgerec.server.metrics import Metrics
from edgerec.server.openapi import describe
from edgerec.server.quick_reply import LastWritten, Written, json_reply
from edgerec.server.refusals import Refusals
from edgerec.server.service import Service
from edgerec.store.log import Unavailable

ROUTES: tuple[Route[Any], ...] = (
    *native_routes.ROUTES,
    *report_routes.ROUTES,
    *newsroom_routes.ROUTES,
    *browser_routes.ROUTES,
    *widget_routes.ROUTES,
    *desk_routes.ROUTES,
    *orp_routes.ROUTES,
    *operations_routes.ROUTES,
    *storage_routes.ROUTES,
)
Response = Awaitable[web.StreamResponse]
_LOOKUPS = (GetRecommend, PostRecommend, PostRank, PostPage, PageRecommend, PageRank, PageBoxes)
_ERROR_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}


def build_handler(service: Service, refusals: Refusals) -> tuple[Callable[[web.BaseRequest], Response], DirectLookups]:
    """For aiohttp's low-level server, and for the connections."""
    metrics, router = Metrics(service), web.UrlDispatcher()
    service.exposition, service.describe = metrics.exposition, lambda: describe(ROUTES, service.config.limits)
    handlers: dict[type, Any] = {route.call: _guarded(service, route, metrics, refusals) for route in ROUTES}
    for route in ROUTES:
        method, path = route.call.method(), route.call.path()
        for each in ("GET", "HEAD") if method == "GET" else (method,):
            # By default a parameter may not hold braces.
            router.add_route(each, path.replace("}", ":[^/]+}"), handlers[route.call])

    async def resolve(request: Any) -> web.StreamResponse:
        match: Any = await router.resolve(request)
        if isinstance(match.http_exception, web.HTTPMethodNotAllowed):
            if request.method == "OPTIONS" and request.path.startswith("/page/"):
                return browser_routes.preflight(service, request)
            methods = sorted(match.http_exception.allowed_methods)
            return reply(Refusal(f"use {' or '.join(methods)} here"), 405, {"Allow": ", ".join(methods)})
        return (
            reply(Refusal("there is no such route"), 404)
            if match.http_exception
            else await match.handler(request, match)
        )

    fixed = {
        (route.call.method(), route.call.path()): handlers[route.call]
        for route in ROUTES
        if "{" not in route.call.path()
    }

    def dispatch(request: web.BaseRequest) -> Response:
        # The router takes 3 µs.
        handler = fixed.get((request.method, request.rel_url.raw_path))
        return handler(request, {}) if handler else resolve(request)

    (usual,) = (route for route in ROUTES if route.call is GetRecommend)
    observe = metrics.durations[GetRecommend.ROUTE].observe
    return dispatch, DirectLookups(service, GetRecommend.path(), usual.access, _answerer(service, usual), observe)


def _answerer(service: Service, route: Route[Any]) -> Callable[[str], bytes]:
    """For a gathered route: what makes a reply's body of a query."""
    assert isinstance(route.handler, Gathered)
    answer, parse = route.handler.answer, QueryParser(route.call, service.config.limits).parse
    return lambda query: encode(answer(service, parse(query)))


def _kind_of(route: Route[Any]) -> Kind | None:
    """None for what is never shed: rules, erasures, and the server's own health."""
    if route.call in _LOOKUPS:
        return "lookup"
    if route.takes_events:
        return "event"
    return "report" if route.access in ("read", "report") and route.call is not GetRules else None


def _guarded(
    service: Service, route: Route[Any], metrics: Metrics, refusals: Refusals
) -> Callable[[web.BaseRequest, Any], Response]:
    observe, vitals, kind = metrics.durations[route.call.ROUTE].observe, service.vitals, _kind_of(route)
    rejections, load, token_lane = vitals.rejections, vitals.load, vitals.load.lanes[""]
    parser = QueryParser(route.call, service.config.limits)
    # A page's query names only its publisher, so it recurs.
    parse = parser.parse_recurring if route.access == "browser" else parser.parse
    # Supervisors, caches and ORP's clients add parameters of their own to the other routes.
    takes_query = route.call.path().startswith(("/v1/", "/page/"))
    needs_query = bool(parser.required)
    handler = route.handler
    if isinstance(handler, Gathered):
        answer_query = _answerer(service, route)

    def cors_headers(request: web.BaseRequest) -> dict[str, str]:
        return browser_routes.cors_headers(service, request) if route.access == "browser" else {}

    async def handle(request: web.BaseRequest, from_path: Mapping[str, str]) -> web.StreamResponse:
        connection: Connection = request.protocol  # type: ignore[assignment]
        arrived, is_pipelined = connection.arrival()
        lane, is_served, is_timed = token_lane, False, True
        try:
            if lane_name := check_access(service, route.access, request.headers, request.rel_url, from_path):
                current_lane.set(lane := load.lanes[lane_name])
            if kind and (room := load.begin(connection, lane, kind, arrived, is_pipelined)):
                await room
            if not service.is_ready and route.access not in ("open", "any key", "token"):
                raise Unavailable("this replica has not caught up with the shared log; nothing was stored")
            query = request.rel_url.raw_query_string
            if isinstance(handler, Gathered):
                body = await service.together(lambda: answer_query(query))
                is_served = True
                return json_reply(request, body)
            answer = await handler(
                service, request, parse(query, from_path) if takes_query and (query or needs_query) else route.call()
            )
            is_served = True
            return json_reply(request, encode(answer)) if isinstance(answer, Struct) else answer
        except Overloaded:
            is_timed = False
            if request.method == "HEAD":
                return web.Response(status=503, headers={"Retry-After": "1"})
            refusal = refusals.refuse(request, lane, kind or "event", cors_headers(request))
            return Written(refusal + connection.refuse_waiting()) if request.keep_alive else LastWritten(refusal)
        except BadInput as error:
            rejections[error.kind] += 1
            if route.takes_events and error.status != 401:
                service.inputs.on_refusal(error.publisher or request.query.get("publisher", ""), error)
            headers = {**cors_headers(request), **_ERROR_HEADERS.get(error.status, {})}
            response = reply(Refusal(str(error)), error.status, headers)
            if not request.content.is_eof():
                response.force_close()
            return response
        except Unavailable as error:
            rejections["storage unavailable"] += 1
            return reply(Refusal(str(error)), 503, _ERROR_HEADERS[503])
        finally:
            seconds = perf_counter() - arrived
            if load.end(connection) == "lookup" and is_served:
                vitals.present.latency.add(int(seconds * 1e9))
            if is_timed:
                observe(seconds)

    return handle
