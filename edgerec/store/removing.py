"""Takes removed publishers' events out of the journal. The line that records the removal stays.

This leaves gaps in the numbers, so it runs only once every snapshot is past the removal.
"""

from collections.abc import Collection
from contextlib import suppress

import msgspec

from edgerec.domain.events import PublisherRemoval
from edgerec.engine import Engine
from edgerec.engine.removals import STARTS_NOTHING
from edgerec.store.expiry import SHARES_FILE
from edgerec.store.folder import DataFolder, replacing
from edgerec.store.segments import Segment, checked_number, decode_line, list_segments, repacking

_MARKER = ".removed"
_REMOVAL = b'"type":"publisher-removal"'


def removed_times(folder: DataFolder) -> dict[str, int]:
    """The times of the removals that are off the disk. In doubt, none."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((folder.journal / _MARKER).read_bytes(), type=dict[str, int])
    return {}


def drop_removed(folder: DataFolder, engine: Engine, sealed: int) -> None:
    """No segment up to event `sealed` is still being written."""
    if not (names := engine.removals.since(removed_times(folder))):
        return
    segments = [each for each in list_segments(folder.journal) if each.first <= sealed]
    for name, removal in _last_removals(segments, names).items():
        _drop_publisher(segments, name, removal)
    (folder.journal / SHARES_FILE).unlink(missing_ok=True)
    with replacing(folder.journal / _MARKER) as file:
        file.write(msgspec.json.encode(engine.removals.times))


def _last_removals(segments: list[Segment], names: Collection[str]) -> dict[str, int]:
    """Their numbers. Where that line is damaged or gone, all the publisher's events go."""
    found: dict[str, int] = {}
    for segment in reversed(segments):
        for line in reversed(segment.lines()[0]):
            if _REMOVAL in line and (seq := checked_number(line)):
                event = decode_line(line)
                if isinstance(event, PublisherRemoval) and event.publisher in names:
                    found.setdefault(event.publisher, seq)
        if len(found) == len(names):
            break
    return {name: found.get(name, 2**63) for name in names}


def _drop_publisher(segments: list[Segment], name: str, removal: int) -> None:
    written = b'"publisher":' + msgspec.json.encode(name)
    has_restarted = False

    def is_kept(line: bytes) -> bool:
        nonlocal has_restarted
        if has_restarted or written not in line:
            return True
        if (seq := checked_number(line)) is None:
            return False
        if (event := decode_line(line)).publisher != name:
            return True
        has_restarted = seq > removal and type(event) not in STARTS_NOTHING
        return has_restarted or seq == removal

    for segment in segments:
        lines, is_whole = segment.lines()
        kept = list(filter(is_kept, lines))
        # What cannot be unpacked cannot be searched, so it goes.
        if len(kept) < len(lines) or not is_whole:
            with repacking(segment) as packed:
                packed.write(b"".join(kept))
