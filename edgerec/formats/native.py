"""edgerec's own JSON events and query strings. A null counts as absent, and unknown fields are ignored."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, get_args
from urllib.parse import unquote_plus

import msgspec

from edgerec.config import Limits
from edgerec.errors import BadInput, quoted
from edgerec.events import Action, AnyEvent, ArticleUpdate, Click, Engage, Interest, Request, Shown, View
from edgerec.formats import values
from edgerec.times import parse_time

Check = Callable[[str, Any, Limits], object]

EVENT_TYPES: dict[str, type[AnyEvent]] = {
    str(kind.__struct_config__.tag): kind for kind in (ArticleUpdate, View, Shown, Click, Engage, Interest)
}
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode
_lines = re.compile(rb"\S[^\n]*").finditer
_one_value = msgspec.json.Decoder(msgspec.Raw).decode


def _time(name: str, value: object, _: Limits) -> int:
    try:
        return parse_time(value)
    except BadInput as error:
        raise BadInput(error.kind, f"`{name}`: {error}") from None


def _action(name: str, value: object, _: Limits) -> object:
    if value not in get_args(Action):
        raise values.bad_field(name, value, "finish, like or share")
    return value


def _vector(name: str, value: object, limits: Limits) -> dict[str, float] | None:
    if not isinstance(value, dict):
        raise values.bad_field(name, value, "an object of ids and weights")
    ids = values.identifiers(name, list(value), limits)
    return {id: values.number(name, value[id], 0, 1e9) for id in ids} or None


def _team(name: str, value: object, limits: Limits) -> str | None:
    """Team -1 is the contest's way to say that there is none."""
    team = values.identifier(name, value, limits)
    return None if team == "-1" else team


TIME_FIELDS = ("time", "published_at", "expires_at", "seen_at")
# A field that is not named here is an id.
_CHECKS: dict[str, Check] = {
    **dict.fromkeys(TIME_FIELDS, _time),
    **dict.fromkeys(("title", "url", "image", "referrer"), values.label),
    **dict.fromkeys(("articles", "tags"), values.identifiers),
    **dict.fromkeys(("premium", "video", "recommendable", "explain"), lambda name, value, _: values.flag(name, value)),
    "text": values.text,
    "action": _action,
    "vector": _vector,
    "team": _team,
    "position": lambda name, value, _: values.whole_number(name, value, 1, 10_000),
    "seconds": lambda name, value, _: values.number(name, value, 0, 604_800),
    "weight": lambda name, value, _: values.number(name, value, -1, 1),
    "limit": lambda name, value, limits: values.whole_number(name, value, 1, limits.limit),
    "exclude": lambda name, value, limits: values.identifiers(
        name, value.split(",") if isinstance(value, str) else value, limits
    ),
}


def _checks_for(kind: type[msgspec.Struct], *internal: str) -> dict[str, Check]:
    return {name: _CHECKS.get(name, values.identifier) for name in kind.__struct_fields__ if name not in internal}


# A sender cannot claim a click for a strategy: only a signed request id does that.
_EVENT_CHECKS = {name: _checks_for(kind, "strategy", "arm", "is_provisional") for name, kind in EVENT_TYPES.items()}
_REQUEST_CHECKS = _checks_for(Request, "numeric_ids", "drawable", "seed")
_PLAIN_FIELDS = frozenset(name for name, check in _REQUEST_CHECKS.items() if check in (values.identifier, values.label))
REQUEST_FIELDS = list(_REQUEST_CHECKS)
_REQUIRED = {
    name: [field.name for field in msgspec.structs.fields(kind) if field.required] for name, kind in EVENT_TYPES.items()
}


def fields_of(event_type: str) -> list[str]:
    return list(_EVENT_CHECKS[event_type])


def is_id(field: str) -> bool:
    return _CHECKS.get(field) in (None, _team)


def _checked(given: Mapping[str, object], checks: dict[str, Check], limits: Limits) -> dict[str, Any]:
    fields = {}
    for name, value in given.items():
        check = checks.get(name)
        is_sound_id = check is values.identifier and type(value) is str and 0 < len(value) <= limits.id_length
        if is_sound_id or (check and value is not None and (value := check(name, value, limits)) is not None):
            fields[name] = value
    return fields


def parse_event(given: Mapping[str, object], limits: Limits) -> AnyEvent:
    kind = given.get("type")
    if not isinstance(kind, str) or kind not in EVENT_TYPES:
        problem = "`type` is missing" if kind is None else f"`type` is {quoted(kind)}"
        raise BadInput("unknown type", f"{problem}: use one of {', '.join(EVENT_TYPES)}")
    fields = _checked(given, _EVENT_CHECKS[kind], limits)
    for name in _REQUIRED[kind]:
        if name not in fields:
            raise values.missing_field(name)
    return EVENT_TYPES[kind](**fields)


def parse_request(query: Mapping[str, object], limits: Limits) -> Request:
    """An empty parameter counts as absent, so a template may leave it blank."""
    given = {name: value for name, value in query.items() if value != ""}
    return Request(**_checked(given, _REQUEST_CHECKS, limits))


def parse_query(query: str) -> dict[str, str]:
    """Several times as fast as the standard library's. A repeated parameter's first value counts."""
    pairs = [pair.partition("=") for pair in reversed(query.split("&"))]
    if "%" in query or "+" in query:
        return {name: unquote_plus(value) for name, _, value in pairs if value}
    return {name: value for name, _, value in pairs if value}


def parse_request_query(query: str, limits: Limits) -> tuple[str, Request]:
    """The publisher and the request."""
    given: dict[str, Any] = parse_query(query)
    publisher = values.identifier("publisher", given.pop("publisher", ""), limits)
    if publisher is None:
        raise values.missing_field("publisher")
    if len(query) <= min(limits.id_length, limits.label_length) and _PLAIN_FIELDS.issuperset(given):
        # All are text, and too short to be over a limit.
        return publisher, Request(**given)
    if "exclude" in given:
        # Split before it is decoded, so that %2C can be a comma in an id as well as between two.
        listed = [id for pair in query.split("&") if pair.startswith("exclude=") for id in pair[8:].split(",")]
        decoded = list(map(unquote_plus, listed))
        given["exclude"] = list(dict.fromkeys([*(part for id in decoded for part in id.split(",")), *decoded]))
    return publisher, parse_request(given, limits)


def split_body(body: bytes, limits: Limits) -> Sequence[bytes | msgspec.Raw]:
    """Cuts one object, an array or JSON Lines into events without decoding them, which is quick."""
    body = body.removeprefix(b"\xef\xbb\xbf").strip()
    parts: Sequence[bytes | msgspec.Raw]
    try:
        parts = _split_array(body) if body.startswith(b"[") else [_one_value(body)]
    except RecursionError:
        raise values.over_limit("nesting", "nesting", limits) from None
    except msgspec.DecodeError as error:
        if body.startswith(b"["):
            raise BadInput("bad JSON", f"not valid JSON: {error}") from None
        parts = [line[0] for line in islice(_lines(body), limits.batch_events + 1)]
    if not parts:
        raise BadInput("bad JSON", "the body holds no events: send an object, an array or JSON Lines")
    if len(parts) > limits.batch_events:
        raise values.over_limit("the number of events in the batch", "batch_events", limits)
    return parts
