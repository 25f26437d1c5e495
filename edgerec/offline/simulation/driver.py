"""Runs a world against a target in a closed loop: readers click on what they are served."""

import asyncio
import heapq
from collections import Counter
from itertools import count
from time import monotonic
from typing import BinaryIO

from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import AnyEvent, Served, Shown
from edgerec.domain.times import SECOND
from edgerec.offline.replay import BATCH, BATCH_SECONDS
from edgerec.offline.simulation.world import Script, World
from edgerec.offline.targets import Target


class CaptureFile:
    """Takes lines in the journal's format, which is the one that can hold our answers too."""

    def __init__(self, file: BinaryIO) -> None:
        self.position = 0
        self._file = file

    def append(self, lines: list[bytes]) -> None:
        self._file.write(b"".join(lines))
        self.position += len(lines)


class Simulation:
    def __init__(self, world: World) -> None:
        self.world = world
        self.now = world.start
        self.counts: Counter[type[AnyEvent]] = Counter()
        self._arrival = world.next_arrival(world.start)
        # Each script's next event, the soonest first.
        self._agenda: list[tuple[int, int, AnyEvent, Script]] = []
        self._order = count()
        self._batch: list[AnyEvent] = []
        self._resume(world.newsroom(), None)

    async def run(self, target: Target, until: float, speed: float | None = None) -> None:
        """May be called again to go on. Simulated time never passes the machine's."""
        origin = monotonic() - self.now / SECOND / speed if speed else 0
        while (time := min(self._arrival, self._agenda[0][0])) < until:
            wait = max((time - wall_time()) / SECOND, origin + time / SECOND / speed - monotonic() if speed else 0)
            if wait > BATCH_SECONDS or len(self._batch) >= BATCH:
                await self._flush(target)
                await asyncio.sleep(max(wait, 0))
            self.now = time
            if time < self._agenda[0][0]:
                self._resume(self.world.visit(time), None)
                self._arrival = self.world.next_arrival(time)
                continue
            _, _, event, script = heapq.heappop(self._agenda)
            self._resume(script, await self._play(target, event))
        await self._flush(target)

    async def _play(self, target: Target, event: AnyEvent) -> Served | None:
        if isinstance(event, Shown) and not event.articles:
            return None
        self.counts[type(event)] += 1
        if not isinstance(event, Served):
            self._batch.append(event)
            return None
        await self._flush(target)
        try:
            return await target.ask(event)
        except BadInput as error:
            raise UserError(f"a simulated request was refused: {error}") from None

    def _resume(self, script: Script, answer: Served | None) -> None:
        try:
            event = script.send(answer)
        except StopIteration:
            return
        heapq.heappush(self._agenda, (event.time, next(self._order), event, script))

    async def _flush(self, target: Target) -> None:
        batch, self._batch = self._batch, []
        if batch:
            await target.send(batch, _stop)


def _stop(event: AnyEvent, error: BadInput) -> None:
    raise UserError(f"a simulated event was refused: {error}")
