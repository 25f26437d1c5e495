"""Puts the routes together, each timed and behind its access check, with every error as JSON."""

import re
from collections.abc import Awaitable, Callable, Collection
from time import perf_counter

from aiohttp import web

from edgerec.domain.errors import BadInput
from edgerec.server import browser_routes, native_routes, newsroom_routes, operations_routes, orp_routes, report_routes
from edgerec.server.access import check_access
from edgerec.server.http import CORS, Route, reply
from edgerec.server.metrics import Metrics
from edgerec.server.openapi import describe
from edgerec.server.service import Service
from edgerec.store.log import Unavailable

ROUTES = (
    *native_routes.ROUTES,
    *report_routes.ROUTES,
    *newsroom_routes.ROUTES,
    *browser_routes.ROUTES,
    *orp_routes.ROUTES,
    *operations_routes.ROUTES,
)
Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]
_ERROR_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}


def build_handler(service: Service) -> Handler:
    """For aiohttp's low-level server: a dict finds a route in a fraction of the time that its router takes."""
    metrics = Metrics(service)
    service.exposition, service.description = metrics.exposition, describe(ROUTES)
    handlers: dict[str, dict[str, Handler]] = {}
    for route in ROUTES:
        by_method, guarded = (
            handlers.setdefault(re.sub(r"{\w+}$", "*", route.path), {}),
            _guarded(service, route, metrics),
        )
        by_method |= dict.fromkeys(("GET", "HEAD") if route.method == "GET" else (route.method,), guarded)

    def dispatch(request: web.BaseRequest) -> Awaitable[web.StreamResponse]:
        path = request.rel_url.raw_path
        by_method = handlers.get(path) or handlers.get(path.rpartition("/")[0] + "/*", {})
        handler = by_method.get(request.method)
        return handler(request) if handler else _no_route(by_method)

    return dispatch


def _guarded(service: Service, route: Route, metrics: Metrics) -> Handler:
    durations, rejections = metrics.durations[f"{route.method} {route.path}"], service.vitals.rejections

    async def handle(request: web.BaseRequest) -> web.StreamResponse:
        started = perf_counter()
        try:
            check_access(service, route, request)
            if not service.log.is_ready and route.access not in ("open", "token"):
                raise Unavailable("this replica has not caught up with the shared log; nothing was stored")
            return await route.handler(service, request)
        except BadInput as error:
            rejections[error.kind] += 1
            headers = {**request.get(CORS, {}), **_ERROR_HEADERS.get(error.status, {})}
            response = reply({"error": str(error)}, error.status, headers)
            if not request.content.is_eof():
                response.force_close()
            return response
        except Unavailable as error:
            rejections["storage unavailable"] += 1
            return reply({"error": str(error)}, 503, _ERROR_HEADERS[503])
        finally:
            durations.observe(perf_counter() - started)

    return handle


async def _no_route(methods: Collection[str]) -> web.Response:
    if methods:
        return reply({"error": f"use {' or '.join(methods)} here"}, 405, {"Allow": ", ".join(methods)})
    return reply({"error": "there is no such route"}, 404)
