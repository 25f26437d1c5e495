"""Folds the stream into the engine, in order and with no gaps."""

import asyncio
import logging
from contextlib import suppress
from time import monotonic

import msgspec

from edgerec.domain.clock import Turn
from edgerec.domain.events import AnyEvent, Erasure
from edgerec.engine import Engine
from edgerec.store.recovery import apply_logged
from edgerec.store.shared.answers import OwnAnswers
from edgerec.store.shared.broker import FAILURES, Broker, describe
from edgerec.store.shared.snapshot_store import SnapshotStore

log = logging.getLogger(__name__)

# Writers announce each message, so this matters only when an announcement is lost.
POLL_SECONDS = 0.3
READ_AHEAD = 16
_decode = msgspec.msgpack.Decoder(list[AnyEvent]).decode


class Follower:
    def __init__(self, broker: Broker, snapshots: SnapshotStore, engine: Engine, answers: OwnAnswers) -> None:
        # Numbers of messages: the last one applied, the last known to exist, and the last with an erasure.
        self.position = self.last = self.last_erasure = 0
        self.has_caught_up = False
        # It knows that it lacks events, so its answers cannot be trusted.
        self.is_lost = False
        self.failure: str | None = None
        self.work_seconds = 0.0
        # Held while a message is half applied.
        self.applying = asyncio.Lock()
        self._broker, self._snapshots, self._engine, self._answers = broker, snapshots, engine, answers
        self._publishers = set(engine.config.log.publishers)
        self._level_at = monotonic()
        self._wake, self._moved = asyncio.Event(), asyncio.Condition()

    @property
    def lag_seconds(self) -> float:
        return monotonic() - self._level_at if self.position < self.last else 0

    def hear_of(self, number: int) -> None:
        if number > self.last:
            if self.position >= self.last:
                self._level_at = monotonic()
            self.last = number
            self._wake.set()

    async def reach(self, number: int) -> None:
        async with self._moved:
            await self._moved.wait_for(lambda: self.position >= number)

    async def run(self) -> None:
        while True:
            self._wake.clear()
            try:
                if self.position >= self.last:
                    self.hear_of((await self._broker.extent())[1])
                goal = self.last
                while self.position < goal and await self._read_on():
                    pass
                if self.position >= goal:
                    self.has_caught_up, self.is_lost = True, False
                    self._report(None)
            except FAILURES as error:
                cause = describe(error) if self._broker.is_connected else "the NATS server is away"
                self._report(f"cannot read the shared log: {cause}")
            if self.failure:
                await asyncio.sleep(POLL_SECONDS)
            elif self.position >= self.last:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), POLL_SECONDS)

    async def _read_on(self) -> bool:
        numbers = range(self.position + 1, min(self.position + READ_AHEAD, self.last) + 1)
        for message in await asyncio.gather(*map(self._broker.read, numbers), return_exceptions=True):
            if isinstance(message, BaseException):
                raise message
            if message is None:
                return await self._bridge_gap()
            async with self.applying:
                if not await self._apply(message):
                    return False
            await self._announce_move()
        return True

    async def _apply(self, message: bytes) -> bool:
        try:
            events = _decode(message)
        except msgspec.DecodeError as error:
            self._lose(f"message {self.position + 1} of the shared log cannot be read by this release: {error}")
            return False
        turn = Turn()
        for index, event in enumerate(events):
            if isinstance(event, Erasure):
                self.last_erasure = self.position + 1
            if not self._publishers or event.publisher in self._publishers:
                apply_logged(self._engine, event)
                self._answers.on_event(event, f"{self.position + 1}-{index}")
            if turn.is_over():
                await turn.next()
        self.position += 1
        self.work_seconds += turn.seconds_worked
        return True

    async def _bridge_gap(self) -> bool:
        """The next message is gone, by expiry or for an erasure. Only a later snapshot can stand in for it."""
        first, last = await self._broker.extent()
        if self.position >= last:
            raise TimeoutError
        async with self.applying:
            position = await self._snapshots.load(at_least=max(first - 1, self.position + 1))
        if position is None:
            self._lose(
                f"the shared log no longer reaches back to message {self.position + 1}, and no snapshot covers the "
                "gap; nothing is skipped, so restore the stream or a snapshot"
            )
            return False
        log.warning("went on from the snapshot at message %d, as the log no longer reaches back", position)
        self._answers.on_gap()
        self.position = position
        await self._announce_move()
        return True

    async def _announce_move(self) -> None:
        async with self._moved:
            self._moved.notify_all()

    def _lose(self, failure: str) -> None:
        self.is_lost = True
        self._report(failure)

    def _report(self, failure: str | None) -> None:
        if failure != self.failure:
            log.log(logging.ERROR if failure else logging.INFO, failure or "the shared log can be read again")
        self.failure = failure
