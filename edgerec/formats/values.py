"""Decodes a JSON object within the limits, and words the faults that every format shares."""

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
