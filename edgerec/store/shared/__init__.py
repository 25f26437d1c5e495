"""The log of a replica: a NATS JetStream stream, which orders and keeps the events for all of them.

edgerec replicates nothing itself. Each replica folds the stream and answers from its own memory, so a
lookup never waits for the broker.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress

import msgspec

from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import AnyEvent, Served
from edgerec.engine import Engine
from edgerec.store.folder import DataFolder
from edgerec.store.log import Unavailable
from edgerec.store.recorder import CATCH_UP_SECONDS
from edgerec.store.recovery import recover
from edgerec.store.shared.answers import OwnAnswers
from edgerec.store.shared.broker import Broker
from edgerec.store.shared.checkpointer import Checkpointer
from edgerec.store.shared.connection import FAILURES, cancel, describe
from edgerec.store.shared.follower import Follower
from edgerec.store.shared.old_folder import OldFolder
from edgerec.store.shared.peers import GREETING_SECONDS, News, Peers
from edgerec.store.shared.snapshot_store import SnapshotStore
from edgerec.store.shared.streams import out_of_reach
from edgerec.store.shared.writer import IN_DOUBT, RETRY_SECONDS, Writer

log = logging.getLogger(__name__)

SHARE_SECONDS = 1.0
# How long a stop waits to share its last counts and read to the log's end.
STOP_SECONDS = 3.0


class SharedLog:
    def __init__(self, folder: DataFolder, engine: Engine) -> None:
        config = engine.config
        self._folder, self._engine = folder, engine
        self._broker, self._peers, self._answers = Broker(config, self._on_news), Peers(config), OwnAnswers(engine)
        self._store, self._writer = SnapshotStore(self._broker, folder, engine), Writer(self._broker, self._on_stored)
        self._follower = Follower(self._broker, self._store, engine, self._answers, self._peers)
        self._old_folder = OldFolder(folder, config.storage.journal_age)
        self._checkpointer = Checkpointer(
            self._broker, self._store, self._follower, self._peers, self._old_folder, config.storage, self._greet
        )
        self._sharing = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()

    async def open(self) -> str | None:
        """Loads snapshots and starts to catch up. Returns a secret that all replicas share, if the stream has one."""
        await self._broker.open()
        try:
            await (self._move_own_data() if self._old_folder.has_unmoved_data else self._load())
        except BaseException as error:
            await self._broker.close()
            if isinstance(error, FAILURES):
                raise UserError(f"cannot start from the shared log: {describe(error)}") from None
            raise
        follower = self._follower
        for job in (follower.run, follower.freshness.run, self._writer.run, self._keep_greeting, self._keep_sharing):
            self._in_background(job())
        self._checkpointing = asyncio.create_task(self._checkpointer.run())
        return self._broker.secret

    @property
    def position(self) -> int:
        return self._follower.position

    @property
    def is_ready(self) -> bool:
        return self._follower.is_current and not self._follower.needs_snapshot

    @property
    def backlog(self) -> int:
        return self._writer.backlog

    @property
    def lag_seconds(self) -> float:
        return self._follower.freshness.lag_seconds

    @property
    def dropped_answers(self) -> int:
        return self._answers.dropped

    @property
    def snapshots(self) -> int:
        return self._checkpointer.snapshots

    @property
    def longest_pause(self) -> float:
        return self._store.forker.longest_pause

    def problems(self) -> list[str]:
        failure = self._follower.failure or self._writer.recent_failure
        behind = None if failure or self._follower.is_current else "catching up with the shared log"
        return list(filter(None, (failure, behind, self._checkpointer.failure, self._peers.problem())))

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
        await self._share_within(CATCH_UP_SECONDS)

    async def reconfigure(self, switch: Callable[[], bool]) -> None:
        while not self._follower.is_whole:
            await asyncio.sleep(SHARE_SECONDS)
        async with self._follower.applying:
            switch()
            self._store.take_settings(self.position)
        self._peers.take_settings(self._engine.config)
        self._checkpointer.audit_soon()

    @asynccontextmanager
    async def whole_state(self) -> AsyncIterator[None]:
        await self.catch_up()
        try:
            await self._read_to_the_end(RETRY_SECONDS)
        except FAILURES as error:
            raise Unavailable(f"cannot read the shared log to its end: {describe(error)}") from None
        async with self._follower.applying:
            if not self._follower.is_whole:
                raise Unavailable("this replica has not caught up with the shared log")
            yield

    async def scrubbed(self) -> str | None:
        return await self._checkpointer.scrubbed()

    def is_behind_with_erasures(self, publisher: str) -> bool:
        """A purge needs to know no reader."""
        return False

    def out_of_reach(self) -> str | None:
        return out_of_reach(self._broker.stream, self._store.bucket.stream)

    async def close(self) -> None:
        await cancel([self._checkpointing])
        await self._share_within(STOP_SECONDS)
        if not self._follower.failure:
            with suppress(*FAILURES):
                await self._read_to_the_end(STOP_SECONDS)
        await self._checkpointer.close()
        await cancel(self._tasks)
        await self._broker.announce(self._peers.greeting(0, None, is_leaving=True))
        await self._broker.close()

    async def _load(self) -> None:
        """A broker that does not answer for a moment, as during an election, is left to the follower's retries."""
        with suppress(*FAILURES):
            await self._follower.load()

    async def _move_own_data(self) -> None:
        inventory = await self._store.inventory()
        if inventory.extent.last or inventory.snapshots:
            raise UserError(
                f"{self._folder.path} holds a lone server's data, and the shared log is in use already: "
                "start this replica with an empty --data-dir"
            )
        recover(self._folder, self._engine)
        await self._checkpointer.save(0, 0)
        self._old_folder.mark_moved()

    async def _read_to_the_end(self, seconds: float) -> None:
        last = (await self._broker.extent()).last
        await asyncio.wait_for(self._follower.reach(last), seconds)

    async def _on_stored(self, number: int, sent_at: float) -> None:
        self._follower.freshness.confirm(sent_at, number)
        await self._broker.announce(msgspec.json.encode(News(number)))

    def _on_news(self, message: bytes) -> None:
        with suppress(msgspec.DecodeError):
            news = msgspec.json.decode(message, type=News)
            self._follower.freshness.hear_of(news.last)
            if self._peers.is_new(news):
                self._in_background(self._greet())
            was_alike = not self._peers.problem()
            self._peers.hear(news)
            if news.replica:
                self._follower.freshness.ask_peers()
            if was_alike and (problem := self._peers.problem()):
                log.warning(problem)

    async def _greet(self) -> None:
        saved = self._checkpointer.saved if self._follower.is_current else None
        # What it knows of a stream that is gone would mislead the replicas of the new one.
        if not self._broker.is_replaced:
            await self._broker.announce(self._peers.greeting(self.position, saved))

    async def _keep_greeting(self) -> None:
        while True:
            await self._greet()
            await asyncio.sleep(GREETING_SECONDS)

    async def _keep_sharing(self) -> None:
        while True:
            if self._broker.is_connected:
                await self._share()
            await asyncio.sleep(SHARE_SECONDS)

    async def _share_within(self, seconds: float) -> None:
        """It goes on afterwards, if it takes longer."""
        if not self._follower.failure:
            await asyncio.wait([self._in_background(self._share())], timeout=seconds)

    def _in_background(self, job: Coroutine[None, None, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(job))
        task.add_done_callback(self._tasks.discard)
        return task

    async def _share(self) -> None:
        async with self._sharing:
            self._answers.gather(wall_time())
            with suppress(Unavailable, BadInput, *FAILURES):
                if self._answers.unshared:
                    # An erasure that this replica has yet to read must not be undone by what it shares.
                    await self._read_to_the_end(RETRY_SECONDS)
                    await self.record(self._answers.unshared, 0)
                self._answers.on_shared()
