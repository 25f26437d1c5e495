"""Rebuilds the engine from a data folder: the newest sound snapshot, then the journal after it."""

import gzip
import logging
import os
import zlib
from collections.abc import Iterator

from edgerec.domain.errors import UserError
from edgerec.domain.events import AnyEvent
from edgerec.engine import Engine
from edgerec.store.folder import FolderLayout
from edgerec.store.segments import Segment, checked_number, decode_line, list_segments
from edgerec.store.snapshots import Snapshot, list_snapshots, write_snapshot

log = logging.getLogger(__name__)


def apply_logged(engine: Engine, event: AnyEvent) -> None:
    """A fault in handling one event must not stop the server, and then every restart after it."""
    try:
        engine.apply(event)
    except Exception:
        log.exception("could not apply a %s event", type(event).__name__)


def recover(folder: FolderLayout, engine: Engine, skip_damaged: bool = False, mends: bool = True) -> int:
    """Returns the number of the last event that the engine now holds. Unless it `mends`, the folder is only read."""
    position, unsound = _load_snapshot(folder, engine)
    segments = list_segments(folder.journal)
    first_needed = max((index for index, segment in enumerate(segments) if segment.first <= position + 1), default=0)
    lost = 0

    def expect(seq: int, where: str) -> None:
        nonlocal lost
        if seq > position + 1:
            problem = f"events {position + 1} to {seq - 1} are damaged or missing, {where}"
            if not skip_damaged:
                raise UserError(
                    f"{problem}. Restore the folder from a backup, or start once with "
                    "`edgerec serve --skip-damaged` to go on without them"
                )
            log.warning("%s; going on without them", problem)
            lost += seq - position - 1

    for segment in segments[first_needed:]:
        expect(segment.first, f"before {segment.path}")
        position = max(position, segment.first - 1)
        for number, seq, line in _sound_lines(segment, cuts_tail=mends and segment is segments[-1]):
            if seq > position:
                expect(seq, f"before line {number} of {segment.path}")
                apply_logged(engine, decode_line(line))
                position = seq
    if unsound:
        # Each held more than the one that was loaded, and the journal must make up for that.
        expect(unsound[0].position + 1, f"as is {unsound[0].path}")
        position = max(position, unsound[0].position)
    for snapshot in unsound if mends else ():
        snapshot.path.rename(snapshot.path.with_suffix(".damaged"))
    if lost and mends:
        write_snapshot(folder.snapshots, engine, position)
    return position


def _load_snapshot(folder: FolderLayout, engine: Engine) -> tuple[int, list[Snapshot]]:
    """Returns the position reached, and the newer snapshots that were damaged."""
    unsound: list[Snapshot] = []
    for snapshot in reversed(list_snapshots(folder.snapshots)):
        state = snapshot.read()
        if state is not None:
            engine.load(*state)
            return snapshot.position, unsound
        log.warning("%s is damaged; falling back to what came before it", snapshot.path)
        unsound.append(snapshot)
    return 0, unsound


def _sound_lines(segment: Segment, cuts_tail: bool) -> Iterator[tuple[int, int, bytes]]:
    """Line numbers, event numbers and lines. Damage shows as a gap in the event numbers.

    What follows the last sound line of the journal was being written during a crash, and is cut off.
    """
    size = sound_size = 0
    try:
        with segment.open() as file:
            for number, line in enumerate(file, start=1):
                size += len(line)
                if (seq := checked_number(line)) is not None:
                    sound_size = size
                    yield number, seq, line
    except (EOFError, zlib.error, gzip.BadGzipFile):
        log.warning("%s cannot be unpacked to its end", segment.path)
    if cuts_tail and sound_size < size and not segment.is_packed:
        log.warning("dropped a cut-off tail of %d bytes from %s", size - sound_size, segment.path)
        os.truncate(segment.path, sound_size)
