"""Takes erased readers out of the journal. Their events stay, anonymous and under the same numbers."""

import gzip
import re
import secrets
import zlib
from contextlib import suppress
from hashlib import blake2b

import msgspec
from msgspec.structs import replace

from edgerec.domain.events import AnyEvent, Merge, Served, reader_hash
from edgerec.engine import Engine
from edgerec.readers import linked_ids
from edgerec.store.folder import DataFolder, replacing
from edgerec.store.segments import Segment, checked_number, decode_line, encode_lines, list_segments, repacking

_readers_in = re.compile(rb'"(?:reader|alias)":("(?:[^"\\\n]|\\.)*")').findall
# A sender may have built these from the reader's id, and they tie one reader's events together.
_TELLING_FIELDS = ("reader", "request_id", "referrer", "region")


def erasure_counts(engine: Engine) -> dict[str, int]:
    return {name: publisher.erased for name, publisher in engine.publishers.items() if publisher.erased}


def scrubbed_counts(folder: DataFolder) -> dict[str, int]:
    """For each publisher, how many of its erasures are off the disk. In doubt, none."""
    try:
        return msgspec.json.decode((folder.journal / ".scrubbed").read_bytes(), type=dict[str, int])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}


def scrub(folder: DataFolder, engine: Engine, counts: dict[str, int], sealed: int) -> None:
    """`counts` are the erasures to carry out, and no segment up to event `sealed` is still being written."""
    done, hashes = scrubbed_counts(folder), dict[str, set[str]]()
    for name, count in counts.items():
        publisher = engine.publishers[name]
        if count > done.get(name, 0):
            hashes[name] = set(list(publisher.erasures)[done.get(name, 0) - publisher.erased :])
    salt, segments = secrets.token_bytes(), [each for each in list_segments(folder.journal) if each.first <= sealed]
    if any(engine.publishers[name].totals.counts["merges"] for name in hashes):
        _add_linked(hashes, segments)
    for segment in segments:
        _scrub_segment(segment, hashes, salt)
    with replacing(folder.journal / ".scrubbed") as file:
        file.write(msgspec.json.encode(counts))


def _add_linked(hashes: dict[str, set[str]], segments: list[Segment]) -> None:
    lines = (line for segment in segments for line in _lines(segment) if b'"type":"merge"' in line)
    merges = [event for line in lines if checked_number(line) and isinstance(event := decode_line(line), Merge)]
    for name, own in hashes.items():
        links = [merge for merge in merges if merge.publisher == name]
        erased = (id for merge in links for id in (merge.reader, merge.alias) if reader_hash(name, id) in own)
        own.update(reader_hash(name, id) for id in linked_ids(erased, links))


def _lines(segment: Segment) -> list[bytes]:
    lines: list[bytes] = []
    with suppress(EOFError, zlib.error, gzip.BadGzipFile), segment.open() as file:
        lines.extend(file)
    return lines


def _scrub_segment(segment: Segment, hashes: dict[str, set[str]], salt: bytes) -> None:
    lines, erased = _lines(segment), dict[bytes, set[str]]()
    for written in set(_readers_in(b"".join(lines))):
        with suppress(msgspec.DecodeError, UnicodeError):
            reader = msgspec.json.decode(written)
            if publishers := {name for name, own in hashes.items() if reader_hash(name, reader) in own}:
                erased[written] = publishers
    if not erased:
        return
    for index, line in enumerate(lines):
        if publishers := next((erased[written] for written in _readers_in(line) if written in erased), set()):
            seq = checked_number(line)
            if seq is None:
                lines[index] = b""
            elif (event := decode_line(line)).publisher in publishers:
                [lines[index]] = encode_lines(seq, [_anonymous(event, salt)])
    with repacking(segment) as packed:
        packed.write(b"".join(lines))


def _anonymous(event: AnyEvent, salt: bytes) -> AnyEvent:
    if event.event_id:
        # The salt is thrown away, so the new id tells only which events are repeats.
        event = replace(event, event_id=blake2b(event.event_id.encode(), key=salt, digest_size=12).hexdigest())
    if isinstance(event, Merge):
        return replace(event, reader="", alias="")
    if isinstance(event, Served):
        event = replace(event, request=replace(event.request, reader=None, referrer=None, region=None))
    return replace(event, **{name: None for name in _TELLING_FIELDS if hasattr(event, name)})
