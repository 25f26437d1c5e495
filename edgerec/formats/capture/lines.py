"""Turns a stream of bytes, gzipped or not, into numbered lines of bounded length."""

import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from edgerec.domain.errors import BadInput
from edgerec.formats import values
from edgerec.formats.capture.reading import Diagnostics, ReadOptions

CHUNK_CHARACTERS = 2**16

_GZIP = b"\x1f\x8b"
# An undecodable byte arrives as a lone surrogate, and UTF-16 that is read as UTF-8 is full of NULs.
NOT_TEXT = re.compile("[\0\ud800-\udfff]")


class Chunk(NamedTuple):
    """Consecutive lines without their endings. One that was reported is left blank, to keep the numbering."""

    first_line: int
    lines: list[str]

    @property
    def characters(self) -> int:
        return sum(map(len, self.lines))


class _UntilDamage(io.RawIOBase):
    """Ends quietly at the first damage, as an exception would lose the good text in the buffers above."""

    def __init__(self, file: io.BufferedReader, on_read: Callable[[], None]) -> None:
        self._file = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        self._on_read = on_read
        self.damage: Exception | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return 0 if self.damage else self._file.readinto1(buffer)
        except (EOFError, OSError, zlib.error) as error:
            self.damage = error
            return 0
        finally:
            self._on_read()


def read_text(file: io.BufferedReader, options: ReadOptions, on_read: Callable[[], None]) -> Iterator[str | BadInput]:
    """The text in pieces, and then what ended it, if that was not the end of the file."""
    source = _UntilDamage(file, on_read)
    stream = io.TextIOWrapper(io.BufferedReader(source), options.encoding, errors="surrogateescape")
    try:
        while text := stream.read(CHUNK_CHARACTERS):
            yield text
    except UnicodeError:
        yield wrong_encoding(options, "the file from here on")
        return
    if source.damage:
        reason = f"the file is cut off or damaged, and nothing from here on is read ({source.damage})"
        yield BadInput("damaged file", reason)


def read_chunks(pieces: Iterable[str | BadInput], options: ReadOptions, diagnostics: Diagnostics) -> Iterator[Chunk]:
    longest = options.limits.body_bytes
    number, unfinished = 1, ""
    for piece in pieces:
        if isinstance(piece, BadInput):
            diagnostics.bad_line(number, piece)
            return
        text = unfinished + piece
        lines = text.split("\n")
        # One character past the limit is enough to have the line refused when it ends.
        unfinished = lines.pop()[: longest + 1]
        if lines:
            suspect = len(text) > longest or "\0" in text or not text.isascii()
            yield _screened(number, lines, options, diagnostics) if suspect else Chunk(number, lines)
            number += len(lines)
    if unfinished:
        yield _screened(number, [unfinished], options, diagnostics)


def numbered(chunks: Iterable[Chunk]) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments."""
    for chunk in chunks:
        for number, line in enumerate(chunk.lines, chunk.first_line):
            if line and line[0] != "#" and not line.isspace():
                yield number, line


def _screened(first_line: int, lines: list[str], options: ReadOptions, diagnostics: Diagnostics) -> Chunk:
    for index, line in enumerate(lines):
        if len(line) > options.limits.body_bytes:
            error = values.over_limit("the length of the line", "body_bytes", options.limits)
        elif NOT_TEXT.search(line):
            error = wrong_encoding(options, "the line")
        else:
            # Joining files with `cat` leaves their byte-order marks in the middle.
            lines[index] = line.removeprefix("\ufeff")
            continue
        diagnostics.bad_line(first_line + index, error)
        lines[index] = ""
    return Chunk(first_line, lines)


def wrong_encoding(options: ReadOptions, what: str) -> BadInput:
    name = options.encoding.removesuffix("-sig")
    fix = "give --encoding, such as utf-16 or cp1252; save a workbook as CSV, and unpack any archive but gzip"
    return BadInput("bad encoding", f"{what} is not {name} text: {fix}")
