"""The widget's two files."""

import gzip
from functools import cache
from importlib.resources import files

from aiohttp import web
from rjsmin import jsmin  # type: ignore[import-untyped]

from edgerec.reports.calls import Call
from edgerec.server.http import Route
from edgerec.server.service import Service

_HEADERS = {
    "Cache-Control": "public, max-age=3600",
    "Vary": "Accept-Encoding",
    # For a tag with `crossorigin` or `type=module`, and for a page with an embedder policy.
    "Access-Control-Allow-Origin": "*",
    "Cross-Origin-Resource-Policy": "cross-origin",
}


class GetWidget(Call[str], frozen=True):
    """The "read next" box, as one script."""

    ROUTE = "GET /widget.js"


class GetWidgetStyle(Call[str], frozen=True):
    """The widget's optional cards."""

    ROUTE = "GET /widget.css"


async def get_file(service: Service, request: web.BaseRequest, call: Call[str]) -> web.Response:
    is_packed = "gzip" in request.headers.get("Accept-Encoding", "")
    return web.Response(
        body=_contents(call.path().lstrip("/"), is_packed),
        content_type="text/javascript" if isinstance(call, GetWidget) else "text/css",
        charset="utf-8",
        headers=_HEADERS | {"Content-Encoding": "gzip"} if is_packed else _HEADERS,
    )


@cache
def _contents(name: str, is_packed: bool) -> bytes:
    contents = files(__package__).joinpath(name).read_bytes()
    if name.endswith(".js"):
        contents = jsmin(contents)
    return gzip.compress(contents, mtime=0) if is_packed else contents


ROUTES = (Route(GetWidget, get_file, "browser"), Route(GetWidgetStyle, get_file, "browser"))
