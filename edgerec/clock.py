"""The machine's clock. Only the layers above the engine may read it."""

import asyncio
from time import perf_counter, time_ns

# How long a big job may hold the event loop before lookups get a turn.
TURN_SECONDS = 0.0002


def wall_time() -> int:
    return time_ns() // 1_000_000


class Turn:
    """Cuts a long loop into short turns: `if turn.is_over(): await turn.next()`."""

    def __init__(self) -> None:
        self._worked, self._ends = 0.0, perf_counter() + TURN_SECONDS

    @property
    def seconds_worked(self) -> float:
        """In all turns so far, without the waits between them."""
        return self._worked + perf_counter() - (self._ends - TURN_SECONDS)

    def is_over(self) -> bool:
        return perf_counter() > self._ends

    async def next(self) -> None:
        self._worked = self.seconds_worked
        # A request needs a second round of the loop after its bytes are read, and must not wait a turn for it.
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        self._ends = perf_counter() + TURN_SECONDS
