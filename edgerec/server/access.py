"""Who may use which route.

The API token opens all but ORP. A publisher's own keys open only its routes: for reading, writing or editing.
"""

from collections.abc import Mapping
from hmac import compare_digest

from aiohttp import web
from aiohttp.hdrs import AUTHORIZATION
from yarl import URL

from edgerec.domain.errors import BadInput
from edgerec.domain.settings import Right
from edgerec.server.http import Access
from edgerec.server.lanes import current_lane
from edgerec.server.service import KeyHolder, Service

_RIGHTS: dict[Access, tuple[Right, ...]] = {
    "read": ("read",),
    "write": ("write",),
    "either": ("read", "write"),
    "report": ("read", "edit"),
    "rules": ("write", "edit"),
    "any key": ("read", "write", "edit"),
}
_MAY = {"read": "read", "write": "write", "edit": "see reports and change rules"}


def check_access(
    service: Service, access: Access, headers: Mapping[str, str], url: URL, from_path: Mapping[str, str]
) -> str:
    """Returns the name of the request's lane."""
    # The usual header, as it is spelt in the manual, needs no parsing.
    header = headers.get(AUTHORIZATION, "")
    if header.isascii() and compare_digest(header, service.tokens.api_header) and access != "orp":
        return ""
    if access == "open":
        return ""
    if access == "browser" and service.has_browser_surface:
        name = url.query.get("publisher", "")
        return f"pages {name}" if name in service.config.publishers or name in service.engine.publishers else "pages"
    if access == "orp":
        if not _matches(from_path["orp_token"], service.tokens.orp):
            raise BadInput("wrong token", "wrong or missing token: check the path", 401)
        return ""
    if not (holder := _holder(service, headers)):
        return ""
    owner, right, _ = holder
    if right not in _RIGHTS.get(access, ()) or any(name != owner for name in url.query.getall("publisher", ())):
        raise _wrong_key(right)
    # Editors are not refused for a flood by their own site's keys.
    return f"editors {owner}" if right == "edit" else f"keys {owner}"


def check_key(service: Service, request: web.BaseRequest, publisher: str, needed: str) -> None:
    """For what only the body tells."""
    # Only the API token's requests have no lane.
    holder = current_lane.get() and key_holder(service, request)
    if holder and (holder.publisher, holder.right) != (publisher, needed):
        raise _wrong_key(holder.right)


def editor_of(service: Service, request: web.BaseRequest) -> str | None:
    """The name of the editor whose key the request carries."""
    holder = key_holder(service, request)
    return holder.editor if holder else None


def _wrong_key(right: Right) -> BadInput:
    return BadInput("wrong token", f"this key may only {_MAY[right]}, and only for its own publisher", 403)


def has_api_token(service: Service, request: web.BaseRequest) -> bool:
    return _matches(_bearer(request.headers), service.tokens.api)


def key_holder(service: Service, request: web.BaseRequest) -> KeyHolder | None:
    """None for the API token. Raises for a key that a reload has revoked since the request was let in."""
    return _holder(service, request.headers)


def _holder(service: Service, headers: Mapping[str, str]) -> KeyHolder | None:
    if _matches(token := _bearer(headers), service.tokens.api):
        return None
    if not (holder := service.holder_of(token)):
        raise BadInput("wrong token", "wrong or missing token: send `Authorization: Bearer TOKEN`", 401)
    return holder


def _bearer(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get(AUTHORIZATION, "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _matches(given: str, token: str) -> bool:
    return given.isascii() and compare_digest(given, token)
