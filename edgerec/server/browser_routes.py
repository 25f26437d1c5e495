"""What a page may do without a token, for publishers that list `origins`.

Anyone can forge an Origin header, so this is built for strangers: it gives lists, and takes readers'
events on articles that are already known, at our time, within each client's caps. Both routes are
POSTs with a plain-text body, which always carry an Origin and need no preflight.
"""

import re
from collections.abc import Awaitable, Callable, Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from aiohttp import web
from msgspec.structs import replace

from edgerec.catalogue import Catalogue
from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent, Click, Shown
from edgerec.formats import native, values
from edgerec.readers import referrer_site
from edgerec.server.http import CORS, Handler, Route, publisher_of, read_body, reply
from edgerec.server.service import Service

BODY_BYTES, BATCH_EVENTS, LIMIT = 16_384, 20, 20
# Teasers are seen many times for each time that they are clicked.
SHOWINGS_PER_VOTE = 20
DEVICES = ("mobile", "tablet", "desktop")
_REQUEST_FIELDS = ("reader", "article", "limit", "strategy", "widget", "device", "referrer", "tag", "exclude")
_EVENT_FIELDS = (
    *("type", "article", "articles", "reader", "previous", "device", "referrer"),
    *("widget", "position", "request_id", "action", "seconds", "tag", "weight"),
)
_is_crawler = re.compile(
    r"(?<!cu)bot\b|crawl|spider|slurp|scrapy|facebookexternalhit|lighthouse|mediapartners|google-|preview", re.I
).search
_is_long_id = re.compile(r"[A-Za-z0-9_-]{22,64}").fullmatch
_LEAST_VARIETY = 8

Answering = Callable[[Service, web.BaseRequest, str, bytes], Awaitable[dict[str, Any]]]


def _for_pages(answer: Answering) -> Handler:
    async def handle(service: Service, request: web.BaseRequest) -> web.Response:
        name, origin = publisher_of(service, request), request.headers.get("Origin")
        if origin not in service.config.of(name).origins:
            raise BadInput("wrong origin", "this publisher does not list this origin", 403)
        # Set on errors too, so that a page's developer can read them.
        request[CORS] = headers = {"Access-Control-Allow-Origin": origin, "Vary": "Origin", "Cache-Control": "no-store"}
        if _is_crawler(request.headers.get("User-Agent", "")):
            service.vitals.rejections["crawler"] += 1
            return reply({"accepted": 0, "rejected": [], "request_id": None, "articles": []}, headers=headers)
        client = service.caps.client_of(request)
        _spend(service, client, 1)
        return reply(await answer(service, request, name, client), headers=headers)

    handle.__name__, handle.__doc__ = answer.__name__, answer.__doc__
    return handle


async def page_recommend(service: Service, request: web.BaseRequest, name: str, client: bytes) -> dict[str, Any]:
    """A list for a page. It has no scores, and no reason that could tell of a reader's history."""
    limits = replace(service.config.limits, limit=LIMIT)
    given = values.json_object(await read_body(service, request, BODY_BYTES), limits)
    fields = _allowed(given, _REQUEST_FIELDS, request, service.engine.publisher(name).catalogue)
    request_id, answer = service.answer(name, replace(native.parse_request(fields, limits), drawable=True))
    articles = [
        {"id": offer.id, "title": offer.title, "url": offer.url, "image": offer.image, "reason": "recommended"}
        for offer in answer.offers
    ]
    return {"request_id": request_id, "articles": articles}


async def page_events(service: Service, request: web.BaseRequest, name: str, client: bytes) -> dict[str, Any]:
    """Readers' events from a page."""
    limits = replace(service.config.limits, batch_events=BATCH_EVENTS)
    body = await read_body(service, request, BODY_BYTES)
    parts = native.split_body(body, limits)
    _spend(service, client, len(parts) - 1)
    accepted, rejected = [], []
    for index, part in enumerate(parts):
        try:
            accepted.append(_admitted(service, request, name, client, values.json_object(bytes(part), limits)))
        except BadInput as error:
            rejected.append(service.rejection(index, error))
    if accepted:
        await service.record(accepted, len(body))
    return {"accepted": len(accepted), "rejected": rejected}


def _admitted(service: Service, request: web.BaseRequest, name: str, client: bytes, given: dict[str, Any]) -> AnyEvent:
    catalogue, kind = service.engine.publisher(name).catalogue, given.get("type")
    if kind == "article":
        raise BadInput("unknown type", "a page may report only view, shown, click, engage and interest")
    fields = _allowed(given, _EVENT_FIELDS, request, catalogue)
    event = native.parse_event(fields | {"publisher": name}, service.config.limits)
    articles = event.articles if isinstance(event, Shown) else [event.article] if hasattr(event, "article") else []
    if not service.admission.knows(name) or any(article not in catalogue for article in articles):
        service.vitals.refused_views += kind == "view"
        raise BadInput("unknown article", "the article is not in the catalogue")
    cap = service.config.of(name).browser_votes * (SHOWINGS_PER_VOTE if kind == "shown" else 1)
    if not service.caps.vote(client, (f"{name}\n{kind}\n{article}" for article in articles), cap):
        raise BadInput("over a cap", "this client has reported this article often enough for this hour")
    event = service.admit(event)
    # An id that we did not sign must not make the list count as ours.
    return replace(event, request_id=None) if isinstance(event, (Click, Shown)) and not event.strategy else event


def _allowed(
    given: Mapping[str, Any], names: tuple[str, ...], request: web.BaseRequest, catalogue: Catalogue
) -> dict[str, Any]:
    fields = {name: given[name] for name in names if given.get(name) is not None}
    for name in ("article", "previous"):
        if isinstance(fields.get(name), str):
            fields[name] = catalogue.identify(fields[name])
    if str(fields.get("previous")) not in catalogue:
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


async def get_widget(service: Service, request: web.BaseRequest) -> web.Response:
    """The "read next" box, as one script."""
    headers = {"Cache-Control": "public, max-age=3600"}
    return web.Response(body=_widget(), content_type="text/javascript", charset="utf-8", headers=headers)


_BODY = {"text/plain": {"schema": {"type": "string", "contentMediaType": "application/json"}}}
ROUTES = (
    Route("POST", "/page/recommend", _for_pages(page_recommend), "publisher", "request_id articles", _BODY, "browser"),
    Route("POST", "/page/events", _for_pages(page_events), "publisher", "accepted rejected", _BODY, "browser"),
    Route("GET", "/widget.js", get_widget, access="browser"),
)
