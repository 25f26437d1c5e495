"""Editors' rules, as JSON. Unlike in an event, an unknown field is an error: a mistyped `end` would last for ever."""

from collections.abc import Callable, Mapping
from typing import Any

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.rules import Rule
from edgerec.domain.settings import Limits
from edgerec.domain.times import Span, parse_time
from edgerec.formats import values

_COMMON = ("kind", "publisher", "id", "widget", "start", "end", "author", "note")
_TARGETS = ("article", "category", "tag")
_WIDGET_LIMITS = ("categories", "not_categories", "max_premium", "min_count", "min_views")
# For each kind: the fields that it may have, and the values of those left out.
KINDS: dict[str, tuple[tuple[str, ...], dict[str, Any]]] = {
    "block": (_TARGETS, {}),
    "pin": (("article", "slot"), {"slot": 1}),
    "boost": ((*_TARGETS, "factor"), {"factor": 2.0}),
    "bury": ((*_TARGETS, "factor"), {"factor": 5.0}),
    "shelf-life": (("article", "life"), {}),
    "widget": (_WIDGET_LIMITS, {}),
}


def _span(name: str, value: object, _: Limits) -> int:
    try:
        return int(Span.parse(value))
    except ValueError as error:
        raise BadInput("bad field", f"`{name}`: {error}") from None


_CHECKS: dict[str, Callable[[str, Any, Limits], object]] = {
    **dict.fromkeys(("categories", "not_categories"), values.identifiers),
    **dict.fromkeys(("max_premium", "min_count", "min_views"), lambda n, v, _: values.whole_number(n, v, 0, 10**6)),
    "slot": lambda name, value, limits: values.whole_number(name, value, 1, limits.limit),
    "factor": lambda name, value, _: values.number(name, value, 0.01, 100),
    "life": _span,
    "note": values.label,
}


def parse_rule(given: Mapping[str, object], rule_id: str, now: int, limits: Limits) -> Rule:
    kind = given.get("kind")
    if not isinstance(kind, str) or kind not in KINDS:
        raise values.bad_field("kind", kind, f"one of {', '.join(KINDS)}")
    own, defaults = KINDS[kind]
    fields = {"id": rule_id, **defaults}
    for name, value in given.items():
        if name not in (*_COMMON, *own):
            raise BadInput("bad field", f"a {kind} rule has no {quoted(name)}: use {', '.join((*own, *_COMMON[2:]))}")
        if value is None or name == "publisher":
            continue
        if name in ("start", "end"):
            is_span = isinstance(value, str) and value.endswith(tuple("smhd"))
            fields[name] = now + _span(name, value, limits) if is_span else parse_time(value)
        elif (checked := _CHECKS.get(name, values.identifier)(name, value, limits)) is not None:
            fields[name] = checked
    needed = _WIDGET_LIMITS if kind == "widget" else [name for name in _TARGETS if name in own]
    count = sum(name in fields for name in needed)
    if not count or (count > 1 and kind != "widget"):
        raise BadInput("missing field", f"a {kind} rule needs one of: {', '.join(needed)}")
    if kind == "shelf-life" and "life" not in fields:
        raise values.missing_field("life")
    if "end" in fields and fields["end"] <= fields.get("start", 0):
        raise BadInput("bad field", "`end` must be after `start`")
    return Rule(**fields)
