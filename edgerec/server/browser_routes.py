"""What a page may do without a token, for publishers that list `origins`.

Anyone can forge an Origin header, so this is built for strangers: it gives lists, and takes readers' events on
articles that are known, at our time, weighed by their address. The routes are POSTs, which always carry an Origin.
With a plain-text body they need no preflight.
"""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, cast

from aiohttp import web
from msgspec.structs import replace

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, ReaderEvent
from edgerec.domain.requests import Offer, Request
from edgerec.domain.settings import Limits
from edgerec.formats import native, values
from edgerec.formats.batches import Part, split_body
from edgerec.formats.crawlers import is_crawler
from edgerec.formats.requests import request_parser
from edgerec.formats.validation import validator
from edgerec.readers import referrer_site
from edgerec.recommend import check_request
from edgerec.reports.serving import (
    Order,
    PageBoxes,
    PageEvents,
    PageRank,
    PageRecommend,
    Receipt,
    Teaser,
    TeaserBox,
    TeaserBoxes,
    Teasers,
)
from edgerec.server.bodies import read_body
from edgerec.server.browser_events import admit_or_hold
from edgerec.server.http import Route, encode
from edgerec.server.large_lookups import fill_boxes, rank
from edgerec.server.openapi import Events, PageBody, RankBody, Sent
from edgerec.server.quick_reply import Headers, json_reply
from edgerec.server.service import Service
from edgerec.store.log import Unavailable

EVENT_BYTES, REQUEST_BYTES, BATCH_EVENTS, LIMIT = 16_384, 131_072, 20, 20
DEVICES = ("mobile", "tablet", "desktop")
_REQUEST_FIELDS = (
    *("reader", "article", "limit", "strategy", "widget", "device", "referrer"),
    *("tag", "exclude", "premium", "language", "author", "window"),
)
_PAGE_FIELDS = (*_REQUEST_FIELDS, "previous", "view", "boxes")
_RANK_FIELDS = ("reader", "article", "widget", "strategy", "window", "device", "referrer", "articles")
_EVENT_FIELDS = (
    *("type", "article", "articles", "reader", "alias", "previous", "device", "referrer"),
    *("widget", "position", "request_id", "action", "seconds", "continued", "tag", "weight"),
)
_is_long_id = re.compile(r"[A-Za-z0-9_-]{22,64}").fullmatch
_LEAST_VARIETY = 8


async def page_recommend(service: Service, request: web.BaseRequest, call: PageRecommend) -> web.StreamResponse:
    name, limits, teasers = call.publisher, _for_pages(service.config.limits), Teasers(None, [])
    if (client := _let_in(service, request, name)) is not None:
        given = values.json_object(await read_body(service, request, REQUEST_BYTES), limits)
        asked = validator(Request, limits).parse(_allowed(service, request, name, given, _REQUEST_FIELDS))
        (box,) = await fill_boxes(service, name, [_public(asked)], client)
        teasers = Teasers(box.request_id, list(map(_teaser, box.articles)))
    return _reply(request, teasers)


async def page_rank(service: Service, request: web.BaseRequest, call: PageRank) -> web.StreamResponse:
    name, limits, client = call.publisher, service.config.limits, _let_in(service, request, call.publisher)
    given = values.json_object(await read_body(service, request, REQUEST_BYTES), limits)
    asked = request_parser(limits).rank(_allowed(service, request, name, given, _RANK_FIELDS))
    order = Order(None, list(asked.articles or ()))
    if client is not None:
        request_id, answer = await rank(service, name, _public(asked), client)
        repeats = [each.id for each in answer.left_out if each.reason == "repeated"]
        order = Order(request_id, [*(offer.given or offer.id for offer in answer.offers), *repeats])
    return _reply(request, order)


async def page_boxes(service: Service, request: web.BaseRequest, call: PageBoxes) -> web.StreamResponse:
    name, limits, client = (
        call.publisher,
        _for_pages(service.config.limits),
        _let_in(service, request, call.publisher),
    )
    body = await read_body(service, request, REQUEST_BYTES)
    given = _allowed(service, request, name, values.json_object(body, limits), _PAGE_FIELDS)
    boxes, _, view = request_parser(limits).page(given, name)
    if client is None:
        return _reply(request, TeaserBoxes([TeaserBox(box.widget, None, []) for box in boxes]))
    problem = None
    if view:
        for box in boxes:
            check_request(box)
        # The reader gets their lists even if their view cannot count.
        try:
            receipt, _ = await service.ingest(
                name, [view], lambda view, _: admit_or_hold(service, view, client), 0, True
            )
            problem = receipt.rejected[0].reason if receipt.rejected else None
        except Unavailable as error:
            problem = str(error)
    filled = await fill_boxes(service, name, list(map(_public, boxes)), client)
    teasers = [TeaserBox(box.widget, box.request_id, list(map(_teaser, box.articles))) for box in filled]
    return _reply(request, TeaserBoxes(teasers, problem))


async def page_events(service: Service, request: web.BaseRequest, call: PageEvents) -> web.StreamResponse:
    name, limits, receipt = call.publisher, _for_pages(service.config.limits), Receipt(0, [])
    if (client := _let_in(service, request, name)) is not None:
        body = await read_body(service, request, EVENT_BYTES)

        def admit(part: Part, _: int) -> AnyEvent | None:
            return admit_or_hold(service, _parsed(service, request, name, part), client)

        receipt, _ = await service.ingest(name, split_body(body, limits), admit, len(body), is_weighed=True)
    return _reply(request, receipt)


def cors_headers(service: Service, request: web.BaseRequest) -> dict[str, str]:
    """None for an origin that is not listed. Errors have them too, so that a page's developer can read those."""
    origin = request.headers.get("Origin", "")
    return dict(_allowing(origin)) if origin in service.config.of(request.query.get("publisher", "")).origins else {}


@lru_cache(maxsize=256)
def _allowing(origin: str) -> Headers:
    return (
        ("Access-Control-Allow-Origin", origin),
        # `sendBeacon` always sends credentials. No route reads them.
        ("Access-Control-Allow-Credentials", "true"),
        ("Cross-Origin-Resource-Policy", "cross-origin"),
        ("Vary", "Origin"),
        ("Cache-Control", "no-store"),
    )


def _reply(request: web.BaseRequest, body: object) -> web.StreamResponse:
    """To a request that was let in, and so has a listed origin."""
    return json_reply(request, encode(body), _allowing(request.headers["Origin"]))


@cache
def _for_pages(limits: Limits) -> Limits:
    return replace(limits, limit=LIMIT, batch_events=BATCH_EVENTS)


def preflight(service: Service, request: web.BaseRequest) -> web.Response:
    allowed = {"Access-Control-Allow-Methods": "POST", "Access-Control-Allow-Headers": "Content-Type"}
    headers = cors_headers(service, request)
    return web.Response(status=204 if headers else 403, headers=headers | allowed | {"Access-Control-Max-Age": "7200"})


def _public(request: Request) -> Request:
    return replace(request, drawable=True, is_public=True, explain=False)


def _teaser(offer: Offer) -> Teaser:
    details = (offer.category, offer.published_at, offer.summary, offer.author, offer.premium)
    return Teaser(offer.id, offer.title, offer.url, offer.image, "recommended", *details)


def _let_in(service: Service, request: web.BaseRequest, name: str) -> int | None:
    """The client, or None for a crawler, which gets an empty reply."""
    if (origin := request.headers.get("Origin")) not in service.config.of(name).origins:
        raise BadInput("wrong origin", f"this publisher does not list the origin {quoted(origin)}", 403)
    if is_crawler(request.headers.get("User-Agent", "")):
        service.vitals.rejections["crawler"] += 1
        return None
    client = service.clients.client_of(request)
    if not service.clients.spend(client) and service.vitals.is_short_of_time:
        raise BadInput("over a cap", "the server is busy, and this address is past server.browser_rate", 429)
    return client


def _parsed(service: Service, request: web.BaseRequest, name: str, part: Part) -> ReaderEvent:
    given = values.json_object(bytes(part), service.config.limits)
    if given.get("type") == "article":
        raise BadInput("unknown type", "a page may report only view, shown, click, engage, interest and merge")
    fields = _allowed(service, request, name, given, _EVENT_FIELDS)
    return cast(ReaderEvent, native.parse_event(fields | {"publisher": name}, service.config.limits))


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
    for name in ("reader", "alias"):
        if request.headers.get("Sec-GPC") == "1":
            fields.pop(name, None)
        if name in fields and not _is_unguessable(fields[name]):
            raise BadInput(
                "weak reader id", f"`{name}` must be 22 to 64 random letters and digits, so that nobody can guess it"
            )
    return fields


def _is_unguessable(reader: object) -> bool:
    return isinstance(reader, str) and bool(_is_long_id(reader)) and len(set(reader)) >= _LEAST_VARIETY


ROUTES = (
    Route(PageRecommend, page_recommend, "browser", {"text/plain": Sent(Request, _REQUEST_FIELDS)}),
    Route(PageRank, page_rank, "browser", {"text/plain": RankBody(_RANK_FIELDS)}),
    Route(PageBoxes, page_boxes, "browser", {"text/plain": PageBody(_PAGE_FIELDS)}),
    Route(PageEvents, page_events, "browser", {"text/plain": Events(_EVENT_FIELDS)}, takes_events=True),
)
