"""Reads files of recorded traffic as one stream of events in time order."""

import heapq
import math
import time
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from edgerec.domain.errors import UserError, quoted
from edgerec.domain.events import AnyEvent
from edgerec.domain.times import SECOND
from edgerec.formats import values
from edgerec.formats.capture import headers
from edgerec.formats.capture.filters import Condition
from edgerec.formats.capture.ordering import ReorderBuffer, time_of
from edgerec.formats.capture.read_ahead import read_ahead
from edgerec.formats.capture.reading import Diagnostics, EventBatch, Problems, ReadOptions
from edgerec.formats.capture.sources import CaptureSource, find_sources

__all__ = ["Capture", "Condition", "Problems", "ReadOptions"]
READ_AHEAD_BYTES = 2**20


class _Progress(NamedTuple):
    bytes_read: list[int]
    new_problems: Problems
    remarks: Counter[str]
    late: int


class Capture:
    """Iterate once. A file with no usable line raises UserError before the first event is given."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions, follows_journal: bool = False) -> None:
        """With `follows_journal`, a journal that is read alone comes as it was written, ticks and all."""
        _check_options(options)
        self._sources = [source for path in paths for source in find_sources(path)]
        self.is_as_written = follows_journal and [source.is_journal for source in self._sources] == [True]
        self._options = replace(options, keeps_ticks=self.is_as_written)
        self._now = round(time.time() * SECOND)
        self._remarks: Counter[str] = Counter()
        self._buffer = ReorderBuffer()
        self.problems = Problems()
        has_pipe = any(source.is_pipe for source in self._sources)
        self.total_bytes = None if has_pipe else sum(source.size for source in self._sources)

    @property
    def bytes_read(self) -> int:
        return sum(source.bytes_read for source in self._sources)

    @property
    def notes(self) -> list[str]:
        late = "events that are too far out of order to be sorted, and are played late (see --window)"
        counts = self._remarks + Counter({late: self._buffer.late})
        return [f"{text}: {count:,}" for text, count in counts.items()]

    def read_ahead(self) -> Iterator[AnyEvent]:
        """The same events, for one who takes them as fast as they come. Large files are read on another core."""
        if (self.total_bytes or 0) < READ_AHEAD_BYTES:
            return iter(self)
        return read_ahead(iter(self), self._hand_over, self._take_over)

    def _hand_over(self) -> _Progress:
        sizes = [source.bytes_read for source in self._sources]
        return _Progress(sizes, self.problems.take(), self._remarks, self._buffer.late)

    def _take_over(self, progress: _Progress) -> None:
        sizes, problems, self._remarks, self._buffer.late = progress
        self.problems.merge(problems)
        for source, size in zip(self._sources, sizes, strict=True):
            source.bytes_read = size

    def __iter__(self) -> Iterator[AnyEvent]:
        """Reads on in the source that is furthest behind, so only overlapping files are open at once."""
        buffer = self._buffer
        diagnostics = [Diagnostics(self.problems, self._remarks) for _ in self._sources]
        streams = list(map(self._read, self._sources, diagnostics))
        ahead: dict[int, EventBatch] = {}
        queue: list[tuple[int, int]] = []

        def read_batch(index: int) -> None:
            if batch := next(streams[index], None):
                ahead[index] = batch
                heapq.heappush(queue, (_start_of(batch), index))

        try:
            for index, source in enumerate(self._sources):
                if source.is_pipe or len(streams) == 1:
                    read_batch(index)
                elif batch := self._peek(source):
                    heapq.heappush(queue, (_start_of(batch), index))
                else:
                    read_batch(index)  # There is none, but the rows that were left out are counted.
                self._check_date_order(source)
            if not queue and any(each.left_out for each in diagnostics):
                reasons = [*self.notes, *(each[0].reason for each in self.problems.examples.values())]
                raise UserError(f"no row is left to play: {'; '.join(reasons)}")
            while queue:
                _, index = heapq.heappop(queue)
                if self.is_as_written and index in ahead:
                    yield from ahead.pop(index).events
                elif index in ahead:
                    buffer.add(index, ahead.pop(index))
                read_batch(index)
                yield from buffer.take_until(queue[0][0] - self._options.window - 1 if queue else math.inf)
                # Merging needs room for a batch of each open file, however many there are.
                while buffer.is_over_cap(sum(len(batch.events) for batch in ahead.values())):
                    yield from buffer.take_oldest()
        finally:
            for stream in streams:
                stream.close()

    def _read(self, source: CaptureSource, diagnostics: Diagnostics) -> Generator[EventBatch, None, None]:
        yield from source.read(self._options, diagnostics, self._now)

    def _check_date_order(self, source: CaptureSource) -> None:
        """Reads the file through, since a month's last days give no sign of the doubtful ones that follow."""
        if source.has_year_last_dates and not source.is_pipe:
            deque(self._read(copy(source), Diagnostics(Problems(), Counter())), maxlen=0)

    def _peek(self, source: CaptureSource) -> EventBatch | None:
        """Its lines will be read again, so what is wrong with them is not counted yet."""
        with closing(self._read(source, Diagnostics(Problems(), Counter()))) as stream:
            batch = next(stream, None)
        if batch:
            source.bytes_read = 0
        return batch


def _start_of(batch: EventBatch) -> int:
    start: int = min(map(time_of, batch.events))
    return start


def _check_options(options: ReadOptions) -> None:
    headers.check_fields(options.columns)
    if options.log_format is not None:
        from edgerec.formats.capture.traffic.access_logs import check_format

        check_format(options.log_format)
    try:
        "".encode(options.encoding)
    except (LookupError, ValueError):
        raise UserError(f"--encoding: {quoted(options.encoding)} is not an encoding such as utf-16") from None
    if len(options.publisher or "") > options.limits.id_length:
        raise UserError(str(values.over_limit("the length of `--publisher`", "id_length", options.limits)))
