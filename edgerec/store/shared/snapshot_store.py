"""Moves the engine's state to and from the bucket. A snapshot never touches a replica's own disk."""

import logging
import secrets
from collections.abc import Collection
from contextlib import suppress
from mmap import mmap

import msgspec
from msgspec.structs import replace

from edgerec.domain.state import split_by_name
from edgerec.engine import FORMAT, Engine
from edgerec.engine.publisher import Publisher
from edgerec.store.folder import DataFolder
from edgerec.store.forking import Forker
from edgerec.store.shared.broker import Broker
from edgerec.store.shared.bucket import Bucket
from edgerec.store.shared.connection import FAILURES
from edgerec.store.shared.inventory import Inventory, Source, Stored
from edgerec.store.shared.manifest import (
    OTHERS,
    Lineage,
    Manifest,
    Writes,
    of_publisher,
    state_digests,
    without_repeats,
)
from edgerec.store.snapshots import SavedState, checked_state, header_of

log = logging.getLogger(__name__)

FIRST_ROOM_BYTES = 64 * 2**20
_SIZE_BYTES = 8


class Frozen:
    """A snapshot that a forked child writes to memory which it shares with us, with its size in the last bytes."""

    def __init__(self, manifest: Manifest, room: int) -> None:
        self.manifest, self.child = manifest, 0
        # Pages cost nothing until they are written.
        self.data = mmap(-1, room + _SIZE_BYTES)

    @property
    def size(self) -> int:
        return int.from_bytes(self.data[-_SIZE_BYTES:])

    @property
    def fits(self) -> bool:
        return self.size <= len(self.data) - _SIZE_BYTES

    def fill(self, engine: Engine) -> None:
        state = engine.dump()
        header = header_of(FORMAT, self.manifest.position, state)
        self.data[-_SIZE_BYTES:] = (len(header) + len(state)).to_bytes(_SIZE_BYTES)
        if self.fits:
            self.data.write(header)
            self.data.write(state)


class SnapshotStore:
    def __init__(self, broker: Broker, folder: DataFolder, engine: Engine) -> None:
        self.forker, self.bucket = Forker(folder), Bucket(broker)
        self._broker, self._engine = broker, engine
        self._publishers = tuple(sorted(set(engine.config.log.publishers)))
        self._settings = state_digests(engine.config)
        # Of the engine's state.
        self._lineages = {name: Lineage(digest) for name, digest in self._settings.items()}
        self._is_from_log_alone = False
        self._damaged: set[str] = set()
        self._unfinished: set[str] = set()
        self._room = FIRST_ROOM_BYTES

    async def inventory(self) -> Inventory:
        listing, snapshots = await self.bucket.listing(), []
        uploads = dict(listing.chunks)
        for entry in listing.entries:
            is_whole = uploads.pop(entry.nuid, 0) == entry.chunks and entry.nuid not in self._damaged
            # Any other object is the operator's.
            with suppress(msgspec.DecodeError):
                snapshots.append(Stored(msgspec.json.decode(entry.description or "", type=Manifest), entry, is_whole))
        return Inventory(snapshots, uploads, await self._broker.extent())

    def lineages(self, inventory: Inventory) -> dict[str, Lineage]:
        """Of each of this replica's publishers."""
        names = self._publishers or {*inventory.publishers, *self._settings, *self._lineages}
        return {name: of_publisher(self._lineages, name) for name in names}

    def take_settings(self, position: int) -> None:
        """The engine goes on under its new config, from the state that it has at this message."""
        self._settings, lineages = state_digests(self._engine.config), {}
        for name in {*self._settings, *self._lineages}:
            old, digest = of_publisher(self._lineages, name), of_publisher(self._settings, name)
            lineages[name] = old if old.settings == digest else Lineage(digest, position, old.settings)
        self._lineages = without_repeats(lineages)

    async def load(self, start: int) -> tuple[Inventory, dict[str, Source]] | None:
        """Replaces the engine's state, from snapshots that need no message up to `start`.

        Returns where each publisher's came from. If some publisher has no such snapshot, nothing changes.
        """
        states: dict[str, SavedState] = {}
        while True:
            inventory, sources = await self.inventory(), {}
            for name in self.lineages(inventory):
                source = inventory.source(name, of_publisher(self._settings, name), max(start, inventory.extent.start))
                if not source or (name in self._engine.publishers and not inventory.covering(name)):
                    return None
                sources[name] = source
            for each in {source.snapshot for source in sources.values() if source.snapshot}:
                if not (state := states.get(each.entry.nuid) or await self._download(each)):
                    break
                states[each.entry.nuid] = state
            else:
                self._take(sources, states)
                return inventory, sources

    def freeze(self, position: int, last_erasure: int, writes: Writes) -> Frozen:
        """Starts a snapshot of the engine as it is now, for `finish`."""
        known = Writes(writes.known_after, dict.fromkeys(self._engine.publishers, 0) | writes.last)
        manifest = Manifest(
            position, "", self._publishers, last_erasure, self._lineages, known, self._is_from_log_alone
        )
        frozen = Frozen(manifest, self._room)
        frozen.child = self.forker.start(lambda: frozen.fill(self._engine))
        return frozen

    async def finish(self, frozen: Frozen) -> bool:
        """False if it had too little room. The next has enough."""
        await self.forker.finish(frozen.child)
        self._room = max(self._room, 2 * frozen.size)
        return frozen.fits

    async def upload(self, manifest: Manifest, data: bytes | mmap, size: int) -> None:
        async def confirm() -> None:
            # An erasure purges the stream and then removes uploads. So it either finds this one, or shows here.
            if (await self._broker.extent()).start > manifest.position:
                raise OSError("the shared log was purged past it meanwhile")

        # Two replicas that wrote under one name at once would spoil each other's object.
        name = f"{manifest.position}-{secrets.token_hex(4)}"
        self._unfinished.add(name)
        await self.bucket.upload(name, msgspec.json.encode(replace(manifest, name=name)).decode(), data, size, confirm)
        self._unfinished.remove(name)

    async def remove(self, snapshot: Stored) -> None:
        self._unfinished.add(snapshot.entry.nuid)
        await self.bucket.remove(snapshot.entry)
        self._unfinished.discard(snapshot.entry.nuid)

    async def remove_leftovers(self) -> None:
        """The chunks of our own uploads and removals that failed or were cancelled."""
        if self._unfinished:
            with suppress(*FAILURES):
                # An upload whose last acknowledgement was lost is whole, and another replica may be counting on it.
                for name in self._unfinished & (await self.inventory()).uploads.keys():
                    await self.bucket.remove_chunks(name)
                self._unfinished.clear()

    async def copy_without(self, snapshot: Stored, outdated: Collection[str], inventory: Inventory) -> bool:
        """Stores its other publishers again, as no running replica may serve them. False if it cannot be read."""
        if not (saved := await self._download(snapshot)):
            return False
        old, parts, start = snapshot.manifest, split_by_name(saved.state), inventory.extent.start
        if names := sorted({*(old.publishers or inventory.publishers), *parts} - {*outdated, OTHERS}):
            state = msgspec.msgpack.encode({name: parts[name] for name in names if name in parts})
            data, lineages = header_of(saved.version, start, state) + state, {name: old.lineage(name) for name in names}
            manifest = Manifest(
                start, "", tuple(names), inventory.last_erasure, lineages, inventory.writes, old.is_from_log_alone
            )
            await self.upload(manifest, data, len(data))
        return True

    async def _download(self, snapshot: Stored) -> SavedState | None:
        name = snapshot.manifest.name
        state = checked_state(await self.bucket.download(snapshot.entry), snapshot.position, name)
        if state is None:
            log.warning("snapshot %s is damaged, or has just been removed", name)
            self._damaged.add(snapshot.entry.nuid)
        self._room = max(self._room, 2 * snapshot.entry.size)
        return state

    def _take(self, sources: dict[str, Source], states: dict[str, SavedState]) -> None:
        publishers: dict[str, Publisher] = {}
        removals, removed_before, removed = self._engine.removals, self._engine.removals.times, dict[str, int]()
        chosen = {source.snapshot for source in sources.values() if source.snapshot}
        for snapshot in chosen:
            saved = states[snapshot.entry.nuid]
            served = [name for name in split_by_name(saved.state) if not self._publishers or name in self._publishers]
            if names := {name for name in served if of_publisher(sources, name).snapshot is snapshot}:
                self._engine.load(*saved, only=names)
                publishers |= self._engine.publishers
                removed |= removals.times
        self._engine.publishers.clear()
        self._engine.publishers.update(publishers)
        removals.times = removed
        # The snapshots may stand in for the part of the log that held a removal.
        for name in removals.since(removed_before):
            self._engine.release(name)
        self._lineages = without_repeats({name: source.lineage for name, source in sources.items()})
        self._is_from_log_alone = all(each.manifest.is_from_log_alone for each in chosen)
