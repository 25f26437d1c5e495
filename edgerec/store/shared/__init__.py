"""The log of a replica: a NATS JetStream stream, which orders and keeps the events for all of them.

edgerec replicates nothing itself. Each replica folds the stream and answers from its own memory, so a
lookup never waits for the broker.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

import msgspec

from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import AnyEvent, Served
from edgerec.domain.times import SECOND
from edgerec.engine import Engine
from edgerec.store.folder import DataFolder, replacing
from edgerec.store.log import Unavailable
from edgerec.store.recorder import CATCH_UP_SECONDS
from edgerec.store.recovery import recover
from edgerec.store.shared.answers import OwnAnswers
from edgerec.store.shared.broker import FAILURES, Broker, describe
from edgerec.store.shared.follower import Follower
from edgerec.store.shared.peers import News, Peers
from edgerec.store.shared.snapshot_store import SnapshotStore
from edgerec.store.shared.writer import IN_DOUBT, RETRY_SECONDS, Writer

log = logging.getLogger(__name__)

SHARE_SECONDS = 1.0
CHECK_SECONDS = 0.2
ERASURE_SECONDS = 60
# A snapshot here is sent over the network and stored three times, so it is taken less often than a local one.
SNAPSHOT_PATIENCE = 10


class SharedLog:
    def __init__(self, folder: DataFolder, engine: Engine) -> None:
        self.snapshots = 0
        self._folder, self._engine = folder, engine
        self._broker = Broker(engine.config)
        self._snapshots, self._answers = SnapshotStore(self._broker, folder, engine), OwnAnswers(engine.config)
        self._follower = Follower(self._broker, self._snapshots, engine, self._answers)
        self._writer, self._peers = Writer(self._broker, self._on_stored), Peers(engine.config)
        self._sharing = asyncio.Lock()
        self._scrubbed = 0
        self._checkpoint_failure: str | None = None
        self._tasks: list[asyncio.Task[None]] = []

    async def open(self) -> str:
        """Loads a snapshot and starts to catch up. Returns a secret that all replicas share."""
        await self._broker.open()
        try:
            await self._start_from_a_snapshot()
            await self._broker.listen(self._on_news)
        except BaseException as error:
            await self._broker.close()
            if isinstance(error, FAILURES):
                raise UserError(f"cannot start from the shared log: {describe(error)}") from None
            raise
        jobs = (self._follower.run(), self._writer.run(), self._keep_sharing(), self._keep_checkpointing())
        self._tasks = list(map(asyncio.create_task, jobs))
        return self._broker.identity

    @property
    def position(self) -> int:
        return self._follower.position

    @property
    def is_ready(self) -> bool:
        return self._follower.has_caught_up and not self._follower.is_lost

    @property
    def backlog(self) -> int:
        return self._writer.backlog

    @property
    def lag_seconds(self) -> float:
        return self._follower.lag_seconds

    @property
    def dropped_answers(self) -> int:
        return self._answers.dropped

    @property
    def longest_pause(self) -> float:
        return self._snapshots.forker.longest_pause

    def problems(self) -> list[str]:
        failure = self._follower.failure or self._writer.recent_failure
        return list(filter(None, (failure, self._checkpoint_failure, self._peers.problem())))

    async def record(self, events: Sequence[AnyEvent], size: int, sync: bool = False) -> None:
        """When JetStream syncs is its own setting."""
        number = await self._writer.write(events)
        try:
            await asyncio.wait_for(self._follower.reach(number), RETRY_SECONDS)
        except TimeoutError:
            raise Unavailable(f"this replica is behind the shared log; {IN_DOUBT}") from None

    def note(self, served: Served) -> None:
        self._answers.note(served)

    async def catch_up(self) -> None:
        if not self._follower.failure:
            await asyncio.wait([asyncio.create_task(self._share())], timeout=CATCH_UP_SECONDS)

    async def scrubbed(self) -> str | None:
        erasure, deadline = self._follower.last_erasure, monotonic() + ERASURE_SECONDS
        while self._scrubbed < erasure:
            if monotonic() > deadline:
                return self._checkpoint_failure or "it is taking long"
            await asyncio.sleep(CHECK_SECONDS)
        return None

    async def close(self) -> None:
        await self.catch_up()
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        await self._broker.close()

    async def _start_from_a_snapshot(self) -> None:
        marker, (first, last) = self._folder.path / "moved-to-log", await self._broker.extent()
        has_own_data = any(self._folder.journal.iterdir()) or any(self._folder.snapshots.iterdir())
        if has_own_data and not marker.exists():
            if last or await self._snapshots.stored():
                raise UserError(
                    f"{self._folder.path} holds a lone server's data, and the shared log is in use already: "
                    "start this replica with an empty --data-dir"
                )
            recover(self._folder, self._engine)
            await self._snapshot()
            with replacing(marker) as file:
                file.write(b"This folder's journal and snapshots were copied to the shared log, and may be removed.\n")
            log.info("moved the state in %s to the shared log", self._folder.path)
        elif (position := await self._snapshots.load(at_least=0)) is not None:
            self._follower.position = position
            if position > (await self._broker.extent())[1]:
                raise UserError(
                    f"the newest snapshot is at message {position}, past the stream's end: restore the stream"
                )
        elif await self._snapshots.has_snapshot_of_ours():
            raise UserError("the stored snapshots of this replica's publishers are damaged, or cover only some of them")
        elif await self._snapshots.stored():
            # Every group stores a snapshot as soon as it is ready, so these publishers are new.
            self._follower.position = max(first - 1, 0)
        # An erasure that a crash cut short is finished now.
        self._follower.last_erasure = self._snapshots.last_erasure

    async def _on_stored(self, number: int) -> None:
        self._follower.hear_of(number)
        with suppress(*FAILURES):
            await self._broker.announce(msgspec.json.encode(News(number)))

    def _on_news(self, message: bytes) -> None:
        with suppress(msgspec.DecodeError):
            news = msgspec.json.decode(message, type=News)
            self._follower.hear_of(news.last)
            was_alike = not self._peers.problem()
            self._peers.hear(news)
            if was_alike and (problem := self._peers.problem()):
                log.warning(problem)

    async def _keep_sharing(self) -> None:
        while True:
            if self._broker.is_connected:
                with suppress(*FAILURES):
                    await self._broker.announce(self._peers.greeting(self.position))
                await self._share()
            await asyncio.sleep(SHARE_SECONDS)

    async def _share(self) -> None:
        async with self._sharing:
            self._answers.gather(wall_time())
            with suppress(Unavailable, BadInput, *FAILURES):
                if self._answers.unshared:
                    # An erasure that this replica has yet to read must not be undone by what it shares.
                    _, last = await self._broker.extent()
                    self._follower.hear_of(last)
                    await asyncio.wait_for(self._follower.reach(last), RETRY_SECONDS)
                    await self.record(self._answers.unshared, 0)
                self._answers.unshared = []

    async def _keep_checkpointing(self) -> None:
        storage, follower = self._engine.config.storage, self._follower
        done_at, work = -float("inf"), 0.0
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            erasure = follower.last_erasure
            is_overworked = (follower.work_seconds - work) * SECOND >= storage.snapshot_work * SNAPSHOT_PATIENCE
            is_due = is_overworked or (monotonic() - done_at) * SECOND >= storage.snapshot_every
            if not self.is_ready or follower.failure or not (is_due or erasure > self._scrubbed):
                continue
            try:
                # Another replica of this group may have done it already.
                wanted = max(erasure, self.position if is_due else 0)
                if await self._snapshots.own_position() < wanted:
                    await self._snapshot()
                done_at, work = monotonic(), follower.work_seconds
                self._checkpoint_failure = (
                    await self._snapshots.drop_all_before(erasure) if erasure > self._scrubbed else None
                )
                self._scrubbed = self._scrubbed if self._checkpoint_failure else erasure
            except FAILURES as error:
                self._checkpoint_failure = f"cannot store a snapshot: {describe(error)}"
            if self._checkpoint_failure:
                await asyncio.sleep(SHARE_SECONDS)

    async def _snapshot(self) -> None:
        async with self._follower.applying:
            position, child = self.position, self._snapshots.freeze(self.position)
            erasure = self._follower.last_erasure
        await self._snapshots.upload(child, position, erasure)
        self.snapshots += 1
