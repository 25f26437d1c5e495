"""Puts the routes together, each behind its access check, with every error as JSON."""

from hmac import compare_digest

from aiohttp import web
from aiohttp.typedefs import Handler

from edgerec.errors import BadInput
from edgerec.server import native_routes, operations_routes, orp_routes, report_routes
from edgerec.server.http import Refusal, Route, reply
from edgerec.server.service import Service
from edgerec.store.recorder import Unavailable

ROUTES = (*native_routes.ROUTES, *report_routes.ROUTES, *orp_routes.ROUTES, *operations_routes.ROUTES)
RETRY_AFTER_SECONDS = "2"


def build_app(service: Service) -> web.Application:
    app = web.Application(client_max_size=service.config.limits.body_bytes)
    for route in ROUTES:
        guarded = _guarded(service, route)
        app.router.add_route(route.method, route.path, guarded)
        if route.method == "GET":
            app.router.add_route("HEAD", route.path, guarded)
    app.router.add_route("*", "/{anything:.*}", _no_route)
    return app


def _guarded(service: Service, route: Route) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        if not _may_enter(service, route, request):
            hint = "send `Authorization: Bearer TOKEN`" if route.access == "token" else "check the path"
            return reply({"error": f"wrong or missing token: {hint}"}, 401, {"WWW-Authenticate": "Bearer"})
        try:
            return await route.handler(service, request)
        except BadInput as error:
            return reply({"error": str(error)}, error.status if isinstance(error, Refusal) else 400)
        except Unavailable as error:
            return reply({"error": f"{error}; nothing was stored"}, 503, {"Retry-After": RETRY_AFTER_SECONDS})

    return handle


def _may_enter(service: Service, route: Route, request: web.Request) -> bool:
    if route.access == "orp":
        return _matches(request.match_info["orp_token"], service.tokens.orp)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return route.access == "open" or (scheme.lower() == "bearer" and _matches(token.strip(), service.tokens.api))


def _matches(given: str, token: str) -> bool:
    return given.isascii() and compare_digest(given, token)


async def _no_route(request: web.Request) -> web.Response:
    methods = [route.method for route in ROUTES if route.path == request.path]
    if methods:
        return reply({"error": f"use {' or '.join(methods)} here"}, 405, {"Allow": ", ".join(methods)})
    return reply({"error": "there is no such route"}, 404)
