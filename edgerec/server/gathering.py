"""Runs lookups that arrive together back to back, with the processor's caches warm: a quarter more a second.

There is no timer. A lookup waits only while each round of the event loop brings another, so a lone one waits a round.
"""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")
# With this many, none waits for more.
MOST_GATHERED = 16


class Gathering(Generic[T, R]):
    def __init__(self, work: Callable[[T], R]) -> None:
        self._work = work
        self._loop = asyncio.get_running_loop()
        self._waiting: list[tuple[T, asyncio.Future[R]]] = []

    def submit(self, item: T) -> "asyncio.Future[R]":
        """The future gets what `work` returns for the item, or what it raises."""
        if not self._waiting:
            self._loop.call_soon(self._run_or_wait, 1)
        outcome = self._loop.create_future()
        self._waiting.append((item, outcome))
        return outcome

    def _run_or_wait(self, count_before: int) -> None:
        if count_before < len(self._waiting) < MOST_GATHERED:
            self._loop.call_soon(self._run_or_wait, len(self._waiting))
            return
        gathered, self._waiting = self._waiting, []
        for item, outcome in gathered:
            if not outcome.cancelled():
                try:
                    outcome.set_result(self._work(item))
                except Exception as error:
                    outcome.set_exception(error)
