"""Takes erased readers out of the journal. Their events stay, anonymous and under the same numbers."""

import re
from contextlib import suppress

import msgspec

from edgerec.domain.events import Merge, reader_hash
from edgerec.engine import Engine
from edgerec.readers import anonymous, linked_ids
from edgerec.store.folder import DataFolder, replacing
from edgerec.store.removing import removed_times
from edgerec.store.segments import Segment, checked_number, decode_line, encode_lines, list_segments, repacking

_readers_in = re.compile(rb'"(?:reader|alias)":("(?:[^"\\\n]|\\.)*")').findall


def erasure_counts(engine: Engine) -> dict[str, int]:
    return {name: each.registry.erased for name, each in engine.publishers.items() if each.registry.erased}


def scrubbed_counts(folder: DataFolder, engine: Engine) -> dict[str, int]:
    """For each publisher, how many of its erasures are off the disk. In doubt, none.

    A count is marked with the hash that it ends on, as a recovery that loses events may count differently.
    """
    try:
        marks = msgspec.json.decode((folder.journal / ".scrubbed").read_bytes(), type=dict[str, tuple[int, str]])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}
    # A publisher that starts anew counts from zero.
    for name in engine.removals.since(removed_times(folder)):
        marks.pop(name, None)
    return {name: count for name, (count, last) in marks.items() if _hash_at(engine, name, count) == last}


def _hash_at(engine: Engine, name: str, count: int) -> str | None:
    registry = engine.publisher(name).registry
    back = registry.erased - count
    return registry.erasures[-1 - back] if 0 <= back < len(registry.erasures) else None


def scrub(folder: DataFolder, engine: Engine, counts: dict[str, int], sealed: int) -> None:
    """`counts` are the erasures to carry out, and no segment up to event `sealed` is still being written."""
    done = scrubbed_counts(folder, engine)
    hashes = {name: engine.publishers[name].registry.erased_after(done.get(name, 0)) for name in counts}
    hashes = {name: own for name, own in hashes.items() if own}
    segments = [each for each in list_segments(folder.journal) if each.first <= sealed]
    if any(engine.publishers[name].totals.counts["merges"] for name in hashes):
        _add_linked(hashes, segments)
    for segment in segments if hashes else ():
        _scrub_segment(segment, hashes)
    with replacing(folder.journal / ".scrubbed") as file:
        file.write(
            msgspec.json.encode({name: (count, _hash_at(engine, name, count)) for name, count in counts.items()})
        )


def _add_linked(hashes: dict[str, set[str]], segments: list[Segment]) -> None:
    lines = (line for segment in segments for line in segment.lines()[0] if b'"type":"merge"' in line)
    merges = [event for line in lines if checked_number(line) and isinstance(event := decode_line(line), Merge)]
    for name, own in hashes.items():
        links = [merge for merge in merges if merge.publisher == name]
        erased = (id for merge in links for id in (merge.reader, merge.alias) if reader_hash(name, id) in own)
        own.update(reader_hash(name, id) for id in linked_ids(erased, links))


def _scrub_segment(segment: Segment, hashes: dict[str, set[str]]) -> None:
    (lines, is_whole), erased = segment.lines(), dict[bytes, set[str]]()
    for written in set(_readers_in(b"".join(lines))):
        with suppress(msgspec.DecodeError, UnicodeError):
            reader = msgspec.json.decode(written)
            if publishers := {name for name, own in hashes.items() if reader_hash(name, reader) in own}:
                erased[written] = publishers
    # What cannot be unpacked cannot be searched, so it goes.
    if is_whole and not erased:
        return
    for index, line in enumerate(lines):
        if publishers := next((erased[written] for written in _readers_in(line) if written in erased), set()):
            seq = checked_number(line)
            if seq is None:
                lines[index] = b""
            elif (event := decode_line(line)).publisher in publishers:
                [lines[index]] = encode_lines(seq, [anonymous(event)])
    with repacking(segment) as packed:
        packed.write(b"".join(lines))
