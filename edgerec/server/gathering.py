"""Runs lookups that arrive together back to back, with the processor's caches warm: a quarter more a second.

There is no timer. A lookup waits only while each round of the event loop brings another, so a lone one waits a round.
A long queue is run in turns, which the lanes share equally.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import Any, TypeVar

from edgerec.domain.clock import LONGEST_TURN_SECONDS
from edgerec.server.lanes import Lane, current_lane

R = TypeVar("R")
# With this many, none waits for more.
MOST_GATHERED = 16
# Between turns, a request has the rounds of the loop that it takes to get here. A busy loop gets only one.
RESTING_ROUNDS, RESTING_SECONDS = 3, 0.001


class Gathering:
    def __init__(self, usual_lane: Lane) -> None:
        self._loop, self._usual_lane = asyncio.get_running_loop(), usual_lane
        self._waiting: dict[Lane, deque[tuple[Callable[..., None], tuple[Any, ...]]]] = {}
        self._count = 0
        # Each is called once, when the present turn ends.
        self.afterwards: list[Callable[[], None]] = []

    def submit(self, job: Callable[[], R]) -> "asyncio.Future[R]":
        """The future gets what the job returns, or what it raises."""
        self.add(current_lane.get() or self._usual_lane, _settle, job, outcome := self._loop.create_future())
        return outcome

    def add(self, lane: Lane, job: Callable[..., None], *arguments: object) -> None:
        """The job must not raise."""
        if not self._count:
            self._loop.call_soon(self._run_or_wait, 1)
        self._count += 1
        if lane in self._waiting:
            self._waiting[lane].append((job, arguments))
        else:
            self._waiting[lane] = deque([(job, arguments)])

    def _run_or_wait(self, count_before: int) -> None:
        if count_before < self._count < MOST_GATHERED:
            self._loop.call_soon(self._run_or_wait, self._count)
        else:
            self._run()

    def _rest(self, rounds: int, until: float) -> None:
        if rounds and perf_counter() < until:
            self._loop.call_soon(self._rest, rounds - 1, until)
        else:
            self._run()

    def _run(self) -> None:
        share = LONGEST_TURN_SECONDS / len(self._waiting)
        for lane in list(self._waiting):
            self._run_lane(lane, perf_counter() + share)
        while self.afterwards:
            self.afterwards.pop()()
        if self._count:
            self._loop.call_soon(self._rest, RESTING_ROUNDS, perf_counter() + RESTING_SECONDS)

    def _run_lane(self, lane: Lane, until: float) -> None:
        queue = self._waiting[lane]
        while queue:
            job, arguments = queue.popleft()
            job(*arguments)
            self._count -= 1
            if queue and perf_counter() > until:
                return
        del self._waiting[lane]


def _settle(job: Callable[[], R], outcome: "asyncio.Future[R]") -> None:
    if not outcome.cancelled():
        try:
            outcome.set_result(job())
        except Exception as error:
            outcome.set_exception(error)
