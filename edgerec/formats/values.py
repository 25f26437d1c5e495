"""Decodes a JSON object within the limits, and words the faults that every format shares."""

from typing import Any

import msgspec

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.settings import Limits
from edgerec.kernels.json_scan import JsonScanner

_decode = msgspec.json.Decoder().decode


def bad_field(name: str, value: object, expected: str) -> BadInput:
    return BadInput("bad field", f"`{name}` must be {expected}, not {quoted(value)}")


def missing_field(name: str) -> BadInput:
    return BadInput("missing field", f"`{name}` is missing")


def over_limit(what: str, setting: str, limits: Limits) -> BadInput:
    return BadInput("over a limit", f"{what} is over the limit of {getattr(limits, setting)} (limits.{setting})")


def json_object(raw: bytes | str, limits: Limits) -> dict[str, Any]:
    """Unlike orjson, msgspec keeps every digit of an id that is past 64 bits."""
    try:
        check_shape(raw if isinstance(raw, bytes) else raw.encode(), limits)
        value = _decode(raw)
    except RecursionError:
        raise over_limit("nesting", "nesting", limits) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadInput("bad JSON", f"not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise BadInput("bad JSON", f"expected a JSON object, not {quoted(value)}")
    return value


def check_shape(raw: bytes | msgspec.Raw, limits: Limits) -> None:
    """Bounds the time and the memory that decoding can take, which nothing can interrupt."""
    if len(raw) > limits.message_bytes:
        raise over_limit("the size of one message", "message_bytes", limits)
    scanner = JsonScanner(bytes(raw))
    scanner.scan(len(raw), False)
    if scanner.deepest > limits.nesting:
        raise over_limit("nesting", "nesting", limits)
    if scanner.values > limits.message_values:
        raise over_limit("the number of values in one message", "message_values", limits)
