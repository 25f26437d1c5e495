"""plista's Open Recommendation Platform (ORP), as spoken in the CLEF NewsREEL contest.

Messages become native events and pass the same checks. Types are loose: ids come as strings or
numbers, 0 means "none", and unused values may be anything.
"""

import html
from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

import msgspec

from edgerec.analytics.tally import leaders
from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, Event, Served
from edgerec.domain.requests import Answer, Request
from edgerec.domain.settings import Limits
from edgerec.domain.times import parse_time
from edgerec.formats import values
from edgerec.formats.native import parse_event
from edgerec.formats.validation import validator

Message = Mapping[str, Any]

# ORP's dates name no zone; plista ran in Berlin.
PLISTA_ZONE = ZoneInfo("Europe/Berlin")
REQUESTS = ("recommendation_request", "recommendation")
ITEMS = ("item_update", "item_create")
NOTIFICATIONS = ("impression", "impression_empty", "click")
ERROR = "error_notification"
TYPES = (*REQUESTS, *ITEMS, *NOTIFICATIONS, "event_notification", ERROR)

_SIMPLE = {
    "publisher": "27",
    "article": "25",
    "reader": "57",
    "widget": "39",
    "device": "47",
    "region": "7",
    "team": "41",
}
_CATEGORIES, _KEYWORDS = "11", "33"
_MOST_KEYWORDS = 20
_ITEM_IDS, _ITEM_SCORES = "3", "2"


def parse_message(kind: str, message: Message, limits: Limits) -> list[AnyEvent]:
    """The events in one message. A request is a `Served` with no answer yet.

    There may be none: an error notification, or an impression of a page with no article and no list.
    """
    if kind == "event_notification":
        kind = stated_type(message) or ""
    if kind in REQUESTS:
        return [_request(message, limits)]
    if kind in ITEMS:
        return [_item(message, limits)]
    if kind == "click":
        return [_click(message, limits)]
    if kind in NOTIFICATIONS:
        return _impression(message, limits)
    if kind == ERROR:
        return []
    raise BadInput("unknown type", f"{quoted(kind)} is not an ORP type: use one of {', '.join(TYPES)}")


def stated_type(message: Message) -> str | None:
    """What a message calls itself. `type` comes last, as the organisers' sender overwrites it."""
    spellings = (message.get(key) for key in ("event_type", "notification_type", "type"))
    return next((kind for kind in spellings if isinstance(kind, str) and kind != "event_notification"), None)


class Recs(msgspec.Struct):
    """Articles' ids under "3", and their scores under "2"."""

    ints: dict[str, list[int]]
    floats: dict[str, list[float]]


def format_answer(answer: Answer) -> Recs:
    offers = answer.offers
    return Recs({_ITEM_IDS: [int(offer.id) for offer in offers]}, {_ITEM_SCORES: [offer.score for offer in offers]})


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _id(value: object) -> str | None:
    if type(value) is float and value.is_integer():
        value = int(value)
    return str(value) if type(value) in (int, str) and value not in (0, "0", "") else None


def _ids(value: object) -> list[str]:
    return list(filter(None, map(_id, value))) if isinstance(value, list) else []


def _context(message: Message) -> dict[str, Any]:
    simple = _dig(message, "context", "simple")
    simple = simple if isinstance(simple, dict) else {}
    fields: dict[str, Any] = {name: _id(simple.get(key)) for name, key in _SIMPLE.items()}
    if fields["publisher"] is None:
        raise BadInput("missing field", "the publisher (context.simple.27) is missing")
    fields["category"] = next(iter(_ids(_dig(message, "context", "lists", _CATEGORIES))), None)
    fields["time"] = message.get("timestamp") or None
    return fields


def _listed(message: Message) -> list[str]:
    return _ids(_dig(message, "recs", "ints", _ITEM_IDS))


def _vector(message: Message) -> dict[str, float] | None:
    weights = _dig(message, "context", "clusters", _KEYWORDS)
    if not isinstance(weights, dict):
        return None
    usable = {id: weight for id, weight in weights.items() if type(weight) in (int, float) and 0 < weight < 1e9}
    return dict(leaders(usable, _MOST_KEYWORDS))


def _request(message: Message, limits: Limits) -> Served:
    context = _context(message)
    request = validator(Request, limits).parse(context | {"limit": message.get("limit") or None})
    asked = validator(Event, limits).parse(context)
    return Served(
        publisher=asked.publisher, time=asked.time, request=msgspec.structs.replace(request, numeric_ids=True)
    )


def _impression(message: Message, limits: Limits) -> list[AnyEvent]:
    context, listed = _context(message), _listed(message)
    events = []
    if context["article"]:
        events.append(parse_event({**context, "type": "view", "vector": _vector(message)}, limits))
    if listed:
        events.append(parse_event({**context, "type": "shown", "articles": listed}, limits))
    return events


def _click(message: Message, limits: Limits) -> AnyEvent:
    """The context's article is the page that was clicked on, not the article that was clicked."""
    context, listed = _context(message), _listed(message)
    if not listed:
        raise BadInput("missing field", "the clicked article (recs.ints.3) is missing")
    return parse_event({**context, "type": "click", "article": listed[0], "previous": context["article"]}, limits)


def _item(message: Message, limits: Limits) -> AnyEvent:
    for key in ("domainid", "id"):
        if _id(message.get(key)) is None:
            raise values.missing_field(key)
    flag = message.get("flag")
    fields = {
        "type": "article",
        "publisher": _id(message["domainid"]),
        "article": _id(message["id"]),
        "title": _unescaped(message.get("title")),
        "text": _unescaped(message.get("text")),
        "url": message.get("url") or None,
        "image": message.get("img") or None,
        "published_at": item_date(message, "published_at", "created_at"),
        "recommendable": None if flag is None else flag in (0, "0"),
    }
    return parse_event(fields, limits)


def item_date(message: Message, *keys: str) -> int | None:
    """The first of these dates that is set. MySQL's zero date is not."""
    dates = (message.get(key) for key in keys)
    date = next((date for date in dates if date and not str(date).startswith("0000")), None)
    return None if date is None else parse_time(date, PLISTA_ZONE)


def _unescaped(text: object) -> str | None:
    return html.unescape(text) if isinstance(text, str) else None
