"""Puts the routes together, each timed and behind its access check, with every error as JSON."""

from time import perf_counter

from aiohttp import web
from aiohttp.typedefs import Handler

from edgerec.errors import BadInput
from edgerec.server import browser_routes, native_routes, newsroom_routes, operations_routes, orp_routes, report_routes
from edgerec.server.access import check_access
from edgerec.server.http import CORS, Route, reply
from edgerec.server.metrics import METRICS, Metrics
from edgerec.server.openapi import DESCRIPTION, describe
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
_ERROR_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}


def build_app(service: Service) -> web.Application:
    app = web.Application()
    app[METRICS], app[DESCRIPTION] = Metrics(service), describe(ROUTES)
    for route in ROUTES:
        guarded = _guarded(service, route, app[METRICS])
        app.router.add_route(route.method, route.path, guarded)
        if route.method == "GET":
            app.router.add_route("HEAD", route.path, guarded)
    app.router.add_route("*", "/{anything:.*}", _no_route)
    return app


def _guarded(service: Service, route: Route, metrics: Metrics) -> Handler:
    durations, rejections = metrics.durations.labels(f"{route.method} {route.path}"), service.vitals.rejections

    async def handle(request: web.Request) -> web.StreamResponse:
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


async def _no_route(request: web.Request) -> web.Response:
    methods = [route.method for route in ROUTES if route.path == request.path]
    if methods:
        return reply({"error": f"use {' or '.join(methods)} here"}, 405, {"Allow": ", ".join(methods)})
    return reply({"error": "there is no such route"}, 404)
