"""Folds the stream into the engine, in order and with no gaps."""

import asyncio
import logging
from contextlib import suppress

import msgspec

from edgerec.domain.clock import Turn
from edgerec.domain.errors import UserError
from edgerec.domain.events import AnyEvent, Erasure, PublisherRemoval
from edgerec.engine import Engine
from edgerec.store.recovery import apply_logged
from edgerec.store.shared.answers import OwnAnswers
from edgerec.store.shared.broker import Broker
from edgerec.store.shared.connection import FAILURES, describe
from edgerec.store.shared.freshness import PROBE_SECONDS, Freshness
from edgerec.store.shared.manifest import OTHERS, Writes, of_publisher
from edgerec.store.shared.peers import Peers
from edgerec.store.shared.snapshot_store import SnapshotStore

log = logging.getLogger(__name__)

READ_AHEAD = 16
LOST_SECONDS = 1.0
_decode = msgspec.msgpack.Decoder(list[AnyEvent]).decode


class Follower:
    def __init__(
        self, broker: Broker, snapshots: SnapshotStore, engine: Engine, answers: OwnAnswers, peers: Peers
    ) -> None:
        self._wake, self._moved = asyncio.Event(), asyncio.Condition()
        self.freshness = Freshness(broker, peers, self._wake.set)
        # The number of the last message with an erasure, or a publisher's removal.
        self.last_erasure = 0
        self.writes = Writes()
        # The state was loaded from snapshots that would not be usable once it has taken another event.
        self.needs_snapshot = False
        self.work_seconds = 0.0
        self.work_bytes = 0
        # Held while a message is half applied.
        self.applying = asyncio.Lock()
        self._broker, self._snapshots, self._engine, self._answers = broker, snapshots, engine, answers
        self._publishers = set(engine.config.log.publishers)
        # By publisher, the last message that its loaded state holds; and the log's end at that time.
        self._loaded, self._whole_at = {OTHERS: 0}, 0
        # If the state must be loaded again: the last message that cannot be read.
        self._reload_after: int | None = None
        self._is_lost = False
        self._failure: str | None = None

    @property
    def position(self) -> int:
        return self.freshness.position

    @property
    def is_whole(self) -> bool:
        """The engine holds the log up to `position`, and has caught up since it was loaded."""
        return self._reload_after is None and not self._is_lost and self.freshness.position >= self._whole_at

    @property
    def is_current(self) -> bool:
        return self.freshness.is_current and self.is_whole

    @property
    def failure(self) -> str | None:
        return self.freshness.failure or self._failure

    async def reach(self, number: int) -> None:
        self.freshness.hear_of(number)
        async with self._moved:
            await self._moved.wait_for(lambda: self.position >= number)

    def reload(self, after: int = 0) -> None:
        self._reload_after = after
        self._wake.set()

    async def load(self, after: int = 0) -> None:
        """Takes the state from snapshots. If none will do, `run` goes on trying."""
        self._reload_after = after
        async with self.applying:
            if not (loaded := await self._snapshots.load(after)):
                self._lose(
                    "the shared log no longer reaches back to a sound snapshot of this replica's publishers; "
                    "nothing is skipped, so restore the stream or a snapshot"
                )
                return
            inventory, sources = loaded
            self._loaded = {name: source.position for name, source in sources.items()}
            position, self._whole_at = min(self._loaded.values()), inventory.extent.last
            if inventory.newest > inventory.extent.last:
                raise UserError(
                    f"a snapshot is at message {inventory.newest}, past the stream's end: restore the stream"
                )
            known = inventory.writes
            self.writes = Writes(known.known_after if position <= inventory.newest else position, dict(known.last))
            # An erasure that a crash cut short is then finished.
            self.last_erasure = max(self.last_erasure, inventory.last_erasure)
            starts = (source.snapshot.position if source.snapshot else -1 for source in sources.values())
            self.needs_snapshot = min(starts) < inventory.extent.start
            self._answers.on_gap()
            self._reload_after, self._is_lost = None, False
            self.freshness.hear_of(inventory.extent.last)
            await self._move_to(position)

    async def run(self) -> None:
        while not self._broker.is_replaced:
            self._wake.clear()
            try:
                if self._reload_after is not None:
                    await self.load(self._reload_after)
                elif self.position < self.freshness.last:
                    await self._read_on()
                if not self._is_lost:
                    self._report(None)
            except UserError as error:
                self._lose(str(error))
            except FAILURES as error:
                cause = describe(error) if self._broker.is_connected else "the NATS server is away"
                self._report(f"cannot read the shared log: {cause}")
            if self._failure:
                await asyncio.sleep(LOST_SECONDS if self._is_lost else PROBE_SECONDS)
            elif self.position >= self.freshness.last and self._reload_after is None:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), PROBE_SECONDS)

    async def _read_on(self) -> None:
        numbers = range(self.position + 1, min(self.position + READ_AHEAD, self.freshness.last) + 1)
        for message in await asyncio.gather(*map(self._broker.read, numbers), return_exceptions=True):
            if isinstance(message, BaseException):
                raise message
            if message is None:
                return await self._on_missing(self.position + 1)
            async with self.applying:
                await self._apply(message, self.position + 1)
        return None

    async def _apply(self, message: bytes, number: int) -> None:
        try:
            events = _decode(message) if message else []
        except msgspec.DecodeError as error:
            raise UserError(f"message {number} of the shared log cannot be read by this release: {error}") from None
        turn, written, is_past_loaded = Turn(), self.writes.last, number > self._whole_at
        for index, event in enumerate(events):
            name = event.publisher
            if written.get(name, 0) < number:
                written[name] = number
            if isinstance(event, (Erasure, PublisherRemoval)):
                self.last_erasure = max(self.last_erasure, number)
            is_ours = not self._publishers or name in self._publishers
            if is_ours and (is_past_loaded or number > of_publisher(self._loaded, name)):
                erased = self._erased(name)
                apply_logged(self._engine, event)
                # What was on its way during its erasure, or its publisher's removal, is in this message.
                if (erased and self._erased(name) > erased) or self._engine.is_removed(name):
                    self.last_erasure = max(self.last_erasure, number)
                self._answers.on_event(event, f"{number}-{index}")
            if turn.is_over():
                await turn.next()
        self.work_seconds += turn.seconds_worked
        self.work_bytes += len(message)
        self._is_lost = False
        await self._move_to(number)

    def _erased(self, publisher: str) -> int:
        known = self._engine.publishers.get(publisher)
        return known.registry.erased if known else 0

    async def _on_missing(self, number: int) -> None:
        """A message that is gone, by expiry or for an erasure, can only be made up for by a later snapshot."""
        if number > (await self._broker.extent()).last:
            raise TimeoutError
        # A new leader may not have had it yet.
        if await self._broker.read(number) is None:
            log.warning("the shared log no longer holds message %d; looking for a later snapshot", number)
            self.reload(number)

    async def _move_to(self, position: int) -> None:
        self.freshness.move_to(position)
        async with self._moved:
            self._moved.notify_all()

    def _lose(self, failure: str) -> None:
        """It knows that it lacks events, so its answers cannot be trusted."""
        self._is_lost = True
        self._report(failure)

    def _report(self, failure: str | None) -> None:
        if failure != self._failure:
            log.log(logging.ERROR if failure else logging.INFO, failure or "the shared log can be read again")
        self._failure = failure
