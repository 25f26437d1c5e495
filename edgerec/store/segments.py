"""The journal's format: numbered JSON Lines, in segment files that are named for their first number.

    {"seq":12,"crc":"1a2b3c4d","type":"view","publisher":"news",...}

`crc` is the CRC-32 of all that follows it on the line.
"""

import gzip
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path
from zlib import crc32

import msgspec

from edgerec.domain.events import AnyEvent
from edgerec.store.folder import replacing

GZIP_LEVEL = 3

_encode_lines = msgspec.json.Encoder().encode_lines
_decode = msgspec.json.Decoder(AnyEvent).decode
_head = re.compile(rb'\{"seq":([0-9]{1,18}),"crc":"([0-9a-f]{8})",').match
_name = re.compile(r"([0-9]{12,18})\.jsonl(\.gz)?").fullmatch


def encode_lines(first: int, events: Sequence[AnyEvent]) -> list[bytes]:
    """`first` is the number of the first event."""
    # JSON holds no raw line break, so this cuts off each event's opening brace.
    each_event = _encode_lines(events)[1:-1].split(b"\n{") if events else ()
    return [
        b'{"seq":%d,"crc":"%08x",%b\n' % (seq, crc32(fields), fields) for seq, fields in enumerate(each_event, first)
    ]


def checked_number(line: bytes) -> int | None:
    """A line's number, or None if the line is not as it was written."""
    head = _head(line)
    if head and line.endswith(b"\n") and int(head[2], 16) == crc32(line[head.end() : -1]):
        return int(head[1])
    return None


def is_answer(line: bytes) -> bool:
    head = _head(line)
    return head is not None and line.startswith(b'"type":"served"', head.end())


def decode_line(line: bytes) -> AnyEvent:
    event: AnyEvent = _decode(line)
    return event


@dataclass(frozen=True, order=True)
class Segment:
    first: int
    path: Path

    @property
    def is_packed(self) -> bool:
        return self.path.suffix == ".gz"

    def open(self) -> BufferedIOBase:
        return gzip.open(self.path) if self.is_packed else self.path.open("rb")

    def lines(self) -> tuple[list[bytes], bool]:
        """Also says whether the file could be unpacked to its end."""
        lines: list[bytes] = []
        with suppress(EOFError, zlib.error, gzip.BadGzipFile), self.open() as file:
            lines.extend(file)
            return lines, True
        return lines, False


def segment_path(folder: Path, first: int) -> Path:
    return folder / f"{first:012}.jsonl"


def list_segments(folder: Path) -> list[Segment]:
    """Oldest first. While a segment is being gzipped it has two files, and the plain one is listed."""
    found = sorted(Segment(int(name[1]), path) for path in folder.iterdir() if (name := _name(path.name)))
    return sorted({segment.first: segment for segment in reversed(found)}.values())


@contextmanager
def repacking(segment: Segment) -> Iterator[gzip.GzipFile]:
    """Replaces a segment with a gzipped one of the same age."""
    modified = segment.path.stat().st_mtime
    path = segment.path if segment.is_packed else segment.path.with_suffix(".jsonl.gz")
    with replacing(path) as file, gzip.GzipFile("", "wb", GZIP_LEVEL, file) as packed:
        yield packed
    os.utime(path, (modified, modified))
    if path != segment.path:
        segment.path.unlink()
