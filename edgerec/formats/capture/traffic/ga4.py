"""Lifts the `event_params` of GA4's BigQuery export into each event's record."""

import ast
import re
from contextlib import suppress
from typing import Any

import msgspec

from edgerec.formats.capture.json_records import Record, Records

# A query that unnests the parameters gives a row for each.
KEY_COLUMNS = ("event_params.key", "key", "param_key")
_VALUE_COLUMNS = ("event_params.value.string_value", "value.string_value", "string_value", "param_value", "value")
_EVENT_COLUMNS = ("event_timestamp", "event_name", "user_pseudo_id")
INPUTS = ("event_params", "device", *KEY_COLUMNS, *_VALUE_COLUMNS)
_VALUE_TYPES = ("string_value", "int_value", "double_value", "float_value")
# NumPy prints an array with no commas.
_BETWEEN_ITEMS = re.compile(r"\}\s+\{")


def with_parameters(records: Records) -> Records:
    for number, record in _one_for_each_event(records):
        if record.get("event_name", "page_view") == "page_view":
            for key, value in _parameters(_nested(record, "event_params")).items():
                record.setdefault(key, value)
            record["device"] = _nested(record, "device")
        yield number, record


def _one_for_each_event(records: Records) -> Records:
    """Joins consecutive rows of one event. The rows after its first repeat its columns, or leave them empty."""
    event: Record = {}
    first_line = 0
    for number, record in records:
        key_column = next(filter(record.__contains__, KEY_COLUMNS), None)
        if key_column is None:
            yield number, record
            continue
        key = str(record[key_column])
        if (
            not event
            or key in event
            or any(record.get(name) not in (None, "", event.get(name)) for name in _EVENT_COLUMNS)
        ):
            if event:
                yield first_line, event
            event, first_line = record, number
        event[key] = next(filter(None, map(record.get, _VALUE_COLUMNS)), "")
    if event:
        yield first_line, event


def _nested(record: Record, name: str) -> Any:
    """In a table's cell it is JSON, which BigQuery's console wraps in the column's name, or as pandas prints it."""
    value = record.get(name)
    if isinstance(value, str) and value.startswith(("{", "[")):
        try:
            is_python = value.startswith(("{'", "[{'"))
            value = _from_python(_BETWEEN_ITEMS.sub("}, {", value)) if is_python else msgspec.json.decode(value)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None
    return value.get(name, value) if isinstance(value, dict) else value


def _from_python(literal: str) -> Any:
    """With no escapes and one kind of quote it is nearly JSON, which is read many times faster."""
    if '"' not in literal and "\\" not in literal:
        parts = literal.split("'")
        parts[::2] = [between.replace("None", "null") for between in parts[::2]]
        with suppress(msgspec.DecodeError):
            return msgspec.json.decode('"'.join(parts))
    return ast.literal_eval(literal)


def _parameters(listed: Any) -> Record:
    if isinstance(listed, dict):
        return listed
    try:
        return {each["key"]: next(filter(None, map(each["value"].get, _VALUE_TYPES)), None) for each in listed}
    except (TypeError, KeyError, AttributeError):
        return {}
