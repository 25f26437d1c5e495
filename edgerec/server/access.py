"""Who may use which route."""

from hmac import compare_digest

from aiohttp import web

from edgerec.server.http import Route
from edgerec.server.service import Service


def may_enter(service: Service, route: Route, request: web.Request) -> bool:
    if route.access == "orp":
        return _matches(request.match_info["orp_token"], service.tokens.orp)
    return route.access == "open" or has_api_token(service, request)


def has_api_token(service: Service, request: web.Request) -> bool:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and _matches(token.strip(), service.tokens.api)


def _matches(given: str, token: str) -> bool:
    return given.isascii() and compare_digest(given, token)
