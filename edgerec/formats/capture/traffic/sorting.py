"""Sorts a whole export by time. A database writes rows in any order, and Matomo writes the newest first."""

import heapq
from collections.abc import Iterator
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

import msgspec

from edgerec.domain.events import View
from edgerec.formats.capture.ordering import time_of

RUN_VIEWS = 100_000
_PACKET_VIEWS = 200
_decode = msgspec.msgpack.Decoder(list[View]).decode


def by_time(views: Iterator[View]) -> Iterator[View]:
    """A stable merge sort. Past `RUN_VIEWS` it keeps sorted runs in a temporary file that has no name."""
    run = sorted(islice(views, RUN_VIEWS), key=time_of)
    if len(run) < RUN_VIEWS:
        yield from run
        return
    with TemporaryFile() as file:
        runs = []
        while run:
            starts = range(0, len(run), _PACKET_VIEWS)
            offset = file.tell()
            sizes = [file.write(msgspec.msgpack.encode(run[at : at + _PACKET_VIEWS])) for at in starts]
            runs.append(_read_run(file, offset, sizes))
            run = sorted(islice(views, RUN_VIEWS), key=time_of)
        yield from heapq.merge(*runs, key=time_of)


def _read_run(file: IO[bytes], offset: int, sizes: list[int]) -> Iterator[View]:
    for size in sizes:
        file.seek(offset)
        offset += size
        yield from _decode(file.read(size))
