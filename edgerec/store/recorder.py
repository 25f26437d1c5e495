"""The one way into a running engine: events go to the journal first, then are applied in that order.

The disk is written from a thread, so a lookup never waits for it. Whatever is refused is neither in
the journal nor in the engine.
"""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

from msgspec.structs import replace

from edgerec.domain.clock import Turn
from edgerec.domain.events import AnyEvent, Served
from edgerec.engine import Engine
from edgerec.store.journal import Journal
from edgerec.store.log import Unavailable
from edgerec.store.recovery import apply_logged
from edgerec.store.segments import encode_lines

log = logging.getLogger(__name__)

MAX_QUEUED_BYTES = 64 * 2**20
MAX_QUEUED_ANSWERS = 20_000
# Of a request's `exclude`. With all of it, a read key could fill the journal.
MOST_EXCLUDED = 50
# Answers wait this long for company, so that a lookup does not cost a write.
ANSWER_DELAY_SECONDS = 0.05
LINES_AT_ONCE = MOST_GATHERED = 64
CATCH_UP_SECONDS = 0.25
STALL_SECONDS = 5.0
STALLED = "the disk is not answering"


def _refusal(cause: str) -> Unavailable:
    return Unavailable(f"{cause}; nothing was stored")


@dataclass
class Commit:
    events: list[AnyEvent] = field(default_factory=list)
    size: int = 0
    answers: int = 0
    writers: int = 0
    needs_sync: bool = False
    ends_segment: bool = False
    since: float = 0.0
    done: asyncio.Event = field(default_factory=asyncio.Event)
    failure: str | None = None


class Recorder:
    def __init__(self, engine: Engine, journal: Journal) -> None:
        # The number of the last event applied.
        self.position = self._sealed = journal.position
        self.dropped_answers = 0
        # Spent on applying events, which recovery would have to spend again.
        self.work_seconds = 0.0
        self.is_short_of_space = False
        self.failure: str | None = None
        self._engine = engine
        self._journal = journal
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="journal")
        self._waiting, self._writing = Commit(), Commit()
        self._wake = asyncio.Event()
        self._is_closing = False
        self._task = asyncio.create_task(self._run())

    @property
    def backlog(self) -> int:
        return len(self._waiting.events) + len(self._writing.events)

    @property
    def lag_seconds(self) -> float:
        """How long the oldest event that is not yet applied has waited."""
        return max((monotonic() - batch.since for batch in (self._writing, self._waiting) if batch.events), default=0)

    async def record(self, events: Sequence[AnyEvent], size: int, sync: bool = False) -> None:
        if self.failure == STALLED:
            raise _refusal(STALLED)
        if self._waiting.size >= MAX_QUEUED_BYTES:
            raise _refusal("the journal is not keeping up")
        batch = self._waiting
        batch.since = batch.since or monotonic()
        batch.events += events
        batch.size += size
        batch.writers += 1
        batch.needs_sync |= sync
        self._wake.set()
        await batch.done.wait()
        if batch.failure:
            raise _refusal(batch.failure)

    def note(self, served: Served) -> None:
        """Best effort: an answer that cannot be written is still counted."""
        batch = self._waiting
        if batch.answers >= MAX_QUEUED_ANSWERS or self.is_short_of_space or self.failure == STALLED:
            self._drop(served)
            return
        if not batch.events:
            batch.since = monotonic()
            asyncio.get_running_loop().call_later(ANSWER_DELAY_SECONDS, self._wake.set)
        if len(served.request.exclude) > MOST_EXCLUDED:
            served = replace(served, request=replace(served.request, exclude=served.request.exclude[:MOST_EXCLUDED]))
        batch.events.append(served)
        batch.answers += 1

    async def catch_up(self) -> None:
        if self._waiting.answers or self._writing.answers:
            self._wake.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._waiting.done.wait(), CATCH_UP_SECONDS)

    async def seal(self) -> int:
        """Ends the segment being written, and returns the number of the last event before the next."""
        if self._is_closing:
            # The last commit may be over, and closing ends the segment anyway.
            await asyncio.wait([self._task])
            return self.position
        batch = self._waiting
        batch.ends_segment = True
        self._wake.set()
        await batch.done.wait()
        if batch.failure:
            raise Unavailable(batch.failure)
        return self._sealed

    async def close(self) -> None:
        self._is_closing = True
        self._wake.set()
        await self._task
        self._thread.shutdown()

    async def _run(self) -> None:
        while self._waiting.events or self._waiting.ends_segment or not self._is_closing:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._journal.seconds_to_sync()):
                    await self._wake.wait()
            await self._gather()
            if not self._is_closing:
                self._wake.clear()
            self._writing, self._waiting = self._waiting, Commit()
            if self._writing.events:
                await self._commit(self._writing)
            elif self._journal.seconds_to_sync() == 0:
                await self._on_disk(self._journal.sync)
            if self._writing.ends_segment:
                await self._on_disk(self._journal.close)
                self._sealed = self.position
            self._writing.done.set()
            self._writing = Commit()
        await self._on_disk(self._journal.close)

    async def _gather(self) -> None:
        """Waits while each round of the loop brings another small write: a sixth more pages a second."""
        writers = 0
        while writers < self._waiting.writers and len(self._waiting.events) < MOST_GATHERED:
            writers = self._waiting.writers
            # A request takes two rounds from its bytes to its handler.
            await asyncio.sleep(0)
            await asyncio.sleep(0)

    async def _commit(self, batch: Commit) -> None:
        turn, lines = Turn(batch.writers or 1), list[bytes]()
        for start in range(0, len(batch.events), LINES_AT_ONCE):
            lines += encode_lines(self.position + 1 + start, batch.events[start : start + LINES_AT_ONCE])
            if turn.is_over():
                await turn.next()
        await self._on_disk(lambda: self._journal.append(lines, batch.needs_sync))
        if batch.failure:
            if self._journal.position > self.position:
                await self._on_disk(self._journal.take_back)
            return
        self._report(None)
        turn = Turn(batch.writers or 1)
        for event in batch.events:
            apply_logged(self._engine, event)
            self.position += 1
            if turn.is_over():
                await turn.next()
        self.work_seconds += turn.seconds_worked

    async def _on_disk(self, job: Callable[[], None]) -> None:
        """If the job fails or stalls, the batch being written is refused."""
        loop = asyncio.get_running_loop()
        alarm = loop.call_later(STALL_SECONDS, self._on_stall)
        try:
            await loop.run_in_executor(self._thread, job)
        except OSError as error:
            self._refuse(self._writing, f"cannot write the journal: {error.strerror}")
        finally:
            alarm.cancel()
        if self.failure == STALLED:
            self._report(None)

    def _on_stall(self) -> None:
        self._refuse(self._writing, STALLED)
        self._refuse(self._waiting, STALLED)
        self._waiting = Commit()

    def _refuse(self, batch: Commit, failure: str) -> None:
        self._report(failure)
        for event in batch.events:
            if isinstance(event, Served):
                self._drop(event)
        batch.events, batch.answers, batch.failure = [], 0, failure
        batch.done.set()

    def _drop(self, served: Served) -> None:
        self.dropped_answers += 1
        apply_logged(self._engine, served)

    def _report(self, failure: str | None) -> None:
        if failure != self.failure:
            log.log(logging.ERROR if failure else logging.INFO, failure or "the journal can be written again")
        self.failure = failure
