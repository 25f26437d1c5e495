"""Keeps the journal within journal_age and journal_bytes. A publisher that fills it loses only its own events."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from edgerec.store.folder import replacing
from edgerec.store.segments import Segment, is_answer, repacking

# Publishers this near to the limit of a fair share are cut too, so that a segment is seldom rewritten for just one.
NEAR = 0.9
SHARES_FILE = ".shares"
_publisher_in = re.compile(rb'"publisher":"((?:[^"\\]|\\.)*)"').search
_UNREADABLE = (OSError, EOFError, zlib.error)
# By publisher, as the journal spells it: the bytes that it takes on the disk.
Shares = dict[str, float]


def drop_answers(journal: Path, spare: Sequence[Segment], excess: int) -> int:
    """From the oldest segments, until `excess` bytes are free. Returns what is left of that."""
    marker = journal / ".thinned"
    thinned = int(marker.read_text()) if marker.exists() else 0
    for segment in spare:
        if excess > 0 and segment.is_packed and segment.first > thinned:
            excess -= _drop_lines(segment, is_answer)
            with replacing(marker) as file:
                file.write(b"%d" % segment.first)
    return excess


def drop_past_fair_share(journal: Path, segments: Sequence[Segment], spare: Sequence[Segment], room: int) -> None:
    """Removes the oldest events of the publishers that hold the most, until the segments fit in `room` bytes."""
    shares, held = _shares(journal, segments), defaultdict[str, float](float)
    for each in shares.values():
        for publisher, size in each.items():
            held[publisher] += size
    excess, most = sum(held.values()) - room, NEAR * fair_share(held.values(), room)
    for segment in spare:
        if excess <= 0:
            return
        over = {publisher for publisher in shares[segment] if held[publisher] > most}
        if len(over) == len(shares[segment]):
            excess -= size_of(segment)
            segment.path.unlink()
        elif over:
            excess -= _drop_publishers(segment, over)
        for publisher in over:
            held[publisher] -= shares[segment][publisher]


def fair_share(sizes: Collection[float], room: float) -> float:
    """Max-min fairness: those under an equal share keep all, and the others divide the rest equally."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := room / (len(sizes) - done)):
            return share
        room -= size
    return float("inf")


def size_of(segment: Segment) -> int:
    return segment.path.stat().st_size


def _shares(journal: Path, segments: Sequence[Segment]) -> dict[Segment, Shares]:
    """They are saved by each file's name and size, so that it is read again only once it has changed."""
    path, saved = journal / SHARES_FILE, dict[str, Shares]()
    with suppress(OSError, msgspec.DecodeError):
        saved = msgspec.json.decode(path.read_bytes(), type=dict[str, Shares])
    keys = {segment: f"{segment.path.name} {size_of(segment)}" for segment in segments}
    shares = {segment: saved.get(key) or _measure(segment) for segment, key in keys.items()}
    # The disk may be full.
    with suppress(OSError), replacing(path) as file:
        file.write(msgspec.json.encode({keys[segment]: each for segment, each in shares.items()}))
    return shares


def _measure(segment: Segment) -> Shares:
    """One publisher's events may compress far better than another's."""
    lines = defaultdict[str, list[bytes]](list)
    with suppress(*_UNREADABLE), segment.open() as file:
        for line in file:
            lines[_publisher_of(line)].append(line)
    weights = Counter[str]()
    for publisher, own in lines.items():
        weights[publisher] = len(zlib.compress(b"".join(own), 1)) if segment.is_packed else sum(map(len, own))
    scale = size_of(segment) / max(weights.total(), 1)
    return {publisher: weight * scale for publisher, weight in weights.items()}


def _publisher_of(line: bytes) -> str:
    found = _publisher_in(line)
    return found[1].decode(errors="replace") if found else ""


def _drop_publishers(segment: Segment, publishers: Collection[str]) -> int:
    """One that cannot be rewritten, as on a full disk, goes whole."""
    size = size_of(segment)
    if segment.is_packed and (saved := _drop_lines(segment, lambda line: _publisher_of(line) in publishers)):
        return saved
    segment.path.unlink()
    return size


def _drop_lines(segment: Segment, is_unwanted: Callable[[bytes], bool]) -> int:
    """Returns the bytes saved. A segment that cannot be rewritten is left as it is."""
    size = size_of(segment)
    with suppress(*_UNREADABLE), segment.open() as lines, repacking(segment) as packed:
        packed.write(b"".join([line for line in lines if not is_unwanted(line)]))
    return size - size_of(segment)
