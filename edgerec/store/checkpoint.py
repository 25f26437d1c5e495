"""A checkpoint: a snapshot, then compaction, which scrubs what was erased or removed, gzips and expires segments.

Nothing is removed that recovery from either of the two newest snapshots would need. Every step is
atomic, so a checkpoint may be killed at any moment.
"""

import os
import shutil
from itertools import pairwise
from pathlib import Path

from edgerec.domain.clock import wall_time
from edgerec.domain.times import DAY, MAX_SKEW, SECOND
from edgerec.engine import Engine
from edgerec.store.expiry import drop_answers, drop_past_fair_share, size_of
from edgerec.store.folder import DataFolder, sync_path
from edgerec.store.removing import drop_removed
from edgerec.store.scrubbing import scrub
from edgerec.store.segments import list_segments, repacking
from edgerec.store.snapshots import list_snapshots, write_snapshot

SNAPSHOTS_KEPT = 2
DAMAGED_KEPT_FOR = DAY
# How many erasures each publisher has had, and the event up to which the journal is sealed.
Erasures = tuple[dict[str, int], int]


def checkpoint(
    folder: DataFolder, engine: Engine, position: int, erasures: Erasures | None = None, drops_older: bool = False
) -> None:
    """`position` is the number of the last event that the engine holds. Erasures always drop older snapshots."""
    try:
        _snapshot(folder, engine, position, drops_older or bool(erasures))
        kept_for = min(DAMAGED_KEPT_FOR, *(each.reader_lifetime for each in engine.config.every_publisher()))
        for damaged in folder.snapshots.glob("*.damaged"):
            if erasures or drops_older or _age(damaged) > kept_for:
                damaged.unlink()
        if erasures:
            scrub(folder, engine, *erasures)
            drop_removed(folder, engine, erasures[1])
        for segment in list_segments(folder.journal)[:-1]:
            if not segment.is_packed:
                with segment.open() as lines, repacking(segment) as packed:
                    shutil.copyfileobj(lines, packed, 2**20)
    finally:
        # On a full disk, this is the step that helps.
        _expire(folder, engine)


def _snapshot(folder: DataFolder, engine: Engine, position: int, drops_older: bool) -> None:
    if position > max((snapshot.position for snapshot in list_snapshots(folder.snapshots)), default=0):
        # A power cut must not leave the snapshot ahead of the journal.
        for segment in list_segments(folder.journal)[-1:]:
            sync_path(segment.path)
        write_snapshot(folder.snapshots, engine, position)
    snapshots = list_snapshots(folder.snapshots)
    kept = [each for each in snapshots[-SNAPSHOTS_KEPT:] if each.position >= position or not drops_older]
    if len(kept) == 1:
        kept[0].make_twin()
    for snapshot in snapshots:
        if snapshot not in kept:
            snapshot.path.unlink()


def _age(path: Path) -> float:
    """A file that was written under a clock that ran ahead starts to age now."""
    if (age := wall_time() - path.stat().st_mtime * SECOND) < -MAX_SKEW:
        os.utime(path)
    return age


def _expire(folder: DataFolder, engine: Engine) -> None:
    settings, snapshots = engine.config.storage, list_snapshots(folder.snapshots)
    needed_from = snapshots[-SNAPSHOTS_KEPT].position + 1 if len(snapshots) >= SNAPSHOTS_KEPT else 1
    segments = list_segments(folder.journal)
    spare = [segment for segment, following in pairwise(segments) if following.first <= needed_from]
    while spare and _age(spare[0].path) >= settings.journal_age + engine.doubted_span():
        segments.remove(spare[0])
        spare.pop(0).path.unlink()

    # Our own answers go first, so that they never push readers' events off the disk.
    excess = drop_answers(folder.journal, spare, sum(map(size_of, segments)) - settings.journal_bytes)
    if excess > 0 and len(engine.publishers) > 1:
        drop_past_fair_share(folder.journal, segments, spare, settings.journal_bytes)
        return
    while spare and excess > 0:
        excess -= size_of(spare[0])
        spare.pop(0).path.unlink()
