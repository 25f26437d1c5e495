"""Files with one record a line: the journal, native JSON Lines and ORP logs, which may be mixed."""

from collections.abc import Iterable, Iterator

import msgspec

from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent
from edgerec.domain.times import LEAST_MILLISECONDS, SECOND, parse_time
from edgerec.formats import values
from edgerec.formats.capture import orp_logs
from edgerec.formats.capture.lines import Chunk
from edgerec.formats.capture.reading import Diagnostics, EventBatch, ReadOptions
from edgerec.formats.dates import parse_date
from edgerec.formats.fields import TIME_FIELDS
from edgerec.formats.native import Decoder, parse_event

_JOURNAL_START = '{"seq":'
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
                found = _parse_line(line, decoder, options)
            except BadInput as error:
                diagnostics.bad_line(number, error)
                continue
            events += found
            if not found:
                diagnostics.remark("ORP lines that carry no event, such as error notifications")
        yield EventBatch(events, chunk.characters)


def _parse_line(line: str, decoder: Decoder, options: ReadOptions) -> list[AnyEvent]:
    if line.startswith(_JOURNAL_START) and '"crc":' in line:
        return [_journal_event(line)]
    if not line.startswith(("{", "[")):
        return orp_logs.parse_tabbed(line, options.limits)
    if event := decoder.clean_event(line, options.publisher):
        return [event]
    fields = values.json_object(line, options.limits)
    if "seq" in fields and "crc" in fields:  # A journal line that a tool such as `jq -S` has rewritten.
        return [_journal_event(line)]
    if orp_logs.is_message(fields):
        return orp_logs.parse_bare(fields, options.limits)
    return [parse_fields(fields, options)]


def parse_fields(fields: dict[str, object], options: ReadOptions) -> AnyEvent:
    """A native event, with what the options say about its publisher and its times."""
    if fields.get("publisher") in (None, ""):
        if not options.publisher:
            raise BadInput("missing field", "`publisher` is missing: name one with --publisher")
        fields["publisher"] = options.publisher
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
