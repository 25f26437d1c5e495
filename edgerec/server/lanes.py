"""Keeps senders from crowding each other out.

Each publisher's keys have a lane, and so have its pages. The API token has another.
"""

import asyncio
from collections import OrderedDict, defaultdict
from contextvars import ContextVar

from edgerec.domain.clock import Turn


class Lane:
    def __init__(self) -> None:
        # By kind of request, then by connection, oldest first: when each arrived, and what it waits on for room.
        self.begun = defaultdict[str, dict[object, float]](dict)
        self.waiting = defaultdict[str, OrderedDict[object, asyncio.Future[None]]](OrderedDict)
        self.expected = 0
        # While the server sheds, a fading count of its requests: about those of the last 40 ms.
        self.asked = 0
        self.events_only_until = 0.0
        self.body_bytes = 0
        self.turns = asyncio.Lock()


# That of the request being handled. The API token's requests leave it unset, which is quicker.
current_lane: ContextVar[Lane | None] = ContextVar("lane", default=None)


class LaneTurn(Turn):
    """A lane's long jobs take their turns one at a time, so a hundred hold the loop no longer than one."""

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lock = lane.turns

    async def begin(self) -> None:
        """Goes behind the lane's other jobs, if there are any."""
        if self._lock.locked():
            await self.next()

    async def next(self) -> None:
        async with self._lock:
            await super().next()
