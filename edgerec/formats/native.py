"""edgerec's own JSON events. A null counts as absent, and unknown fields are ignored."""

from collections.abc import Mapping
from functools import reduce
from operator import or_

import msgspec
from msgspec.structs import force_setattr

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, ArticleUpdate, Click, Engage, Interest, Merge, Shown, View
from edgerec.domain.settings import Limits
from edgerec.formats import values
from edgerec.formats.batches import Part
from edgerec.formats.validation import validator

EVENT_TYPES: dict[str, type[AnyEvent]] = {
    str(kind.__struct_config__.tag): kind for kind in (ArticleUpdate, View, Shown, Click, Engage, Interest, Merge)
}
# Not the sender's to set, but most showings and clicks of a replayed capture have them.
_IN_CAPTURES = ("strategy", "arm")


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
        # An event of this size is within the limits on its size.
        self._sure_bytes = min(limits.message_bytes, limits.message_values)
        self._kinds = {validator(kind, limits).clean_type(*_IN_CAPTURES): kind for kind in EVENT_TYPES.values()}
        self._decode = msgspec.json.Decoder(reduce(or_, self._kinds)).decode

    def clean_event(self, raw: Part | str, publisher: str | None) -> AnyEvent | None:
        """None if it is not clean. `publisher` is for an event that names none."""
        try:
            event: AnyEvent = self._decode(raw)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return None
        force_setattr(event, "__class__", kind := self._kinds[type(event)])
        if kind is Shown or kind is Click:
            for name in _IN_CAPTURES:
                force_setattr(event, name, None)
        if not event.publisher:
            if not publisher or len(publisher) > self._limits.id_length:
                return None
            force_setattr(event, "publisher", publisher)
        return event

    def event(self, raw: Part, publisher: str | None) -> AnyEvent:
        if len(raw) > self._sure_bytes:
            values.check_shape(raw, self._limits)
        if event := self.clean_event(raw, publisher):
            return event
        given = values.json_object(bytes(raw), self._limits)
        if given.get("publisher") is None:
            given["publisher"] = publisher
        return parse_event(given, self._limits)
