"""Finds the files behind a path, and reads each in the format that its first lines show."""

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
from edgerec.formats.capture import headers, logs
from edgerec.formats.capture.lines import Chunk, read_chunks
from edgerec.formats.capture.reading import Diagnostics, EventBatch, ReadOptions
from edgerec.formats.capture.tables import CsvReader

STDIN = Path("-")
JOURNAL_FOLDER = "journal"
# How many lines that are not blank may stand above the header or the first record.
MAX_PREAMBLE = 50
# How much text may wait for the first line that has a time.
MAX_UNTIMED_CHARACTERS = 2**23

_JSON_DOCUMENT = re.compile(r'\s*(\[\s*[{\]]|\{[ \t]*\n\s*")')


class CaptureSource:
    """One stream of events: a file, or the segments of a journal one after another."""

    def __init__(self, files: list[Path]) -> None:
        self._files = files
        # A pipe has no size, and can be read only once.
        self.is_pipe = files == [STDIN] or (files[0].exists() and not files[0].is_file())
        self._sizes = [0 if self.is_pipe else _size(file) for file in files]
        self.size = sum(self._sizes)
        self.bytes_read = 0

    def read(self, options: ReadOptions, diagnostics: Diagnostics, now: int) -> Iterator[EventBatch]:
        """Yields no empty batch, and no event without a time."""
        is_empty = True
        for batch in _with_times(self._batches(options, diagnostics), diagnostics, now):
            is_empty = False
            yield batch
        is_journal = self._files[0].absolute().parent.name == JOURNAL_FOLDER
        if is_empty and (diagnostics.first_problem or not is_journal):
            raise diagnostics.nothing_usable("there is no event in it")

    def _batches(self, options: ReadOptions, diagnostics: Diagnostics) -> Iterator[EventBatch]:
        start = 0
        for path, size in zip(self._files, self._sizes, strict=True):
            diagnostics.file = "standard input" if path == STDIN else str(path)
            try:
                with _open(path) as file:

                    def note_progress(start: int = start, size: int = size) -> None:
                        self.bytes_read = start + (size and min(file.tell(), size))

                    chunks = read_chunks(file, options, diagnostics, note_progress)
                    is_segment = len(self._files) > 1
                    yield from (logs.read_log if is_segment else _read_any)(chunks, options, diagnostics)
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


def _read_any(chunks: Iterator[Chunk], options: ReadOptions, diagnostics: Diagnostics) -> Iterator[EventBatch]:
    preamble: list[Chunk] = []
    candidates: list[headers.Header] = []
    for chunk in chunks:
        if not preamble and _JSON_DOCUMENT.match("\n".join(chunk.lines)):
            fix = "convert it with `jq -c '.[]'` for an array, or `jq -c .` for objects"
            raise UserError(f"{diagnostics.file} is a JSON array or indented JSON, not one event a line: {fix}")
        for index, line in enumerate(chunk.lines):
            if not line.strip():
                continue
            if logs.is_record(line):
                rest = Chunk(chunk.first_line + index, chunk.lines[index:])
                return logs.read_log(chain(preamble, [rest], chunks), options, diagnostics)
            header = headers.as_header(line, options.columns)
            if not header.missing():
                headers.check_header(header, options.columns, diagnostics.file)
                diagnostics.remark("lines above a table's header that are left out", len(candidates))
                rest = Chunk(chunk.first_line + index + 1, chunk.lines[index + 1 :])
                return CsvReader(header, options, diagnostics).read(chain([rest], chunks), rest.first_line)
            if line.startswith(("#", "null")):
                continue
            preamble.append(Chunk(chunk.first_line + index, [line]))
            candidates.append(header)
            if len(candidates) > MAX_PREAMBLE:
                break
        if len(candidates) > MAX_PREAMBLE:
            break
    # An unreadable header is a likelier cause than a missing column.
    if diagnostics.first_problem and (not preamble or diagnostics.first_problem.line < preamble[0].first_line):
        raise diagnostics.nothing_usable("")
    if candidates:
        headers.check_header(max(candidates, key=headers.Header.likelihood), options.columns, diagnostics.file)
    return iter(())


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
