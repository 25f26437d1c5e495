"""Editors' rules, as JSON. Unlike in an event, an unknown field is an error: a mistyped `end` would last for ever."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import Any

import msgspec

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.rules import BOOST_FACTOR, BURY_FACTOR, Rule
from edgerec.domain.settings import Limits
from edgerec.domain.times import Span, from_datetime, parse_time, to_datetime
from edgerec.formats import values
from edgerec.formats.validation import validator

_COMMON = ("kind", "publisher", "id", "widget", "start", "end", "author", "note")
_TARGETS = ("article", "category", "tag")
_WIDGET_LIMITS = ("categories", "not_categories", "max_premium", "min_count", "min_views")
# For each kind: the fields that it may have, and the values of those left out.
KINDS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "block": (_TARGETS, {}),
    "pin": (("article", "slot"), {"slot": 1}),
    "boost": ((*_TARGETS, "factor"), {"factor": BOOST_FACTOR}),
    "bury": ((*_TARGETS, "factor"), {"factor": BURY_FACTOR}),
    "shelf-life": ((*_TARGETS, "life"), {}),
    "widget": (_WIDGET_LIMITS, {}),
}


def parse_rule(given: Mapping[str, object], rule_id: str, now: int, limits: Limits, zone: tzinfo = UTC) -> Rule:
    """`zone` is for times that name none."""
    fields = {name: value for name, value in given.items() if value is not None}
    kind = fields.get("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        raise values.bad_field("kind", kind, f"one of {', '.join(KINDS)}")
    own, defaults = KINDS[kind]
    for name in fields:
        if name not in (*_COMMON, *own):
            raise BadInput("bad field", f"a {kind} rule has no {quoted(name)}: use {', '.join((*own, *_COMMON[2:]))}")
    for name in ("start", "end"):
        if isinstance(text := fields.get(name), str):
            start = fields.get("start")
            try:
                fields[name] = _moment(text, now, max(now, start if isinstance(start, int) else 0), zone)
            except (BadInput, ValueError) as error:
                raise BadInput(getattr(error, "kind", "bad field"), f"`{name}`: {error}") from None
    if fields.get("id", "") == "":
        fields["id"] = rule_id
    rule = validator(Rule, limits).parse(defaults | fields)
    if len(msgspec.json.encode(rule)) > limits.rule_bytes:
        raise values.over_limit("the size of the rule", "rule_bytes", limits)
    needed = _WIDGET_LIMITS if kind == "widget" else [name for name in _TARGETS if name in own]
    count = sum(getattr(rule, name) is not None for name in needed)
    if not count or (count > 1 and kind != "widget"):
        raise BadInput("missing field", f"a {kind} rule needs one of: {', '.join(needed)}")
    if kind == "shelf-life" and rule.life is None:
        raise values.missing_field("life")
    if rule.end is not None and rule.end <= (rule.start or 0):
        raise BadInput("bad field", "`end` must be after `start`")
    return rule


def _moment(text: str, now: int, after: int, zone: tzinfo) -> int:
    """A span from now, a date and time, or the next time after `after` that the day has this hour."""
    if text.endswith(tuple("smhd")):
        return now + Span.parse(text)
    if not re.fullmatch(r"[0-9]{1,2}(:[0-9]{2}){1,2}", text):
        return parse_time(text, zone)
    today = datetime.combine(to_datetime(after, zone), time.fromisoformat(text if text[2] == ":" else f"0{text}"))
    return from_datetime(today if from_datetime(today, zone) > after else today + timedelta(days=1), zone)
