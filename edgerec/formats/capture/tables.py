"""CSV and TSV: each row is a native event, and passes the same checks."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from typing import Any

from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent, View
from edgerec.domain.times import parse_time
from edgerec.formats.capture.cells import plain_column, read_cell
from edgerec.formats.capture.headers import Header
from edgerec.formats.capture.lines import Chunk
from edgerec.formats.capture.logs import epoch_time, parse_fields
from edgerec.formats.capture.reading import Batch, ReadOptions, Report
from edgerec.formats.capture.rows import Rows, RowSplitter
from edgerec.formats.dates import parse_date

DEFAULT_PUBLISHER = "default"

# The fields of a view whose only check is their length.
_PLAIN_FIELDS = ("publisher", "event_id", "article", "reader", "previous", "category", "device", "region", "referrer")
# Epoch milliseconds from 2001 to 2286, which need no reading.
_PLAIN_TIMES = range(10**12, 10**13)


class Table:
    def __init__(self, header: Header, options: ReadOptions, report: Report) -> None:
        self._header = header
        self._places = {name: places[0] for name, places in header.places.items()}
        self._named_width = max(at for at, name in enumerate(header.names, 1) if name)
        self._report = report
        self._is_unnamed = not options.publisher and "publisher" not in self._places
        self._options = replace(options, publisher=DEFAULT_PUBLISHER) if self._is_unnamed else options

    def read(self, chunks: Iterable[Chunk]) -> Iterator[Batch]:
        """`chunks` start below the header."""
        longest = self._options.limits.body_bytes
        for rows in RowSplitter(self._header.delimiter, longest, self._is_row, self._report).split(chunks):
            events = self._plain_views(rows.cells) or self._row_by_row(rows)
            if self._is_unnamed:
                remark = f'rows that name no publisher and are given "{DEFAULT_PUBLISHER}" (see --publisher)'
                self._report.remark(remark, len(events))
            yield Batch(events, rows.characters)

    def _is_row(self, cells: list[str]) -> bool:
        if len(cells) >= self._named_width:
            with suppress(BadInput):
                return bool(epoch_time(cells[self._places["time"]].strip(' "'), self._options))
        return False

    def _row_by_row(self, rows: Rows) -> list[AnyEvent]:
        events = []
        for number, row in zip(rows.line_numbers, rows.cells, strict=True):
            cells = [cell.strip() for cell in row]
            if any(cells) and cells != self._header.names:
                try:
                    events.append(self._event(cells))
                except BadInput as error:
                    self._report.bad_line(number, error)
        return events

    def _event(self, cells: list[str]) -> AnyEvent:
        width = len(self._header.names)
        if len(cells) < self._named_width or any(cells[width:]):
            raise BadInput("wrong cell count", f"the row has {len(cells)} cells, and the header has {width}")
        fields = {name: read_cell(name, cells[at]) for name, at in self._places.items()}
        fields["type"] = fields.get("type") or "view"
        return parse_fields(fields, self._options)

    def _plain_views(self, rows: list[list[str]]) -> list[AnyEvent] | None:
        """Checks whole columns at once, which is several times quicker. None leaves it to `_row_by_row`."""
        rows = list(filter(None, rows))
        if set(map(len, rows)) != {len(self._header.names)}:
            return None
        limits, columns = self._options.limits, list(zip(*rows, strict=True))
        longest = min(limits.id_length, limits.label_length)
        fields: dict[str, Any] = {"publisher": [self._options.publisher] * len(rows)}
        for name, at in self._places.items():
            if name in _PLAIN_FIELDS:
                fields[name] = plain_column(columns[at], longest)
            elif name == "time":
                fields[name] = self._times(list(map(str.strip, columns[at])))
            elif not set(map(str.strip, columns[at])) <= ({"", "view"} if name == "type" else {""}):
                return None
        if None in fields.values() or not all(fields["publisher"]) or not all(fields.get("article", [None])):
            return None
        each_row: Iterator[Any] = zip(
            *(fields.get(name) or repeat(None) for name in ("time", *_PLAIN_FIELDS)), strict=False
        )
        return [
            View(
                time=time,
                publisher=publisher,
                event_id=event_id,
                article=article,
                reader=reader,
                previous=previous,
                category=category,
                device=device,
                region=region,
                referrer=referrer,
            )
            for time, publisher, event_id, article, reader, previous, category, device, region, referrer in each_row
        ]

    def _times(self, cells: list[str]) -> list[int] | None:
        digits = "".join(cells)
        if digits.isascii() and digits.isdigit() and set(map(len, cells)) == {len(str(_PLAIN_TIMES.start))}:
            times = list(map(int, cells))
            if min(times) in _PLAIN_TIMES:
                return times
        if plain_column(cells, self._options.limits.label_length) != cells:
            return None
        try:
            times = [parse_date(cell, self._options.timezone, self._options.date_order) for cell in cells]
            parse_time(min(times))
            parse_time(max(times))
        except BadInput:
            return None
        return times
