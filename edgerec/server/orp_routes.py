"""The ORP endpoint. Its client wants status 200 and JSON on one line."""

import asyncio
import logging
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from aiohttp import web
from msgspec import Struct, convert
from yarl import query_to_pairs

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, Served
from edgerec.domain.settings import Limits
from edgerec.formats import orp, values
from edgerec.reports.calls import Call, Reply
from edgerec.server.bodies import read_body
from edgerec.server.http import Route
from edgerec.server.service import Service

log = logging.getLogger(__name__)
_MAX_FORM_FIELDS = 20
# A longer message is parsed in a thread, as reading the character references in its text can take 0.1 s.
_QUICK_BYTES = 2**15
_thread = ThreadPoolExecutor(1, thread_name_prefix="orp")
_EXPECTED = "expected a URL-encoded UTF-8 form with `type` and `body`"


class OrpForm(Struct):
    """`type` is one of ORP's message types, and `body` is the message as JSON."""

    type: str | None = None
    body: str | None = None
    # The organisers' offline sender has this name for the body.
    properties: str | None = None


class OrpReply(Reply):
    """One of these: to a request, to a notification, or to a handshake."""

    recs: orp.Recs | None = None
    accepted: int | None = None
    status: Literal["ok"] | None = None


class GetHandshake(Call[OrpReply], frozen=True):
    """ORP's handshake."""

    ROUTE = "GET /orp/{orp_token}"


class PostMessage(Call[OrpReply], frozen=True):
    """One ORP message."""

    ROUTE = "POST /orp/{orp_token}"


async def get_handshake(service: Service, request: web.BaseRequest, call: GetHandshake) -> OrpReply:
    return OrpReply(status="ok")


async def post_message(service: Service, request: web.BaseRequest, call: PostMessage) -> OrpReply:
    raw = (await read_body(service, request)).strip()
    if len(raw) <= _QUICK_BYTES:
        events = parse_body(raw, service.config.limits)
    else:
        events = await asyncio.get_running_loop().run_in_executor(_thread, parse_body, raw, service.config.limits)
    if events is None:
        return OrpReply(status="ok")
    if events and isinstance(asked := events[0], Served):
        await service.vitals.load.begin_again(request.protocol, "lookup")
        service.admission.admit_publisher(asked.publisher)
        _, answer = await service.together(lambda: service.answer(asked.publisher, asked.request))
        return OrpReply(recs=orp.format_answer(answer))
    if events:
        await service.record([service.admit(event) for event in events], len(raw))
    return OrpReply(accepted=len(events))


def parse_body(raw: bytes, limits: Limits) -> list[AnyEvent] | None:
    """None for a handshake."""
    if len(raw) > limits.message_bytes:
        raise values.over_limit("the size of one message", "message_bytes", limits)
    form = _parse_form(raw)
    kind, body = form.type, form.body or form.properties
    if not raw or (kind == "" and not body):
        return None
    if not kind or not body:
        raise values.missing_field("body" if kind else "type")
    message = values.json_object(body, limits)
    if kind == orp.ERROR:
        log.warning("ORP reports error %s: %s", quoted(message.get("code")), quoted(message.get("message"), 200))
    return orp.parse_message(kind, message, limits)


def _parse_form(body: bytes) -> OrpForm:
    """By the parser of aiohttp's own forms. Its `post()` would set no time limit, and needs a Content-Type."""
    try:
        form = convert(dict(query_to_pairs(text := body.decode(), max_fields=_MAX_FORM_FIELDS)), OrpForm)
    except ValueError:
        raise BadInput("bad body", _EXPECTED) from None
    # The parser puts U+FFFD for escapes that are not UTF-8.
    if "\ufffd" in (form.body or form.properties or "") and not re.search("\ufffd|%EF%BF%BD", text, re.I):
        raise BadInput("bad body", _EXPECTED)
    return form


ROUTES = (
    Route(PostMessage, post_message, "orp", {"application/x-www-form-urlencoded": OrpForm}, takes_events=True),
    Route(GetHandshake, get_handshake, "orp"),
)
