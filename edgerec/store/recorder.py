"""The one way into a running engine: events go to the journal first, then are applied in that order.

The disk is written from a thread, so a lookup never waits for it.
"""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from edgerec.clock import Turn
from edgerec.engine import Engine
from edgerec.events import AnyEvent, Served
from edgerec.store.journal import Journal
from edgerec.store.recovery import apply_logged
from edgerec.store.segments import encode_line

log = logging.getLogger(__name__)

MAX_QUEUED_EVENTS = 100_000
MAX_QUEUED_ANSWERS = 20_000
# Answers wait this long for company, so that a lookup does not cost a write.
ANSWER_DELAY_SECONDS = 0.05
CATCH_UP_SECONDS = 0.25


class Unavailable(Exception):
    """The events were not stored and not applied. They may be sent again."""


class Recorder:
    def __init__(self, engine: Engine, journal: Journal) -> None:
        # The number of the last event applied.
        self.position = journal.position
        self.dropped_answers = 0
        self.failure: str | None = None
        self._engine = engine
        self._journal = journal
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="journal")
        self._queue: list[AnyEvent] = []
        self._waiters: list[asyncio.Future[str | None]] = []
        self._in_flight = 0
        self._wake = asyncio.Event()
        self._is_closing = False
        self._task = asyncio.create_task(self._run())

    @property
    def backlog(self) -> int:
        return len(self._queue) + self._in_flight

    async def record(self, events: Sequence[AnyEvent]) -> None:
        """Returns once the events are in the journal and in the engine."""
        if self.backlog >= MAX_QUEUED_EVENTS:
            raise Unavailable("the journal is not keeping up")
        self._queue += events
        if failure := await self._next_commit():
            raise Unavailable(failure)

    def note(self, served: Served) -> None:
        """Best effort: an answer that cannot be written is still counted."""
        if self.backlog >= MAX_QUEUED_ANSWERS:
            self._drop(served)
            return
        if not self._queue:
            asyncio.get_running_loop().call_later(ANSWER_DELAY_SECONDS, self._wake.set)
        self._queue.append(served)

    async def catch_up(self) -> None:
        """Lets the answers given so far reach the engine's counts, unless the disk holds them up."""
        if self.backlog:
            await asyncio.wait([self._next_commit()], timeout=CATCH_UP_SECONDS)

    async def close(self) -> None:
        self._is_closing = True
        self._wake.set()
        await self._task
        self._thread.shutdown()

    def _next_commit(self) -> asyncio.Future[str | None]:
        self._waiters.append(asyncio.get_running_loop().create_future())
        self._wake.set()
        return self._waiters[-1]

    def _drop(self, served: Served) -> None:
        self.dropped_answers += 1
        apply_logged(self._engine, served)

    async def _run(self) -> None:
        while self._queue or not self._is_closing:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._journal.seconds_to_sync()):
                    await self._wake.wait()
            if not self._is_closing:
                self._wake.clear()
            events, waiters, self._queue, self._waiters = self._queue, self._waiters, [], []
            self._in_flight = len(events)
            await self._commit(events)
            self._in_flight = 0
            for waiter in waiters:
                if not waiter.done():
                    waiter.set_result(self.failure)
        try:
            self._journal.close()
        except OSError as error:
            self._report(error)

    async def _commit(self, events: list[AnyEvent]) -> None:
        turn, lines = Turn(), []
        for seq, event in enumerate(events, start=self.position + 1):
            lines.append(encode_line(seq, event))
            if turn.is_over():
                await turn.next()
        loop = asyncio.get_running_loop()
        try:
            if lines:
                await loop.run_in_executor(self._thread, self._journal.append, lines)
                self._report(None)
            elif self._journal.seconds_to_sync() == 0:
                await loop.run_in_executor(self._thread, self._journal.sync)
        except OSError as error:
            self._report(error)
            for event in events:
                if isinstance(event, Served):
                    self._drop(event)
            return
        for event in events:
            apply_logged(self._engine, event)
            self.position += 1
            if turn.is_over():
                await turn.next()
        self._engine.settle()

    def _report(self, error: OSError | None) -> None:
        failure = f"cannot write the journal: {error.strerror}" if error else None
        if failure != self.failure:
            log.log(logging.ERROR if failure else logging.INFO, failure or "the journal can be written again")
        self.failure = failure
