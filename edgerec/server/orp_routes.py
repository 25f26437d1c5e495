"""The ORP endpoint. Its client wants status 200 and JSON on one line."""

import logging
from urllib.parse import parse_qsl

from aiohttp import web

from edgerec.errors import BadInput, quoted
from edgerec.events import Served
from edgerec.formats import orp, values
from edgerec.server.http import Route, read_body, reply
from edgerec.server.service import Service

log = logging.getLogger(__name__)
_MAX_FORM_FIELDS = 20
_FORM = {"type": "object", "properties": {"type": {"enum": orp.TYPES}, "body": {"type": "string"}}}


async def get_handshake(service: Service, request: web.Request) -> web.Response:
    """ORP's handshake."""
    return reply({"status": "ok"})


async def post_message(service: Service, request: web.Request) -> web.Response:
    """One ORP message. The reply to a request is `{"recs": {"ints": {"3": [...]}, "floats": {"2": [...]}}}`."""
    raw = await read_body(service, request)
    form = _parse_form(raw)
    if not any(form.values()):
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
    try:
        return dict(parse_qsl(body.decode().strip(), True, errors="strict", max_num_fields=_MAX_FORM_FIELDS))
    except ValueError:
        raise BadInput("bad body", "expected a URL-encoded UTF-8 form with `type` and `body`") from None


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
