"""edgerec's own JSON events. A null counts as absent, and unknown fields are ignored."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import islice
from operator import or_

import msgspec
from msgspec.structs import force_setattr

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, ArticleUpdate, Click, Engage, Interest, Merge, Shown, View
from edgerec.domain.settings import Limits
from edgerec.formats import values
from edgerec.formats.validation import validator

EVENT_TYPES: dict[str, type[AnyEvent]] = {
    str(kind.__struct_config__.tag): kind for kind in (ArticleUpdate, View, Shown, Click, Engage, Interest, Merge)
}
_split_array = msgspec.json.Decoder(list[msgspec.Raw]).decode
_lines = re.compile(rb"\S[^\n]*").finditer
_one_value = msgspec.json.Decoder(msgspec.Raw).decode


def parse_event(given: Mapping[str, object], limits: Limits) -> AnyEvent:
    kind = given.get("type")
    if not isinstance(kind, str) or kind not in EVENT_TYPES:
        problem = "`type` is missing" if kind is None else f"`type` is {quoted(kind)}"
        raise BadInput("unknown type", f"{problem}: use one of {', '.join(EVENT_TYPES)}")
    return validator(EVENT_TYPES[kind], limits).parse(given)


class Decoder:
    """Decodes a clean event straight into its type. Any other is tidied first, which takes four times as long."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._kinds = {validator(kind, limits).clean_type(): kind for kind in EVENT_TYPES.values()}
        self._decode = msgspec.json.Decoder(reduce(or_, self._kinds)).decode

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
