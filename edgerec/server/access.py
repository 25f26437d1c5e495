"""Who may use which route.

The API token opens all but ORP. A publisher's own keys open its reading or its writing routes.
"""

from collections.abc import Mapping
from hmac import compare_digest

from aiohttp import web
from aiohttp.hdrs import AUTHORIZATION

from edgerec.domain.errors import BadInput
from edgerec.server.http import Access
from edgerec.server.service import Service


def check_access(service: Service, access: Access, request: web.BaseRequest, from_path: Mapping[str, str]) -> str:
    """Returns the name of the request's lane."""
    # The usual header, as it is spelt in the manual, needs no parsing.
    header = request.headers.get(AUTHORIZATION, "")
    if header.isascii() and compare_digest(header, service.tokens.api_header) and access != "orp":
        return ""
    if access == "open":
        return ""
    if access == "browser" and service.has_browser_surface:
        name = request.query.get("publisher", "")
        return f"pages {name}" if name in service.config.publishers or name in service.engine.publishers else "pages"
    if access == "orp":
        if not _matches(from_path["orp_token"], service.tokens.orp):
            raise BadInput("wrong token", "wrong or missing token: check the path", 401)
        return ""
    if has_api_token(service, request):
        return ""
    owner, right = key_holder(service, request)
    if owner is None:
        raise BadInput("wrong token", "wrong or missing token: send `Authorization: Bearer TOKEN`", 401)
    if access not in (right, "either") or any(name != owner for name in request.query.getall("publisher", ())):
        raise _wrong_key(right)
    return f"keys {owner}"


def check_key(service: Service, request: web.BaseRequest, publisher: str, needed: str) -> None:
    """For what only the body tells."""
    owner, right = key_holder(service, request)
    if owner is not None and (owner, right) != (publisher, needed):
        raise _wrong_key(right)


def _wrong_key(right: str | None) -> BadInput:
    return BadInput("wrong token", f"this key may only {right}, and only for its own publisher", 403)


def has_api_token(service: Service, request: web.BaseRequest) -> bool:
    return _matches(_bearer(request), service.tokens.api)


def key_holder(service: Service, request: web.BaseRequest) -> tuple[str | None, str | None]:
    """The publisher whose key the request carries, and the key's right."""
    return service.holder_of(_bearer(request))


def _bearer(request: web.BaseRequest) -> str:
    scheme, _, token = request.headers.get(AUTHORIZATION, "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _matches(given: str, token: str) -> bool:
    return given.isascii() and compare_digest(given, token)
