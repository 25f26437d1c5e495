"""Decides when a checkpoint is due, and takes it in a forked child."""

import asyncio
import logging
import shutil
from contextlib import suppress
from functools import partial
from time import monotonic

from edgerec.domain.times import DAY, SECOND
from edgerec.engine import Engine
from edgerec.store.checkpoint import Erasures, checkpoint
from edgerec.store.folder import DataFolder
from edgerec.store.forking import Forker
from edgerec.store.log import Unavailable
from edgerec.store.recorder import Recorder
from edgerec.store.removing import removed_times
from edgerec.store.scrubbing import erasure_counts, scrubbed_counts
from edgerec.store.snapshots import list_snapshots

log = logging.getLogger(__name__)

CHECK_SECONDS = 0.2
RETRY_SECONDS = 10
# With less free space than this, or than a tenth of the disk, answers are no longer journalled.
RESERVE_BYTES = 2**30


class Checkpointer:
    def __init__(self, folder: DataFolder, engine: Engine, recorder: Recorder) -> None:
        self.snapshots = 0
        self.forker = Forker(folder)
        self.failure: str | None = None
        self._folder, self._engine, self._recorder = folder, engine, recorder
        # What the recorder had got to at the last snapshot.
        self._position = max((snapshot.position for snapshot in list_snapshots(folder.snapshots)), default=0)
        self._wanted_position = 0
        self._work = 0.0
        self._done_at = monotonic()
        self._scrubbed, self._removed = scrubbed_counts(folder, engine), removed_times(folder)
        # The numbers of the last round that began, and of the last that succeeded.
        self._begun = self._finished = 0
        # Each publisher's time at the last round.
        self._times = self._settled_times()
        self._lacks_twin = len(list_snapshots(folder.snapshots)) == 1
        self._round_over = asyncio.Condition()
        self._closing = asyncio.Event()
        self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        """Takes a last snapshot, so that the next start is quick."""
        self._closing.set()
        await self._task
        if self._recorder.position > self._position or self._has_erasures():
            await self._checkpoint()

    async def take_soon(self) -> None:
        """Waits until a snapshot holds all events so far, or has failed and is left to be tried again."""
        self._wanted_position = self._recorder.position
        async with self._round_over:
            await self._round_over.wait_for(lambda: self._position >= self._wanted_position or self.failure)

    async def scrubbed(self) -> str | None:
        """Waits until every erasure and removal so far is off the disk. Returns why not, if the checkpoint fails."""
        wanted = self._begun + 1
        async with self._round_over:
            while self._finished < wanted and self._has_erasures():
                await self._round_over.wait()
                if self.failure:
                    return self.failure
        return None

    def unscrubbed(self, publisher: str) -> int:
        """How many of its erased ids are still on the disk."""
        known = self._engine.publishers.get(publisher)
        return known.registry.erased - self._scrubbed.get(publisher, 0) if known else 0

    def _has_erasures(self) -> bool:
        """Of readers, or of whole publishers."""
        if self._engine.removals.times != self._removed and self._engine.removals.since(self._removed):
            return True
        return any(count > self._scrubbed.get(name, 0) for name, count in erasure_counts(self._engine).items())

    def _settled_times(self) -> dict[str, int]:
        return {name: each.settled_time for name, each in self._engine.publishers.items()}

    def _has_caught_up(self) -> bool:
        """After a long stop the snapshots hold readers whose time is long up."""
        times, publishers = self._settled_times(), self._engine.publishers
        has_moved = any(times.get(name, 0) - time > DAY for name, time in self._times.items() if time)
        is_on_wall_clock = self._engine.config.server.clock == "wall"
        return has_moved and is_on_wall_clock and not any(each.is_expiring for each in publishers.values())

    async def _run(self) -> None:
        while not self._closing.is_set():
            with suppress(OSError):
                disk = await asyncio.to_thread(shutil.disk_usage, self._folder.path)
                self._recorder.is_short_of_space = disk.free < min(RESERVE_BYTES, disk.total / 10)
            if self._is_due():
                await self._checkpoint()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), CHECK_SECONDS)

    def _is_due(self) -> bool:
        settings, waited = self._engine.config.storage, monotonic() - self._done_at
        if self.failure:
            return waited >= RETRY_SECONDS
        return (
            self._has_erasures()
            or self._position < self._wanted_position
            or self._lacks_twin
            or self._has_caught_up()
            or (self._recorder.work_seconds - self._work) * SECOND >= settings.snapshot_work
            or self._recorder.position - self._position >= settings.snapshot_events
            or waited * SECOND >= settings.snapshot_every
        )

    async def _checkpoint(self) -> None:
        cause = None
        try:
            await self._do_round()
        except (OSError, Unavailable) as error:
            cause = getattr(error, "strerror", None) or str(error)
            log.error("cannot take a snapshot: %s", cause)
        if self.failure and not cause:
            log.info("snapshots can be taken again")
        self.failure, self._done_at = cause and f"cannot take a snapshot: {cause}", monotonic()
        async with self._round_over:
            self._round_over.notify_all()

    async def _do_round(self) -> None:
        self._begun += 1
        erasures = await self._seal() if self._has_erasures() else None
        removed = dict(self._engine.removals.times)
        position, work = self._recorder.position, self._recorder.work_seconds
        # With nothing new since the last round, the older snapshot only keeps expired readers on the disk.
        drops_older, times = self._has_caught_up() or position == self._position, self._settled_times()
        job = partial(checkpoint, self._folder, self._engine, position, erasures, drops_older and not self._lacks_twin)
        await self.forker.finish(self.forker.start(job))
        self._times, self._lacks_twin = times, False
        self.snapshots += position > self._position
        self._position, self._work = position, work
        self._scrubbed = erasures[0] if erasures else self._scrubbed
        self._removed, self._finished = removed, self._begun

    async def _seal(self) -> Erasures:
        """Every removal that the engine then holds lies in a sealed segment, and the counts are from after it."""
        while True:
            removed, counts = dict(self._engine.removals.times), erasure_counts(self._engine)
            sealed = await self._recorder.seal()
            if removed == self._engine.removals.times:
                return counts, sealed
