"""Removes from the broker what has expired, been erased or been superseded, and nothing that a start would need.

Any replica may do any step at any time, and may be killed between two.
"""

from math import ceil
from time import monotonic

from edgerec.domain.clock import wall_time
from edgerec.domain.settings import StorageSettings
from edgerec.store.shared.broker import Broker
from edgerec.store.shared.inventory import Inventory, Stored
from edgerec.store.shared.snapshot_store import SnapshotStore

# An upload that has not grown for this long was left by a crash.
ABANDONED_SECONDS = 10.0
# Messages expire this share of journal_age early, so that the stream is purged seldom.
EXPIRY_SLACK = 0.01
# Past this share of its size, the stream's oldest quarter goes.
FULL = 0.9


class Blocked(Exception):
    """Only a replica that is not running could make a snapshot unnecessary."""

    def __init__(self, snapshot: Stored | None) -> None:
        name = snapshot.manifest.name if snapshot else "?"
        super().__init__(
            f"the replicas of snapshot {name} have taken none since their last events, so those cannot be removed: "
            "start one, or remove the snapshot"
        )


class Compaction:
    def __init__(self, broker: Broker, store: SnapshotStore, settings: StorageSettings) -> None:
        self._broker, self._store, self._settings = broker, store, settings
        # When each upload was first seen with so many chunks.
        self._seen: dict[tuple[str, int], float] = {}

    @property
    def is_full(self) -> bool:
        room = min(each for each in (self._settings.journal_bytes, self._broker.stream.max_bytes or 0) if each > 0)
        return self._broker.size > room * FULL

    async def last_expired(self) -> int:
        """The last message that is past journal_age or journal_bytes."""
        extent, age = await self._broker.extent(), self._settings.journal_age
        last = await self._broker.last_before(wall_time() - age, extent)
        if last > extent.start:
            last = await self._broker.last_before(wall_time() - int(age * (1 - EXPIRY_SLACK)), extent)
        return max(last, extent.start + ceil((extent.last - extent.start) / 4) if self.is_full else 0)

    async def expire(self, last: int) -> None:
        inventory = await self._store.inventory()
        limit, snapshot = inventory.furthest_purge()
        if min(last, limit) > inventory.extent.start:
            await self._broker.purge_up_to(min(last, limit))
            await self.tidy(await self._store.inventory())
        # A replica that is running would have stored a snapshot by now.
        if limit < last and limit < await self._long_expired(inventory):
            raise Blocked(snapshot)

    async def scrub(self, erasure: int) -> None:
        """Returns only if the broker holds no message, snapshot or upload that could hold a reader erased so far."""
        inventory = await self._store.inventory()
        if inventory.extent.start < erasure:
            limit, snapshot = inventory.furthest_purge()
            if limit < erasure:
                raise Blocked(snapshot)
            await self._broker.purge_up_to(erasure)
            inventory = await self._store.inventory()
        if inventory.extent.start < erasure:
            raise OSError("the stream was not purged")
        await self.tidy(inventory, is_erasing=True)
        inventory = await self._store.inventory()
        for each in inventory.snapshots:
            if each.position < erasure and inventory.outdated_for(each):
                raise Blocked(each) if each in inventory.needed() else OSError(f"{each.manifest.name} is still there")

    async def tidy(self, inventory: Inventory, is_erasing: bool = False) -> None:
        start, now, needed = inventory.extent.start, monotonic(), inventory.needed()
        self._seen = {upload: self._seen.get(upload, now) for upload in inventory.uploads.items()}
        for (nuid, _), seen_at in self._seen.items():
            # Release 0.1.0 did not name an upload by its position.
            position, is_named, _ = nuid.partition("-")
            is_outdated = int(position) < start if is_named and position.isdecimal() else is_erasing
            if is_outdated or now - seen_at >= ABANDONED_SECONDS:
                await self._store.bucket.remove_chunks(nuid)
        for snapshot in inventory.snapshots:
            if snapshot in needed:
                outdated = inventory.outdated_for(snapshot)
                is_last_trace = any(not inventory.usable(name, start) for name in outdated)
                if not outdated or is_last_trace or not snapshot.is_sound:
                    continue
                if not await self._store.copy_without(snapshot, outdated, inventory):
                    continue
            await self._store.remove(snapshot)

    async def _long_expired(self, inventory: Inventory) -> int:
        overdue = self._settings.journal_age + self._settings.snapshot_every
        return await self._broker.last_before(wall_time() - overdue, inventory.extent)
