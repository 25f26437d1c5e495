"""Checks on single values, shared by every format. Each raises BadInput with the field's name."""

import math
from typing import Any

import msgspec

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.settings import Limits

_decode = msgspec.json.Decoder().decode
_CONTAINERS = (dict, list)


def bad_field(name: str, value: object, expected: str) -> BadInput:
    return BadInput("bad field", f"`{name}` must be {expected}, not {quoted(value)}")


def missing_field(name: str) -> BadInput:
    return BadInput("missing field", f"`{name}` is missing")


def over_limit(what: str, setting: str, limits: Limits) -> BadInput:
    return BadInput("over a limit", f"{what} is over the limit of {getattr(limits, setting)} (limits.{setting})")


def json_object(raw: bytes | str, limits: Limits) -> dict[str, Any]:
    """Unlike orjson, msgspec keeps every digit of an id that is past 64 bits."""
    try:
        value = _decode(raw)
    except RecursionError:
        raise over_limit("nesting", "nesting", limits) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadInput("bad JSON", f"not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise BadInput("bad JSON", f"expected a JSON object, not {quoted(value)}")
    if _may_be_deep(raw if isinstance(raw, bytes) else raw.encode(), limits) and _depth(value) > limits.nesting:
        raise over_limit("nesting", "nesting", limits)
    return value


def _may_be_deep(raw: bytes, limits: Limits) -> bool:
    """A quick bound from the brackets alone. Closers may be inside strings, so only openers count."""
    return raw.count(b"{") + raw.count(b"[") > limits.nesting


def _depth(value: object) -> int:
    depth = 0
    level: list[Any] = [value]
    while level:
        depth += 1
        children = (child for parent in level for child in (parent.values() if type(parent) is dict else parent))
        level = [child for child in children if type(child) in _CONTAINERS]
    return depth


def identifier(name: str, value: object, limits: Limits) -> str | None:
    """An integer is taken as its digits, and an empty string as no id."""
    if type(value) is int:
        value = str(value)
    if not isinstance(value, str):
        raise bad_field(name, value, "a string or an integer")
    if len(value) > limits.id_length:
        raise over_limit(f"the length of `{name}`", "id_length", limits)
    return value or None


def identifiers(name: str, value: object, limits: Limits) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise bad_field(name, value, "a list")
    if len(value) > limits.list_length:
        raise over_limit(f"the length of `{name}`", "list_length", limits)
    return tuple(filter(None, [identifier(name, item, limits) for item in value]))


def label(name: str, value: object, limits: Limits) -> str:
    return _string(name, value, limits, "label_length")


def text(name: str, value: object, limits: Limits) -> str:
    return _string(name, value, limits, "text_length")


def _string(name: str, value: object, limits: Limits, setting: str) -> str:
    if not isinstance(value, str):
        raise bad_field(name, value, "a string")
    if len(value) > getattr(limits, setting):
        raise over_limit(f"the length of `{name}`", setting, limits)
    return value


def number(name: str, value: object, least: float, most: float) -> float:
    """Tables and query strings hold numbers as text, so text is taken too."""
    try:
        result = float(value) if isinstance(value, int | float | str) and type(value) is not bool else math.nan
    except (ValueError, OverflowError):
        result = math.nan
    if not least <= result <= most:
        raise bad_field(name, value, f"a number from {least:g} to {most:g}")
    return result


def whole_number(name: str, value: object, least: int, most: int) -> int:
    result = number(name, value, least, most)
    if not result.is_integer():
        raise bad_field(name, value, "a whole number")
    return int(result)


def flag(name: str, value: object) -> bool:
    try:
        return msgspec.convert(value, bool, strict=False)
    except msgspec.ValidationError:
        raise bad_field(name, value, "true or false") from None
