"""Decides when a replica stores snapshots, and keeps two sound ones in the bucket at all times."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from math import inf
from time import monotonic

from edgerec.domain.settings import StorageSettings
from edgerec.domain.times import SECOND
from edgerec.store.shared.broker import Broker
from edgerec.store.shared.compaction import Blocked, Compaction
from edgerec.store.shared.connection import FAILURES, describe
from edgerec.store.shared.follower import Follower
from edgerec.store.shared.inventory import KEPT, Inventory
from edgerec.store.shared.old_folder import OldFolder
from edgerec.store.shared.peers import Peers
from edgerec.store.shared.snapshot_store import Frozen, SnapshotStore

log = logging.getLogger(__name__)

CHECK_SECONDS = 0.05
RETRY_SECONDS = 1.0
# How often the bucket is looked over when nothing else is due.
AUDIT_SECONDS = 10.0
ERASURE_SECONDS = 60
# Long enough for a cluster to choose a new leader.
LAST_SNAPSHOT_SECONDS = 12
# How long a purge waits for ready replicas to store their own snapshots.
PEER_SECONDS = 30
# A snapshot here is sent over the network and stored three times, so it is taken less often than a local one.
SNAPSHOT_PATIENCE = 10
# A snapshot is due once this share of any limit on the stream has gone by, so that the older one stays usable.
SHARE_OF_LIMIT = 0.25


class Checkpointer:
    def __init__(
        self,
        broker: Broker,
        store: SnapshotStore,
        follower: Follower,
        peers: Peers,
        old_folder: OldFolder,
        settings: StorageSettings,
        on_saved: Callable[[], Awaitable[None]],
    ) -> None:
        self.snapshots = 0
        # The position of the older of our two newest snapshots.
        self.saved = -1
        self.failure: str | None = None
        self._broker, self._store, self._follower, self._peers = broker, store, follower, peers
        self._old_folder, self._settings, self._on_saved = old_folder, settings, on_saved
        self._compaction = Compaction(broker, store, settings)
        # The last erasure that is out of storage, and the last that waits for a replica that is not running.
        self._scrubbed = self._blocked = 0
        self._audited_at = -inf
        self._mark()

    async def run(self) -> None:
        follower = self._follower
        while True:
            # So often that nothing outlives a short journal_age by much.
            pause = min(AUDIT_SECONDS, self._settings.journal_age / SECOND * SHARE_OF_LIMIT)
            pause = min(pause, RETRY_SECONDS) if self._compaction.is_full else pause
            is_urgent = follower.needs_snapshot or follower.last_erasure > self._scrubbed or self.failure
            if follower.is_current and (is_urgent or self._is_due() or monotonic() - self._audited_at >= pause):
                await self._attempt(self._do_round)
            await asyncio.sleep(RETRY_SECONDS if self.failure else CHECK_SECONDS)

    def audit_soon(self) -> None:
        """An audit stores whatever snapshots the present settings lack."""
        self._audited_at = -inf

    async def scrubbed(self) -> str | None:
        """Waits until every erasure so far is out of storage. Returns why not, if that fails."""
        erasure, deadline = self._follower.last_erasure, monotonic() + ERASURE_SECONDS
        while self._scrubbed < erasure:
            if monotonic() > deadline or (self._blocked >= erasure and self.failure):
                return self.failure or self._follower.failure or "it is taking long"
            await asyncio.sleep(CHECK_SECONDS)
        return None

    async def close(self) -> None:
        """Stores the state, so that a start needs nothing of the stream. `run` must have ended."""

        async def store() -> None:
            await self.save(self._follower.position, self._follower.position)

        await self._store.remove_leftovers()
        deadline = monotonic() + LAST_SNAPSHOT_SECONDS
        while self._follower.is_whole and self._broker.is_connected and not self._broker.is_replaced:
            await self._attempt(store)
            if not (self.failure and self._follower.is_current and monotonic() < deadline):
                return
            await asyncio.sleep(RETRY_SECONDS)

    async def save(self, newest: int, both: int) -> Inventory:
        """Sees to it that we have two snapshots at or past `both`, and one at or past `newest`."""
        frozen = None
        for _ in range(2 * KEPT):
            inventory = await self._store.inventory()
            # Before each upload, as the bucket may be short of room.
            await self._compaction.tidy(inventory)
            # Another replica may have stored them already.
            positions = [inventory.positions(*each) for each in self._store.lineages(inventory).items()]
            first, second = min(each[0] for each in positions), min(each[KEPT - 1] for each in positions)
            if first >= inventory.extent.start:
                self._follower.needs_snapshot = False
            if first >= newest and second >= max(both, inventory.extent.start):
                self.saved = second
                return inventory
            if not frozen or frozen.manifest.position < inventory.extent.start:
                frozen = await self._freeze()
                self.snapshots += 1
            await self._store.upload(frozen.manifest, frozen.data, frozen.size)
        raise OSError("they are removed as fast as they are stored")

    async def _attempt(self, job: Callable[[], Awaitable[None]]) -> None:
        failure = None
        try:
            await job()
        except Blocked as error:
            failure = str(error)
        except FAILURES as error:
            failure = f"cannot store or remove snapshots: {describe(error)}"
            await self._store.remove_leftovers()
        if failure != self.failure:
            log.log(logging.ERROR if failure else logging.INFO, failure or "snapshots are in order again")
        self.failure, self._audited_at = failure, monotonic()

    async def _do_round(self) -> None:
        follower, is_due = self._follower, self._is_due()
        position, erasure = follower.position, follower.last_erasure
        expired = min(await self._compaction.last_expired(), position)
        inventory = await self.save(position if is_due else 0, max(erasure, expired))
        if is_due:
            self._mark()
        if any(inventory.has_better(*each) for each in self._store.lineages(inventory).items()):
            log.warning("another replica took up these settings first; loading its snapshot, so that we agree")
            follower.reload()
            return
        await asyncio.to_thread(self._old_folder.clear_if_due, erasure > 0)
        await self._on_saved()
        if max(erasure, expired) > inventory.extent.start:
            started = monotonic()
            while not self._peers.have_saved(erasure, started) and monotonic() < started + PEER_SECONDS:
                await asyncio.sleep(CHECK_SECONDS)
        if erasure > self._scrubbed:
            try:
                await self._compaction.scrub(erasure)
            except Blocked:
                self._blocked = erasure
                raise
            self._scrubbed = erasure
        if expired > max(erasure, inventory.extent.start):
            await self._compaction.expire(expired)

    async def _freeze(self) -> Frozen:
        follower = self._follower
        while True:
            async with follower.applying:
                if not follower.is_whole:
                    raise OSError("this replica is loading its state again")
                frozen = self._store.freeze(follower.position, follower.last_erasure, follower.writes)
            if await self._store.finish(frozen):
                return frozen

    def _mark(self) -> None:
        self._marks = self._progress()

    def _progress(self) -> tuple[float, ...]:
        return monotonic(), self._follower.work_seconds, self._follower.work_bytes, self._follower.position

    def _is_due(self) -> bool:
        seconds, work, size, messages = (now - then for now, then in zip(self._progress(), self._marks, strict=True))
        settings, stream = self._settings, self._broker.stream
        limited = (seconds, stream.max_age), (size, stream.max_bytes), (messages, stream.max_msgs)
        return (
            seconds * SECOND >= settings.snapshot_every
            or work * SECOND >= settings.snapshot_work * SNAPSHOT_PATIENCE
            or any(used >= limit * SHARE_OF_LIMIT for used, limit in limited if limit and limit > 0)
        )
