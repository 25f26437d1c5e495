"""Files with one record a line: the journal, native JSON Lines and ORP logs, which may be mixed."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import msgspec

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, PublisherRemoval, Tick
from edgerec.domain.times import LEAST_MILLISECONDS, SECOND, parse_time
from edgerec.formats import values
from edgerec.formats.capture import orp_logs
from edgerec.formats.capture.filters import first_failure
from edgerec.formats.capture.json_records import text_at, value_at
from edgerec.formats.capture.lines import Chunk
from edgerec.formats.capture.reading import DEFAULT_PUBLISHER, UNNAMED, Diagnostics, EventBatch, ReadOptions
from edgerec.formats.dates import parse_date
from edgerec.formats.fields import TIME_FIELDS
from edgerec.formats.native import EVENT_TYPES, Decoder, parse_event

_JOURNAL_START = '{"seq":'
# What other programs call a view.
_VIEW_NAMES = ("page", "pageview", "page_view")
_decode_journal_line = msgspec.json.Decoder(AnyEvent).decode


def is_record(line: str) -> bool:
    return line.lstrip().startswith("{") or orp_logs.is_tabbed(line)


def read_log(chunks: Iterable[Chunk], options: ReadOptions, diagnostics: Diagnostics) -> Iterator[EventBatch]:
    decoder = Decoder(options.limits)
    for chunk in chunks:
        events: list[AnyEvent] = []
        for number, line in enumerate(map(str.strip, chunk.lines), chunk.first_line):
            if not line or line.startswith(("#", "null")):
                continue
            try:
                events += _parse_line(line, decoder, options, diagnostics)
            except BadInput as error:
                diagnostics.bad_line(number, error)
        yield EventBatch(events, chunk.characters)


def _parse_line(line: str, decoder: Decoder, options: ReadOptions, diagnostics: Diagnostics) -> list[AnyEvent]:
    if line.startswith(_JOURNAL_START) and '"crc":' in line:
        events = [_journal_event(line)]
    elif not line.startswith(("{", "[")):
        events = orp_logs.parse_tabbed(line, options.limits)
    elif not (options.columns or options.where) and (event := decoder.clean_event(line, options.publisher)):
        return [event]
    else:
        fields = values.json_object(line, options.limits)
        if "seq" in fields and "crc" in fields:  # A journal line that a tool such as `jq -S` has rewritten.
            events = [_journal_event(line)]
        elif orp_logs.is_message(fields) and not _has_columns(fields, options):
            events = orp_logs.parse_bare(fields, options.limits)
        else:
            return _parse_object(fields, options, diagnostics)
    if not events:
        diagnostics.remark("ORP lines that carry no event, such as error notifications")
    elif type(events[0]) is PublisherRemoval:
        return []
    elif type(events[0]) is Tick:
        return events if options.keeps_ticks else []
    if options.where:
        return [event for event in events if _passes(msgspec.to_builtins(event), options, diagnostics)]
    return events


def _has_columns(fields: dict[str, Any], options: ReadOptions) -> bool:
    return bool(options.columns) and all(value_at(fields, key) is not None for key in options.columns.values())


def _passes(fields: dict[str, Any], options: ReadOptions, diagnostics: Diagnostics) -> bool:
    if failure := first_failure(options.where, partial(text_at, fields)):
        diagnostics.leave_out(failure)
    return not failure


def _parse_object(given: dict[str, Any], options: ReadOptions, diagnostics: Diagnostics) -> list[AnyEvent]:
    """With --column, an object is read as a table's row is."""
    mapped = {name: value for name, key in options.columns.items() if (value := value_at(given, key)) is not None}
    fields = given | mapped
    if options.where and not _passes(fields, options, diagnostics):
        return []
    is_native = not mapped and str(given.get("type")) in EVENT_TYPES
    if is_native or not options.columns:
        return [parse_fields(fields, options)]
    for name in ("time", "article"):
        if name in options.columns and fields.get(name) is None:
            raise BadInput("missing field", f"there is no {quoted(options.columns[name])} (--column {name})")
    fields["type"] = fields.get("type") or "view"
    if type(fields.get("time")) is int:
        fields["time"] = str(fields["time"])  # As text it may count microseconds.
    is_unnamed = not options.publisher and fields.get("publisher") in (None, "")
    event = parse_fields(fields | {"publisher": DEFAULT_PUBLISHER} if is_unnamed else fields, options)
    diagnostics.remark(UNNAMED, is_unnamed)
    return [event]


def parse_fields(fields: dict[str, object], options: ReadOptions) -> AnyEvent:
    """A native event, with what the options say about its publisher and its times."""
    if fields.get("publisher") in (None, ""):
        if not options.publisher:
            raise BadInput("missing field", "`publisher` is missing: name one with --publisher")
        fields["publisher"] = options.publisher
    if fields.get("type") in _VIEW_NAMES:
        fields["type"] = "view"
    for name in TIME_FIELDS:
        if isinstance(text := fields.get(name), str):
            fields[name] = epoch_time(text, options) if text.strip() else None
    return parse_event(fields, options.limits)


def epoch_time(text: str, options: ReadOptions) -> float:
    """The time as native JSON holds it. Before 1973 that is seconds, as milliseconds would be taken for them."""
    time = parse_date(text, options.timezone, options.date_order)
    return time if time >= LEAST_MILLISECONDS else time / SECOND


def _journal_event(line: str) -> AnyEvent:
    try:
        event: AnyEvent = _decode_journal_line(line)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput("bad JSON", f"not a whole journal line: {error}") from None
    if event.time:
        parse_time(event.time)  # Raises for a time that no calendar holds.
    return event
