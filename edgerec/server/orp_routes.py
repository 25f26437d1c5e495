"""The ORP endpoint. Its client wants status 200 and JSON on one line."""

import logging
from urllib.parse import unquote_to_bytes

from aiohttp import web

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import Served
from edgerec.formats import orp, values
from edgerec.server.http import Route, read_body, reply
from edgerec.server.service import Service

log = logging.getLogger(__name__)
_MAX_FORM_FIELDS = 20
_FORM = {"type": "object", "properties": {"type": {"enum": orp.TYPES}, "body": {"type": "string"}}}


async def get_handshake(service: Service, request: web.BaseRequest) -> web.Response:
    """ORP's handshake."""
    return reply({"status": "ok"})


async def post_message(service: Service, request: web.BaseRequest) -> web.Response:
    """One ORP message. The reply to a request is `{"recs": {"ints": {"3": [...]}, "floats": {"2": [...]}}}`."""
    raw = await read_body(service, request)
    form = _parse_form(raw)
    if not raw.strip() or ("type" in form and not any(form.values())):
        return await get_handshake(service, request)
    # The organisers' offline sender calls the body `properties`.
    kind, body = form.get("type"), form.get("body") or form.get("properties")
    if not kind or not body:
        raise values.missing_field("body" if kind else "type")
    message = values.json_object(body, service.config.limits)
    if kind == orp.ERROR:
        log.warning("ORP reports error %s: %s", quoted(message.get("code")), quoted(message.get("message"), 200))
    events = orp.parse_message(kind, message, service.config.limits)
    if events and isinstance(asked := events[0], Served):
        service.admission.admit_publisher(asked.publisher)
        return reply(orp.format_answer(service.answer(asked.publisher, asked.request)[1]))
    if events:
        await service.record([service.admit(event) for event in events], len(raw))
    return reply({"accepted": len(events)})


def _parse_form(body: bytes) -> dict[str, str]:
    pairs = (pair.partition(b"=") for pair in body.strip().split(b"&", _MAX_FORM_FIELDS))
    try:
        return {name.decode(): _unquoted(value).decode() for name, _, value in pairs}
    except ValueError:
        raise BadInput("bad body", "expected a URL-encoded UTF-8 form with `type` and `body`") from None


def _unquoted(value: bytes) -> bytes:
    """Percent signs become Python's own escapes, which C decodes twenty times as fast as urllib does."""
    value = value.replace(b"+", b" ")
    try:
        return value.replace(b"\\", b"\\\\").replace(b"%", b"\\x").decode("unicode_escape").encode("latin-1")
    except UnicodeError:
        # A stray percent sign, which forms take literally.
        return unquote_to_bytes(value)


ROUTES = (
    Route(
        "POST",
        "/orp/{orp_token}",
        post_message,
        body={"application/x-www-form-urlencoded": {"schema": _FORM}},
        access="orp",
    ),
    Route("GET", "/orp/{orp_token}", get_handshake, access="orp"),
)
