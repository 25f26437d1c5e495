"""edgerec's own JSON events and query strings. A null counts as absent, and unknown fields are ignored."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import islice
from operator import or_
from typing import Annotated, Any
from urllib.parse import unquote_plus

import msgspec
from msgspec.structs import force_setattr

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, ArticleUpdate, Click, Engage, Interest, Shown, View
from edgerec.domain.requests import Request
from edgerec.domain.settings import Limits
from edgerec.formats import values
from edgerec.formats.fields import ID, TEAM, Field, field_named

EVENT_TYPES: dict[str, type[AnyEvent]] = {
    str(kind.__struct_config__.tag): kind for kind in (ArticleUpdate, View, Shown, Click, Engage, Interest)
}
_NO_VALUE = Annotated[str, msgspec.Meta(min_length=1, max_length=0)]
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode
_lines = re.compile(rb"\S[^\n]*").finditer
_one_value = msgspec.json.Decoder(msgspec.Raw).decode


def _fields_for(kind: type[msgspec.Struct], *internal: str) -> dict[str, Field]:
    return {name: field_named(name) for name in kind.__struct_fields__ if name not in internal}


# A sender cannot claim a click for a strategy: only a signed request id does that.
_EVENT_FIELDS = {name: _fields_for(kind, "strategy", "arm", "is_provisional") for name, kind in EVENT_TYPES.items()}
_REQUEST_FIELDS = _fields_for(Request, "numeric_ids", "drawable", "seed")
REQUEST_FIELDS = list(_REQUEST_FIELDS)
_REQUIRED = {
    name: [field.name for field in msgspec.structs.fields(kind) if field.required] for name, kind in EVENT_TYPES.items()
}


def fields_of(event_type: str) -> list[str]:
    return list(_EVENT_FIELDS[event_type])


def is_id(field: str) -> bool:
    return field_named(field) in (ID, TEAM)


def _checked(given: Mapping[str, object], known: dict[str, Field], limits: Limits) -> dict[str, Any]:
    return {
        name: checked
        for name, value in given.items()
        if value is not None and name in known and (checked := known[name].check(name, value, limits)) is not None
    }


def parse_event(given: Mapping[str, object], limits: Limits) -> AnyEvent:
    kind = given.get("type")
    if not isinstance(kind, str) or kind not in EVENT_TYPES:
        problem = "`type` is missing" if kind is None else f"`type` is {quoted(kind)}"
        raise BadInput("unknown type", f"{problem}: use one of {', '.join(EVENT_TYPES)}")
    fields = _checked(given, _EVENT_FIELDS[kind], limits)
    for name in _REQUIRED[kind]:
        if name not in fields:
            raise values.missing_field(name)
    return EVENT_TYPES[kind](**fields)


def parse_request(query: Mapping[str, object], limits: Limits) -> Request:
    """An empty parameter counts as absent, so a template may leave it blank."""
    given = {name: value for name, value in query.items() if value != ""}
    return Request(**_checked(given, _REQUEST_FIELDS, limits))


class Decoder:
    """Decodes clean messages straight into their types. Any other goes by the checks, which take five times as long."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._kinds = {_clean(kind, _EVENT_FIELDS[name], limits): kind for name, kind in EVENT_TYPES.items()}
        self._decode = msgspec.json.Decoder(reduce(or_, self._kinds)).decode
        self._request = _clean(Request, _REQUEST_FIELDS, limits)

    def clean_event(self, raw: bytes | str | msgspec.Raw, publisher: str | None) -> AnyEvent | None:
        """None if it is not clean. `publisher` is for an event that names none."""
        try:
            event: AnyEvent = self._decode(raw)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return None
        force_setattr(event, "__class__", self._kinds[type(event)])
        if not event.publisher:
            if not publisher or len(publisher) > self._limits.id_length:
                return None
            force_setattr(event, "publisher", publisher)
        return event

    def event(self, raw: bytes | msgspec.Raw, publisher: str | None) -> AnyEvent:
        if event := self.clean_event(raw, publisher):
            return event
        given = values.json_object(bytes(raw), self._limits)
        if given.get("publisher") is None:
            given["publisher"] = publisher
        return parse_event(given, self._limits)

    def request(self, query: str) -> tuple[str, Request]:
        """The publisher and the request in a query string. A repeated parameter's first value counts.

        It takes half the time of aiohttp's parser alone.
        """
        given: dict[str, Any] = {}
        for pair in query.split("&"):
            name, _, value = pair.partition("=")
            if value and name not in given:
                given[name] = unquote_plus(value) if "%" in value or "+" in value else value
        publisher = values.identifier("publisher", given.pop("publisher", ""), self._limits)
        if publisher is None:
            raise values.missing_field("publisher")
        if "exclude" in given:
            given["exclude"] = _excluded(query)
        try:
            request: Request = msgspec.convert(given, self._request, strict=False)
        except msgspec.ValidationError:
            return publisher, parse_request(given, self._limits)
        force_setattr(request, "__class__", Request)
        return publisher, request


def _clean(kind: type[msgspec.Struct], known: dict[str, Field], limits: Limits) -> Any:
    """A subclass with the same fields, narrowed to their clean forms. An instance can take the plain class in place."""
    fields: list[Any] = []
    for field in msgspec.structs.fields(kind):
        clean = known[field.name].clean if field.name in known else None
        # No value fits a field that has no clean form, or that is not the sender's to set.
        narrowed: Any = clean(limits) if clean else _NO_VALUE
        default = "" if field.name == "publisher" else field.default
        fields.append((field.name, narrowed | None if default is None else narrowed, default))
    tag = kind.__struct_config__.tag
    return msgspec.defstruct(kind.__name__, fields, bases=(kind,), tag=tag, kw_only=True, forbid_unknown_fields=True)


def _excluded(query: str) -> list[str]:
    """Split before it is decoded, so that %2C can be a comma in an id as well as between two."""
    listed = [id for pair in query.split("&") if pair.startswith("exclude=") for id in pair[8:].split(",")]
    decoded = list(map(unquote_plus, listed))
    return list(dict.fromkeys([*(part for id in decoded for part in id.split(",")), *decoded]))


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
