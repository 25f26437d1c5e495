"""Reads CSV and TSV. Each row is a native event, and passes the same checks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from typing import Any

from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent, View
from edgerec.formats.capture.cells import read_cell, read_distinct
from edgerec.formats.capture.filters import Condition, no_such_field
from edgerec.formats.capture.headers import Header, header_key
from edgerec.formats.capture.lines import Chunk
from edgerec.formats.capture.logs import epoch_time, parse_fields
from edgerec.formats.capture.reading import DEFAULT_PUBLISHER, UNNAMED, Diagnostics, EventBatch, ReadOptions
from edgerec.formats.capture.rows import Rows, read_rows
from edgerec.formats.dates import parse_date

# The fields of a view that are valid at any length up to a limit.
_PLAIN_FIELDS = ("publisher", "event_id", "article", "reader", "previous", "category", "device", "region", "referrer")
# Epoch milliseconds from 2001 to 2286, which need no parsing.
_PLAIN_TIMES = range(10**12, 10**13)


class CsvReader:
    def __init__(self, header: Header, options: ReadOptions, diagnostics: Diagnostics) -> None:
        self._header = header
        self._places = {name: places[0] for name, places in header.places.items()}
        self._named_width = max(at for at, name in enumerate(header.names, 1) if name)
        self._diagnostics = diagnostics
        self._is_unnamed = not options.publisher and "publisher" not in self._places
        self._options = replace(options, publisher=DEFAULT_PUBLISHER) if self._is_unnamed else options
        self._conditions = [(condition, self._place_of(condition)) for condition in options.where]

    def read(self, chunks: Iterable[Chunk], first_line: int) -> Iterator[EventBatch]:
        """`chunks` start below the header, at `first_line`."""
        delimiter, limits = self._header.delimiter, self._options.limits
        for all_rows, characters in read_rows(
            chunks, first_line, delimiter, self._holds_several_rows, limits, self._diagnostics
        ):
            rows = self._filtered(all_rows)
            events = self._views_by_column(rows) or list(self._events_by_row(rows))
            if self._is_unnamed:
                self._diagnostics.remark(UNNAMED, len(events))
            yield EventBatch(events, characters)

    def _place_of(self, condition: Condition) -> int:
        """A filter names one of our fields, or any header."""
        keys = list(map(header_key, self._header.names))
        if condition.field in self._places:
            return self._places[condition.field]
        if header_key(condition.field) in keys:
            return keys.index(header_key(condition.field))
        raise no_such_field(condition, self._diagnostics.file, self._header.names)

    def _filtered(self, rows: Rows) -> Rows:
        for condition, at in self._conditions:
            # A row that is too short stays, to be reported.
            kept = {line: row for line, row in rows.items() if at >= len(row) or condition.holds(row[at].strip())}
            self._diagnostics.leave_out(condition.failing, len(rows) - len(kept))
            rows = kept
        return rows

    def _holds_several_rows(self, row: list[str]) -> bool:
        """Two stray quotes make a valid cell of all that is between them, which would hide those rows."""
        found = 0
        for line in self._header.delimiter.join(row).split("\n"):
            if len(cells := line.split(self._header.delimiter)) >= self._named_width:
                with suppress(BadInput):
                    found += bool(epoch_time(cells[self._places["time"]].strip(' "'), self._options))
        return found > 1

    def _events_by_row(self, rows: Rows) -> Iterator[AnyEvent]:
        for number, row in rows.items():
            cells = [cell.strip() for cell in row]
            if any(cells) and cells != self._header.names:
                try:
                    yield self._event(cells)
                except BadInput as error:
                    self._diagnostics.bad_line(number, error)

    def _event(self, cells: list[str]) -> AnyEvent:
        width = len(self._header.names)
        if len(cells) < self._named_width or any(cells[width:]):
            raise BadInput("wrong cell count", f"the row has {len(cells)} cells, and the header has {width}")
        fields = {name: read_cell(name, cells[at]) for name, at in self._places.items()}
        return parse_fields(fields | {"type": fields.get("type") or "view"}, self._options)

    def _views_by_column(self, rows: Rows) -> list[AnyEvent] | None:
        """None unless all are valid views. A row of G1 takes 1.5 µs this way, and 7.7 µs by row."""
        if set(map(len, rows.values())) != {len(self._header.names)}:
            return None
        columns = list(zip(*rows.values(), strict=True))
        cells = {name: columns[at] for name, at in self._places.items()}
        try:
            times = self._times(cells.pop("time"))
            read = {name: read_distinct(name, column) for name, column in cells.items()}
            # The validator checks each column's extremes: if they pass, all between them do.
            longest = {name: max(filter(None, read[name].values()), key=len, default=None) for name in read}
            for extreme in (min(times), max(times)):
                parse_fields(longest | {"type": "view", "time": extreme}, self._options)
        except BadInput:
            return None
        has_other_types = set(read.pop("type", {}).values()) - {None, "view"}
        has_other_fields = any(longest[name] for name in read if name not in _PLAIN_FIELDS)
        has_gaps = any(None in read[name].values() for name in ("publisher", "article") if name in read)
        if has_other_types or has_other_fields or has_gaps:
            return None
        fields: dict[str, Iterator[Any]] = {name: map(read[name].get, cells[name]) for name in read}
        fields.setdefault("publisher", repeat(self._options.publisher))
        views: Iterator[Any] = zip(times, *(fields.get(name, repeat(None)) for name in _PLAIN_FIELDS), strict=False)
        return [
            View(time=time, publisher=publisher, event_id=event_id, article=article, reader=reader, previous=previous,
                 category=category, device=device, region=region, referrer=referrer)
            for time, publisher, event_id, article, reader, previous, category, device, region, referrer in views
        ]  # fmt: skip

    def _times(self, cells: Sequence[str]) -> list[int]:
        with suppress(ValueError):
            times = list(map(int, cells))
            if min(times) in _PLAIN_TIMES and max(times) in _PLAIN_TIMES:
                return times
        zone, order = self._options.timezone, self._options.date_order
        read = {cell: parse_date(text or "", zone, order) for cell, text in read_distinct("time", cells).items()}
        return [read[cell] for cell in cells]
