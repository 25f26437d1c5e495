"""The machine's clock. Only the layers above the engine may read it."""

import asyncio
from time import perf_counter, time_ns

from edgerec.domain.steps import Steps, T

# How long a big job may hold the event loop before lookups get a turn.
TURN_SECONDS = 0.0002
# When lookups fill the loop, a turn grows with the wait before it, or they would starve the events.
TURN_PER_WAIT, LONGEST_TURN_SECONDS = 0.25, 0.005
OVERRUN_SECONDS, ROUNDS_OF_A_REQUEST = 0.001, 8


def wall_time() -> int:
    return time_ns() // 1_000_000


class Turn:
    """Cuts a long loop into short turns: `if turn.is_over(): await turn.next()`."""

    def __init__(self, jobs: int = 1) -> None:
        """A loop that does several senders' jobs gets the turns of them all."""
        self._worked, self._began = 0.0, perf_counter()
        self._least = min(jobs * TURN_SECONDS, LONGEST_TURN_SECONDS)
        self._ends = self._began + self._least

    @property
    def seconds_worked(self) -> float:
        """In all turns so far, without the waits between them."""
        return self._worked + perf_counter() - self._began

    def is_over(self) -> bool:
        return perf_counter() > self._ends

    async def finish(self, steps: Steps[T]) -> T:
        try:
            while True:
                next(steps)
                if self.is_over():
                    await self.next()
        except StopIteration as end:
            result: T = end.value
            return result

    async def next(self) -> None:
        self._worked, paused = self.seconds_worked, perf_counter()
        # A request needs a second round of the loop after its bytes are read, and must not wait a turn for it.
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        # After a step that could not be cut short, a request has all the rounds that it needs before the next one.
        if paused - self._ends > OVERRUN_SECONDS:
            for _ in range(ROUNDS_OF_A_REQUEST):
                if perf_counter() - paused < LONGEST_TURN_SECONDS:
                    await asyncio.sleep(0)
        self._began = perf_counter()
        self._ends = self._began + min(max((self._began - paused) * TURN_PER_WAIT, self._least), LONGEST_TURN_SECONDS)
