"""Puts the routes together, each timed and behind its access check, with every error as JSON."""

from time import perf_counter

from aiohttp import web
from aiohttp.typedefs import Handler

from edgerec.errors import BadInput
from edgerec.server import native_routes, operations_routes, orp_routes, report_routes
from edgerec.server.access import may_enter
from edgerec.server.http import Route, reply
from edgerec.server.metrics import METRICS, Metrics
from edgerec.server.openapi import DESCRIPTION, describe
from edgerec.server.service import Service
from edgerec.store.recorder import Unavailable

ROUTES = (*native_routes.ROUTES, *report_routes.ROUTES, *orp_routes.ROUTES, *operations_routes.ROUTES)
RETRY_AFTER_SECONDS = "2"


def build_app(service: Service) -> web.Application:
    app = web.Application(client_max_size=service.config.limits.body_bytes)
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
        if not may_enter(service, route, request):
            rejections["wrong token"] += 1
            hint = "send `Authorization: Bearer TOKEN`" if route.access == "token" else "check the path"
            return reply({"error": f"wrong or missing token: {hint}"}, 401, {"WWW-Authenticate": "Bearer"})
        try:
            return await route.handler(service, request)
        except BadInput as error:
            rejections[error.kind] += 1
            response = reply({"error": str(error)}, error.status)
            if not request.content.is_eof():
                response.force_close()
            return response
        except Unavailable as error:
            rejections["storage unavailable"] += 1
            return reply({"error": f"{error}; nothing was stored"}, 503, {"Retry-After": RETRY_AFTER_SECONDS})
        finally:
            durations.observe(perf_counter() - started)

    return handle


async def _no_route(request: web.Request) -> web.Response:
    methods = [route.method for route in ROUTES if route.path == request.path]
    if methods:
        return reply({"error": f"use {' or '.join(methods)} here"}, 405, {"Allow": ", ".join(methods)})
    return reply({"error": "there is no such route"}, 404)
