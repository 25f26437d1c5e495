"""Every rule about which stored snapshot to load, to keep and to remove. It does no I/O.

The rules hold for each publisher, since replicas may serve any sets of them and change those sets.
A snapshot is usable for a publisher if the stream still holds all of that publisher's events after it.
"""

from collections.abc import Collection
from dataclasses import dataclass

from edgerec.store.shared.broker import Extent
from edgerec.store.shared.bucket import Entry
from edgerec.store.shared.manifest import OTHERS, Lineage, Manifest, Writes

KEPT = 2
# Of settings that no replica may use any more, as after a change that is then taken back.
LINEAGES_KEPT = 3
# About 20 seconds of folding.
SHORT_REPLAY_BYTES = 64 * 2**20


@dataclass(frozen=True, eq=False)
class Stored:
    manifest: Manifest
    entry: Entry
    is_sound: bool

    @property
    def position(self) -> int:
        return self.manifest.position


@dataclass(frozen=True)
class Source:
    """Where a publisher's state starts from: a snapshot or nothing, and then the log after `position`."""

    snapshot: Stored | None
    position: int
    lineage: Lineage


class Inventory:
    def __init__(self, snapshots: Collection[Stored], uploads: dict[str, int], extent: Extent) -> None:
        self.snapshots = sorted(snapshots, key=lambda each: (each.position, each.manifest.name), reverse=True)
        # Chunks that belong to no object, by nuid: uploads under way, or left by a crash.
        self.uploads, self.extent = uploads, extent
        manifests = [each.manifest for each in self.snapshots]
        # The newest snapshot tells which publishers had no events up to it, so older ones go that far for them.
        self.newest = manifests[0].position if manifests else 0
        self.writes = (manifests[0].writes if manifests else None) or Writes(self.newest)
        self.last_erasure = max((each.last_erasure for each in manifests), default=0)
        named = (name for each in manifests for name in (*each.publishers, *each.lineages))
        self.publishers = {OTHERS, *named, *self.writes.last}
        self._covering: dict[str, list[Stored]] = {}

    def covering(self, publisher: str) -> list[Stored]:
        """The newest first."""
        if publisher not in self._covering:
            self._covering[publisher] = [each for each in self.snapshots if each.manifest.covers(publisher)]
        return self._covering[publisher]

    def reach(self, snapshot: Stored, publisher: str) -> int:
        """The last message up to which the snapshot is this publisher's whole state."""
        return self.newest if self.writes.has_none_after(snapshot.position, publisher) else snapshot.position

    def usable(self, publisher: str, start: int) -> list[Stored]:
        return [each for each in self.covering(publisher) if each.is_sound and self.reach(each, publisher) >= start]

    def source(self, publisher: str, settings: str, start: int) -> Source | None:
        """The best start for a replica with these settings, which can read the log after `start`."""
        covering, usable, fresh = self.covering(publisher), self.usable(publisher, start), Lineage(settings)
        if ours := [each for each in usable if each.manifest.lineage(publisher).settings == settings]:
            best = min(ours, key=lambda each: each.manifest.lineage(publisher))
            return Source(best, self.reach(best, publisher), best.manifest.lineage(publisher))
        if self.snapshots and not covering:
            # No replica takes a publisher's events before a snapshot covers it, so this one is new.
            return Source(None, max(start, self.newest if self.writes.has_none_after(0, publisher) else 0), fresh)
        can_refold = not start and all(each.manifest.is_from_log_alone for each in covering)
        if can_refold and (not usable or self._is_short_replay(0)):
            return Source(None, 0, fresh)
        if not usable:
            return None
        # The state is taken over, as a lone server's is. The largest has lost the least to its settings' bounds.
        near = [each for each in usable if self._is_short_replay(each.position)]
        best = max(near or usable[:1], key=lambda each: each.entry.size)
        adopted = Lineage(settings, best.position, best.manifest.lineage(publisher).settings or "unknown")
        return Source(best, self.reach(best, publisher), adopted)

    def positions(self, publisher: str, lineage: Lineage) -> list[int]:
        """Of the lineage's KEPT newest sound snapshots, with -1 for any that is lacking."""
        sound = (each for each in self.covering(publisher) if each.is_sound)
        return [*(each.position for each in sound if each.manifest.lineage(publisher) == lineage), *[-1] * KEPT][:KEPT]

    def has_better(self, publisher: str, lineage: Lineage) -> bool:
        """Replicas that took up the same settings at once may have done so at different messages. The first wins."""
        lineages = (each.manifest.lineage(publisher) for each in self.usable(publisher, self.extent.start))
        return any(each.settings == lineage.settings and each < lineage for each in lineages)

    def furthest_purge(self) -> tuple[int, Stored | None]:
        """The last message that no publisher needs, and the snapshot that sets this limit."""
        limits: list[tuple[int, Stored | None]] = [(self.newest, None)]
        for name in self.publishers:
            if covering := self.covering(name):
                reaches = [self.reach(each, name) for each in covering if each.is_sound]
                limits.append((max(reaches, default=0), covering[0]))
        return min(limits, key=lambda each: each[0])

    def needed(self) -> set[Stored]:
        return {each for name in self.publishers for each in self._needed_for(name)}

    def outdated_for(self, snapshot: Stored) -> set[str]:
        """The publishers whose later events are gone from the stream. An erasure may be among those."""
        if snapshot.position >= self.extent.start:
            return set()
        names = snapshot.manifest.publishers or self.publishers
        return {name for name in names if self.reach(snapshot, name) < self.extent.start}

    def _needed_for(self, publisher: str) -> list[Stored]:
        usable = self.usable(publisher, self.extent.start)
        if not usable:
            # They show that the publisher is not new, and may be all that is left of it.
            return self.covering(publisher)
        by_lineage: dict[Lineage, list[Stored]] = {}
        for each in usable:
            by_lineage.setdefault(each.manifest.lineage(publisher), []).append(each)
        largest = max(usable, key=lambda each: each.entry.size).manifest.lineage(publisher)
        return [each for lineage in {*list(by_lineage)[:LINEAGES_KEPT], largest} for each in by_lineage[lineage][:KEPT]]

    def _is_short_replay(self, position: int) -> bool:
        return self.extent.bytes_after(position) <= SHORT_REPLAY_BYTES
