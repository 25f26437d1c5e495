"""Hands events to the log in slices, so that no publisher has more than a few milliseconds of work waiting there.

The log applies events in order. One large batch would otherwise hold up every other publisher's events, and rules.
"""

import asyncio
from collections import deque
from collections.abc import Iterator

from edgerec.domain.events import AnyEvent, ArticleUpdate, Shown, View
from edgerec.store.log import Log, Unavailable

# Work is counted in views.
SLICE_WORK = 1000
ARTICLE_WORK, SLOT_WORK = 200, 2
BYTES_PER_WORK = 1000


class PartlyStored(Unavailable):
    def __init__(self, cause: Unavailable, stored: int) -> None:
        super().__init__(str(cause))
        self.stored = stored


class _Share:
    """One publisher's work in the log, and its slices that wait for room, in order."""

    def __init__(self) -> None:
        self.work = 0
        self.waiting: deque[tuple[int, asyncio.Future[None]]] = deque()

    def has_room(self, work: int) -> bool:
        return not self.work or self.work + work <= SLICE_WORK

    async def wait_for_room(self, work: int) -> None:
        room = asyncio.get_running_loop().create_future()
        self.waiting.append((work, room))
        try:
            await room
        except asyncio.CancelledError:
            self.release(0 if room.cancelled() else work)
            raise

    def release(self, work: int) -> None:
        self.work -= work
        while self.waiting and self.has_room(self.waiting[0][0]):
            work, room = self.waiting.popleft()
            if not room.cancelled():
                self.work += work
                room.set_result(None)


class Intake:
    def __init__(self) -> None:
        self._shares: dict[str, _Share] = {}

    async def record(self, log: Log, events: list[AnyEvent], size: int) -> None:
        """If the log fails after the first slice, it raises `PartlyStored`."""
        for start, stop, work in _slices(events, size) if len(events) != 1 else ((0, 1, _work_of(events[0])),):
            publisher = events[start].publisher
            share = self._shares.get(publisher) or self._shares.setdefault(publisher, _Share())
            if share.waiting or not share.has_room(work):
                await share.wait_for_room(work)
            else:
                share.work += work
            try:
                await log.record(events[start:stop], size * (stop - start) // len(events))
            except Unavailable as error:
                raise (PartlyStored(error, start) if start else error) from None
            finally:
                share.release(work)


def _slices(events: list[AnyEvent], size: int) -> Iterator[tuple[int, int, int]]:
    """The start, the end and the work of each."""
    start, work, least = 0, 0, size // (len(events) or 1) // BYTES_PER_WORK
    for index, event in enumerate(events):
        own = least + (1 if type(event) is View and not event.vector else _work_of(event))
        if work + own > SLICE_WORK and work:
            yield start, index, work
            start, work = index, 0
        work += own
    if work:
        yield start, len(events), work


def _work_of(event: AnyEvent) -> int:
    if type(event) is ArticleUpdate or (type(event) is View and event.vector):
        return ARTICLE_WORK
    return 1 + SLOT_WORK * len(event.articles) if type(event) is Shown else 1
