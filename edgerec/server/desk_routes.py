"""The desk's files. They hold no figure: the page asks the API, with the editor's key in a header.

There is no cookie, so no other site can make an editor's browser act.
"""

from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import PurePath

from aiohttp import web

from edgerec.domain.errors import NotFound
from edgerec.reports.calls import Call
from edgerec.server.http import Route
from edgerec.server.service import Service

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # The files must be of one release.
    "Cache-Control": "no-cache",
}


class GetDesk(Call[str], frozen=True):
    """The editors' page."""

    ROUTE = "GET /desk"


class GetDeskFolder(Call[str], frozen=True):
    """Leads to the editors' page."""

    ROUTE = "GET /desk/"


class GetDeskFile(Call[str], frozen=True):
    """One of the desk's scripts and styles."""

    ROUTE = "GET /desk/{name}"


async def get_file(service: Service, request: web.BaseRequest, call: Call[str]) -> web.Response:
    name = "index.html" if isinstance(call, GetDesk) else request.rel_url.name
    if name not in _files():
        raise NotFound("there is no such file")
    body, tag = _files()[name]
    if tag in request.headers.get("If-None-Match", ""):
        return web.Response(status=304, headers=_HEADERS | {"ETag": tag})
    content_type = _TYPES[PurePath(name).suffix]
    return web.Response(body=body, content_type=content_type, charset="utf-8", headers=_HEADERS | {"ETag": tag})


async def get_folder(service: Service, request: web.BaseRequest, call: GetDeskFolder) -> web.Response:
    # Relative, as a proxy may put the server under a path.
    return web.Response(status=308, headers={"Location": "../desk"})


@cache
def _files() -> dict[str, tuple[bytes, str]]:
    found = {each.name: each.read_bytes() for each in files(__package__).joinpath("desk").iterdir()}
    return {name: (body, f'"{sha256(body).hexdigest()[:16]}"') for name, body in found.items()}


ROUTES = (
    Route(GetDesk, get_file, "open"),
    Route(GetDeskFolder, get_folder, "open"),
    Route(GetDeskFile, get_file, "open"),
)
