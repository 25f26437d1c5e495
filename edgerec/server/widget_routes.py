"""The widget's files."""

from functools import cache
from importlib.resources import files

from aiohttp import web
from rjsmin import jsmin  # type: ignore[import-untyped]
from zopfli.gzip import compress  # type: ignore[import-untyped]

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


class GetWidgetRanker(Call[str], frozen=True):
    """What the widget loads for a list that it is to reorder."""

    ROUTE = "GET /widget.rank.js"


class GetWidgetStyle(Call[str], frozen=True):
    """The widget's optional cards."""

    ROUTE = "GET /widget.css"


async def get_file(service: Service, request: web.BaseRequest, call: Call[str]) -> web.Response:
    is_packed = "gzip" in request.headers.get("Accept-Encoding", "")
    return web.Response(
        body=_contents(call.path(), is_packed),
        content_type="text/css" if isinstance(call, GetWidgetStyle) else "text/javascript",
        charset="utf-8",
        headers=_HEADERS | {"Content-Encoding": "gzip"} if is_packed else _HEADERS,
    )


def compress_files() -> None:
    """Zopfli would hold up lookups for 30 ms, so this is called before serving."""
    for route in ROUTES:
        _contents(route.call.path(), True)


@cache
def _contents(path: str, is_packed: bool) -> bytes:
    contents = files(__package__).joinpath(path.lstrip("/")).read_bytes()
    if path.endswith(".js"):
        contents = jsmin(contents)
    # Zopfli's gzip is 2% smaller than zlib's, which keeps widget.js under 5 kB.
    return compress(contents) if is_packed else contents


ROUTES = tuple(Route(call, get_file, "browser") for call in (GetWidget, GetWidgetRanker, GetWidgetStyle))
