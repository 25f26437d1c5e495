"""Reads the traffic that publishers already have: access logs, and the exports of GA4, Snowplow and Matomo.

Each `from_` function gives None, and takes nothing from its stream, for a file of another kind.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import compress, islice

from edgerec.domain.errors import BadInput, UserError, quoted
from edgerec.domain.events import AnyEvent
from edgerec.formats.capture import json_records
from edgerec.formats.capture.filters import no_such_field
from edgerec.formats.capture.headers import Header, header_key
from edgerec.formats.capture.json_records import Record, Records
from edgerec.formats.capture.lines import Chunk
from edgerec.formats.capture.reading import Diagnostics, EventBatch, ReadOptions
from edgerec.formats.capture.rows import read_rows
from edgerec.formats.capture.traffic import snowplow
from edgerec.formats.capture.traffic.mappings import ACCESS_LOG, GA4, MATOMO, SNOWPLOW, SOURCES, Source
from edgerec.formats.capture.traffic.page_views import PAGE_FIELDS, PageViews
from edgerec.formats.capture.traffic.sorting import by_time

Batches = Iterator[EventBatch]
_BATCH_VIEWS = 500
# About what a view's fields other than its article hold.
_VIEW_CHARACTERS = 150
# Spares other files the import of the log parser.
_has_log_time = re.compile(r" \[[0-9]{2}/\w{3}/[0-9]{4}:").search


def from_lines(line: str, chunks: Iterable[Chunk], options: ReadOptions, diagnostics: Diagnostics) -> Batches | None:
    """For files with no header. `line` is among the first of `chunks`."""
    if options.log_format or _has_log_time(line):
        from edgerec.formats.capture.traffic.access_logs import log_format

        if (parser := log_format(options.log_format)).match(line.strip()):
            return _batches(ACCESS_LOG, parser.records(chunks, diagnostics), parser.fields, options, diagnostics)
    if snowplow.is_event(line):
        return _batches(SNOWPLOW, snowplow.records(chunks, diagnostics), list(snowplow.PLACES), options, diagnostics)
    if line.lstrip().startswith("{") and (first := json_records.as_record(line)):
        return from_records(first, json_records.from_lines(chunks, diagnostics), options, diagnostics)
    return None


def from_records(first: Record, records: Records, options: ReadOptions, diagnostics: Diagnostics) -> Batches | None:
    if "type" in first and "article" in first:
        return None
    # Snowflake writes names in capitals.
    if all(map(str.isupper, first)):
        first = _in_lower_case(first)
        records = ((number, _in_lower_case(record)) for number, record in records)
    # JSON leaves out empty fields, and a Snowplow event from an app has no page.
    is_snowplow = "collector_tstamp" in first and "event" in first
    source = SNOWPLOW if is_snowplow else _source_with(first.__contains__, options)
    return _batches(source, records, None, options, diagnostics) if source else None


def from_table(
    header: Header, chunks: Iterable[Chunk], first_line: int, options: ReadOptions, diagnostics: Diagnostics
) -> Batches | None:
    """`chunks` start below the header, at `first_line`."""
    keys = set(map(header_key, header.names))
    # A table with our own `time` and `article` is native, whatever else it has.
    if {"time", "article"} <= keys or not (source := _source_with(lambda name: header_key(name) in keys, options)):
        return None
    wanted = [*options.columns.values(), *(each.field for each in options.where), *source.names()]
    spellings = {header_key(name): name for name in reversed(wanted)}
    names = [spellings.get(header_key(name), name) for name in header.names]
    records = _table_records(header, names, source is MATOMO, chunks, first_line, options, diagnostics)
    # What is inside a cell is not known from the header.
    is_nested = source in (GA4, MATOMO) and any(header_key(name) in keys for name in source.holds_article)
    return _batches(source, records, None if is_nested else names, options, diagnostics)


def _in_lower_case(record: Record) -> Record:
    return {name.lower(): value for name, value in record.items()}


def _source_with(has: Callable[[str], bool], options: ReadOptions) -> Source | None:
    return next((source for source in SOURCES if source.with_columns(options.columns).fits(has)), None)


def _table_records(
    header: Header,
    names: list[str],
    is_sparse: bool,
    chunks: Iterable[Chunk],
    first_line: int,
    options: ReadOptions,
    diagnostics: Diagnostics,
) -> Records:
    """A sparse table is as wide as its longest visit, so its empty cells are dropped."""
    width = max(at for at, name in enumerate(names, 1) if name)

    def holds_several_rows(row: list[str]) -> bool:
        cells = (cell for cell in row if "\n" in cell and not cell.startswith(("{", "[")))
        return any(cell.count(header.delimiter) >= width - 1 for cell in cells)

    for rows, _ in read_rows(chunks, first_line, header.delimiter, holds_several_rows, options.limits, diagnostics):
        for number, row in rows.items():
            cells = list(map(str.strip, row))
            if not any(cells) or cells == header.names:
                continue
            if len(cells) < width or any(cells[len(names) :]):
                reason = f"the row has {len(cells)} cells, and the header has {len(names)}"
                diagnostics.bad_line(number, BadInput("wrong cell count", reason))
            else:
                pairs = zip(names, cells, strict=False)
                yield number, dict(compress(pairs, cells) if is_sparse else pairs)


def _batches(
    source: Source, records: Records, fields: list[str] | None, options: ReadOptions, diagnostics: Diagnostics
) -> Batches:
    """`fields` are those of every record, if that is known."""
    source.check_columns(options.columns.values(), header_key)
    source = source.with_columns(options.columns)
    if fields is not None:
        for ours, theirs in options.columns.items():
            if theirs not in fields:
                raise UserError(f"{diagnostics.file} has no field {quoted(theirs)} (--column {ours})")
        known = [*PAGE_FIELDS, *source.fields, *fields]
        for condition in options.where:
            if condition.field not in known:
                raise no_such_field(condition, diagnostics.file, known)
    views = PageViews(source, options, diagnostics, fields and [*fields, *source.outputs]).read(records)
    if not source.is_in_time_order:
        views = by_time(views)
    while some := list(islice(views, _BATCH_VIEWS)):
        events: list[AnyEvent] = [*some]
        yield EventBatch(events, sum(len(view.article) + _VIEW_CHARACTERS for view in some))
