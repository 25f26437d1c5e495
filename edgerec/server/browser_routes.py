"""What a page may do without a token, for publishers that list `origins`.

Anyone can forge an Origin header, so this is built for strangers: it gives lists, and takes readers'
events on articles that are known, at our time, within each client's caps. Both routes are
POSTs with a plain-text body, which always carry an Origin and need no preflight.
"""

import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from aiohttp import web
from msgspec import Raw, convert
from msgspec.structs import replace

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent
from edgerec.domain.requests import Request
from edgerec.formats import native, values
from edgerec.formats.validation import validator
from edgerec.readers import referrer_site
from edgerec.reports.calls import Call
from edgerec.reports.serving import PageEvents, PageRecommend, Receipt, Teaser, Teasers
from edgerec.server.browser_events import admit_or_hold
from edgerec.server.http import Route, read_body, reply
from edgerec.server.openapi import Events, Sent
from edgerec.server.service import Service

BODY_BYTES, BATCH_EVENTS, LIMIT = 16_384, 20, 20
DEVICES = ("mobile", "tablet", "desktop")
_REQUEST_FIELDS = (
    *("reader", "article", "limit", "strategy", "widget", "device", "referrer"),
    *("tag", "exclude", "premium", "language", "author"),
)
_EVENT_FIELDS = (
    *("type", "article", "articles", "reader", "previous", "device", "referrer"),
    *("widget", "position", "request_id", "action", "seconds", "tag", "weight"),
)
_is_crawler = re.compile(
    r"(?<!cu)bot\b|crawl|spider|slurp|scrapy|facebookexternalhit|lighthouse|mediapartners|google-|preview", re.I
).search
_is_long_id = re.compile(r"[A-Za-z0-9_-]{22,64}").fullmatch
_LEAST_VARIETY = 8


class GetWidget(Call[str], frozen=True):
    """The "read next" box, as one script."""

    ROUTE = "GET /widget.js"


async def page_recommend(service: Service, request: web.BaseRequest, call: PageRecommend) -> web.Response:
    name, limits, teasers = call.publisher, replace(service.config.limits, limit=LIMIT), Teasers(None, [])
    if _let_in(service, request, name):
        given = values.json_object(await read_body(service, request, BODY_BYTES), limits)
        asked = validator(Request, limits).parse(_allowed(service, request, name, given, _REQUEST_FIELDS))
        request_id, answer = service.answer(name, replace(asked, drawable=True))
        teasers = Teasers(
            request_id,
            [convert(replace(each, reason="recommended"), Teaser, from_attributes=True) for each in answer.offers],
        )
    return reply(teasers, headers=cors_headers(service, request))


async def page_events(service: Service, request: web.BaseRequest, call: PageEvents) -> web.Response:
    name, limits, receipt = call.publisher, replace(service.config.limits, batch_events=BATCH_EVENTS), Receipt(0, [])
    if client := _let_in(service, request, name):
        body = await read_body(service, request, BODY_BYTES)
        parts = native.split_body(body, limits)
        _spend(service, client, len(parts) - 1)

        def admit(part: bytes | Raw, _: int) -> AnyEvent | None:
            return admit_or_hold(service, _parsed(service, request, name, part), client)

        receipt, _ = await service.ingest(name, parts, admit, len(body))
    return reply(receipt, headers=cors_headers(service, request))


def cors_headers(service: Service, request: web.BaseRequest) -> dict[str, str]:
    """None for an origin that is not listed. Errors have them too, so that a page's developer can read those."""
    origin = request.headers.get("Origin", "")
    if origin not in service.config.of(request.query.get("publisher", "")).origins:
        return {}
    return {"Access-Control-Allow-Origin": origin, "Vary": "Origin", "Cache-Control": "no-store"}


def _let_in(service: Service, request: web.BaseRequest, name: str) -> bytes | None:
    """The client's key, or None for a crawler, which gets an empty reply."""
    if (origin := request.headers.get("Origin")) not in service.config.of(name).origins:
        raise BadInput("wrong origin", f"this publisher does not list the origin {quoted(origin)}", 403)
    if _is_crawler(request.headers.get("User-Agent", "")):
        service.vitals.rejections["crawler"] += 1
        return None
    client = service.caps.client_of(request)
    _spend(service, client, 1)
    return client


def _parsed(service: Service, request: web.BaseRequest, name: str, part: bytes | Raw) -> AnyEvent:
    given = values.json_object(bytes(part), service.config.limits)
    if given.get("type") == "article":
        raise BadInput("unknown type", "a page may report only view, shown, click, engage and interest")
    fields = _allowed(service, request, name, given, _EVENT_FIELDS)
    return native.parse_event(fields | {"publisher": name}, service.config.limits)


def _allowed(
    service: Service, request: web.BaseRequest, publisher: str, given: Mapping[str, Any], names: tuple[str, ...]
) -> dict[str, Any]:
    fields = {name: given[name] for name in names if given.get(name) is not None}
    engine, pages = service.engine, service.pages.of(publisher)
    for name in ("article", "previous"):
        if isinstance(fields.get(name), str):
            fields[name] = engine.identify(publisher, fields[name])
    # A syndicated page has another site's address as its canonical one, so the widget also sends its own.
    named, own = str(fields.get("article")), given.get("page")
    if isinstance(own, str) and pages and not (engine.has_article(publisher, named) or pages.can_read(named)):
        fields["article"] = engine.identify(publisher, own)
    if not isinstance(fields.get("previous"), str) or len(fields["previous"]) > service.config.limits.id_length:
        fields.pop("previous", None)
    if isinstance(fields.get("referrer"), str):
        fields["referrer"] = referrer_site(fields["referrer"])
    if fields.get("device") not in DEVICES:
        fields.pop("device", None)
    if request.headers.get("Sec-GPC") == "1":
        fields.pop("reader", None)
    reader = fields.get("reader")
    if reader is not None and not (
        isinstance(reader, str) and _is_long_id(reader) and len(set(reader)) >= _LEAST_VARIETY
    ):
        raise BadInput(
            "weak reader id", "`reader` must be 22 to 64 random letters and digits, so that nobody can guess it"
        )
    return fields


def _spend(service: Service, client: bytes, cost: int) -> None:
    if not service.caps.spend(client, cost):
        raise BadInput("over a cap", "too many requests from this client (server.browser_rate)", 429)


@cache
def _widget() -> bytes:
    return files(__package__).joinpath("widget.js").read_bytes()


async def get_widget(service: Service, request: web.BaseRequest, call: GetWidget) -> web.Response:
    headers = {"Cache-Control": "public, max-age=3600"}
    return web.Response(body=_widget(), content_type="text/javascript", charset="utf-8", headers=headers)


ROUTES = (
    Route(PageRecommend, page_recommend, "browser", {"text/plain": Sent(Request, _REQUEST_FIELDS)}),
    Route(PageEvents, page_events, "browser", {"text/plain": Events(_EVENT_FIELDS)}, takes_events=True),
    Route(GetWidget, get_widget, "browser"),
)
