"""Reads JSON objects from lines or from an array of any size, and finds values in them by dotted paths."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from edgerec.domain.errors import BadInput
from edgerec.formats import values
from edgerec.formats.capture.lines import NOT_TEXT, Chunk, numbered, wrong_encoding
from edgerec.formats.capture.reading import Diagnostics, ReadOptions

Record = dict[str, Any]
# Each with the number of its first line.
Records = Iterator[tuple[int, Record]]

# Arrays may follow each other, as the pages of an export do.
_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")
_decode_start = json.JSONDecoder().raw_decode
_decode = msgspec.json.Decoder(Record).decode


def as_record(line: str) -> Record | None:
    try:
        return _decode(line)
    except (msgspec.DecodeError, RecursionError):
        return None


def from_lines(chunks: Iterable[Chunk], diagnostics: Diagnostics) -> Records:
    for number, line in numbered(chunks):
        if (record := as_record(line)) is None:
            diagnostics.bad_line(number, BadInput("bad JSON", "the line is not a whole JSON object"))
        else:
            yield number, record


def from_array(pieces: Iterable[str | BadInput], options: ReadOptions, diagnostics: Diagnostics) -> Records:
    """Holds one object at a time. It ends at the first fault, since no later object can be found for sure."""
    text, line = "", 1
    for piece in pieces:
        if isinstance(piece, str) and NOT_TEXT.search(piece):
            piece = wrong_encoding(options, "the file from here on")
        if isinstance(piece, BadInput):
            diagnostics.bad_line(line, piece)
            return
        text, at = text + piece, 0
        while True:
            start = _BETWEEN_OBJECTS.match(text, at).end()  # type: ignore[union-attr]
            line, at = line + text.count("\n", at, start), start
            try:
                record, at = _decode_start(text, start)
            except (ValueError, RecursionError):
                break
            if isinstance(record, dict):
                yield line, record
            else:
                diagnostics.bad_line(line, BadInput("bad JSON", "an item of the array is not an object"))
            line += text.count("\n", start, at)
        text = text[at:]
        if len(text) > options.limits.body_bytes:
            break
    if text:
        too_long = values.over_limit("an object", "body_bytes", options.limits)
        why = f", or {too_long}" if len(text) > options.limits.body_bytes else ""
        reason = f"the JSON is cut off or damaged{why}, and nothing from here on is read"
        diagnostics.bad_line(line, BadInput("damaged file", reason))


def value_at(record: Record, path: str) -> Any:
    """The value of a key, or of a path such as `device.category`. None if there is none."""
    if path in record:
        return record[path]
    value: Any = record
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(record: Record, path: str) -> str | None:
    """Any value but a string is given as JSON."""
    value = value_at(record, path)
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
