"""Finds the files behind a path, and reads each as a stream of events that all have a time."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from edgerec.domain.errors import UserError
from edgerec.formats.capture import logs
from edgerec.formats.capture.lines import read_chunks, read_text
from edgerec.formats.capture.reading import Diagnostics, EventBatch, ReadOptions

STDIN = Path("-")
JOURNAL_FOLDER = "journal"
# How much text may wait for the first line that has a time.
MAX_UNTIMED_CHARACTERS = 2**23

# A cell or a JSON string that starts with a date whose year comes last.
_YEAR_LAST = re.compile(r'[\n\t,;|"] *[0-9]{1,2}([./-]) ?[0-9]{1,2}\1 ?(?:[0-9]{2}){1,2}(?![0-9./-])')


class CaptureSource:
    """One stream of events: a file, or the segments of a journal one after another."""

    def __init__(self, files: list[Path]) -> None:
        self._files = files
        # A pipe has no size, and can be read only once.
        self.is_pipe = files == [STDIN] or (files[0].exists() and not files[0].is_file())
        self.is_journal = files[0].absolute().parent.name == JOURNAL_FOLDER
        self._sizes = [0 if self.is_pipe else _size(file) for file in files]
        self.size = sum(self._sizes)
        self.bytes_read = 0
        # Known once reading has begun.
        self.has_year_last_dates = False

    def read(self, options: ReadOptions, diagnostics: Diagnostics, now: int) -> Iterator[EventBatch]:
        """Yields no empty batch, and no event without a time."""
        is_empty = True
        for batch in _with_times(self._batches(options, diagnostics), diagnostics, now):
            is_empty = False
            yield batch
        if is_empty and not diagnostics.left_out and (diagnostics.first_problem or not self.is_journal):
            raise diagnostics.nothing_usable("there is no event in it")

    def _batches(self, options: ReadOptions, diagnostics: Diagnostics) -> Iterator[EventBatch]:
        from edgerec.formats.capture.detection import read_any  # Spares commands that read no capture 10 ms.

        start = 0
        for path, size in zip(self._files, self._sizes, strict=True):
            diagnostics.file = "standard input" if path == STDIN else str(path)
            try:
                with _open(path) as file:

                    def note_progress(start: int = start, size: int = size) -> None:
                        self.bytes_read = start + (size and min(file.tell(), size))

                    pieces = read_text(file, options, note_progress)
                    if len(self._files) > 1:
                        yield from logs.read_log(read_chunks(pieces, options, diagnostics), options, diagnostics)
                    else:
                        first = next(pieces, "")
                        opening = first if isinstance(first, str) else ""
                        self.has_year_last_dates = bool(_YEAR_LAST.search(opening))
                        yield from read_any(opening, chain([first], pieces), options, diagnostics)
            except OSError as error:
                raise UserError(f"cannot read {diagnostics.file}: {error.strerror}") from None
            self.bytes_read = start = start + size


def find_sources(path: Path) -> list[CaptureSource]:
    try:
        if path == STDIN or not path.is_dir():
            return [CaptureSource([path])]
        if (path / JOURNAL_FOLDER).is_dir():
            path /= JOURNAL_FOLDER
        files = sorted(file for file in path.iterdir() if not file.name.startswith(".") and not file.is_dir())
        is_journal = path.absolute().name == JOURNAL_FOLDER
        streams = [_segments(files)] if is_journal else [[file] for file in files]
        if not any(streams):
            raise UserError(f"the folder {path} holds no files to read")
        return [CaptureSource(stream) for stream in streams]
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None


def _segments(files: list[Path]) -> list[Path]:
    """Each segment once, by its plain name: that form is whole for as long as it exists."""
    plain = {file.with_name(file.name.removesuffix(".gz")) for file in files}
    return sorted(file for file in plain if file.suffix == ".jsonl")


def _gzipped(path: Path) -> Path:
    """A running server may compress a segment at any moment."""
    return path.with_name(path.name + ".gz") if path.absolute().parent.name == JOURNAL_FOLDER else path


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return _gzipped(path).stat().st_size


def _open(path: Path) -> AbstractContextManager[io.BufferedReader]:
    if path == STDIN:
        stdin = sys.stdin.buffer
        return nullcontext(
            stdin if isinstance(stdin, io.BufferedReader) else io.BufferedReader(cast(io.RawIOBase, stdin))
        )
    try:
        return path.open("rb")
    except FileNotFoundError:
        return _gzipped(path).open("rb")


def _with_times(batches: Iterator[EventBatch], diagnostics: Diagnostics, now: int) -> Iterator[EventBatch]:
    """An event with no time takes that of the one before it, or at the start that of the first with one."""
    batches = (batch for batch in batches if batch.events)
    waiting: list[EventBatch] = []
    latest = characters = 0
    for batch in batches:
        waiting.append(batch)
        characters += batch.characters
        latest = next((event.time for event in batch.events if event.time), 0)
        if latest or characters > MAX_UNTIMED_CHARACTERS:
            break
    has_times, latest = bool(latest), latest or now
    for batch in chain(_drained(waiting), batches):
        for index, event in enumerate(batch.events):
            if event.time:
                has_times, latest = True, event.time
            else:
                batch.events[index] = replace(event, time=latest)
                given = "a neighbour's" if has_times else "the time of reading"
                diagnostics.remark(f"events that have no time and are given {given}")
        yield batch


def _drained(batches: list[EventBatch]) -> Iterator[EventBatch]:
    while batches:
        yield batches.pop(0)
