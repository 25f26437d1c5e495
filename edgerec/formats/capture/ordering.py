"""Puts batches of events in time order, in bounded memory."""

import heapq
from bisect import bisect_right
from operator import attrgetter, itemgetter
from typing import NamedTuple

from edgerec.domain.events import AnyEvent
from edgerec.formats.capture.reading import EventBatch

MAX_EVENTS = 100_000
MAX_CHARACTERS = 2**26

time_of = attrgetter("time")

_SAMPLE_STEP = 50


class _Run(NamedTuple):
    """What is left of one batch, sorted."""

    start: int
    # Which source, then which of its batches: the order of equal times.
    rank: tuple[int, int]
    events: list[AnyEvent]
    event_size: int


class ReorderBuffer:
    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._batches = self._events = self._characters = 0
        self._latest = 0
        # Events that came after a newer one had left.
        self.late = 0

    def add(self, source: int, batch: EventBatch) -> None:
        events = sorted(batch.events, key=time_of)
        run = _Run(events[0].time, (source, self._batches), events, batch.characters // len(events))
        heapq.heappush(self._runs, run)
        self._batches += 1
        self._events += len(events)
        self._characters += len(events) * run.event_size

    def is_over_cap(self, spare_events: int) -> bool:
        return self._events > MAX_EVENTS + spare_events or self._characters > MAX_CHARACTERS

    def take_oldest(self) -> list[AnyEvent]:
        """About a tenth of what is held."""
        sample = sorted(event.time for run in self._runs for event in run.events[::_SAMPLE_STEP])
        return self.take_until(sample[len(sample) // 10])

    def take_until(self, time: float) -> list[AnyEvent]:
        due = []
        while self._runs and self._runs[0].start <= time:
            _, rank, events, event_size = heapq.heappop(self._runs)
            count = bisect_right(events, time, key=time_of)
            due.append((rank, events[:count]))
            self._events -= count
            self._characters -= count * event_size
            if count < len(events):
                heapq.heappush(self._runs, _Run(events[count].time, rank, events[count:], event_size))
        taken = [event for _, events in sorted(due, key=itemgetter(0)) for event in events]
        if taken:
            taken.sort(key=time_of)
            self.late += bisect_right(taken, self._latest - 1, key=time_of)
            self._latest = max(self._latest, taken[-1].time)
        return taken
