"""Tells the engine the machine's time, by `tick` events, whenever traffic has not. Only on the wall clock."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from edgerec.domain.clock import wall_time
from edgerec.domain.events import AnyEvent, Tick
from edgerec.domain.times import MINUTE, SECOND
from edgerec.engine import Engine
from edgerec.engine.leaps import LEAP
from edgerec.engine.publisher import Publisher
from edgerec.store.log import Log, Unavailable

CHECK_SECONDS = 0.25
LONGEST_SILENCE = 10 * MINUTE


class Timekeeper:
    def __init__(self, engine: Engine, log: Log, last_used: int) -> None:
        """`last_used` is what the machine's clock said when the data folder was last closed."""
        self._engine, self._log = engine, log
        self._is_on = engine.config.server.clock == "wall"
        # What the clock said when every publisher last had its time.
        self._checked_at, self._has_run = last_used, False

    async def run(self) -> None:
        while self._is_on:
            is_expiring = any(each.is_expiring for each in self._engine.publishers.values())
            await asyncio.sleep(CHECK_SECONDS / 25 if is_expiring else CHECK_SECONDS)
            await self.tick()

    async def tick(self) -> None:
        if self._is_on and self._log.is_ready:
            wall = wall_time()
            due = [name for name, each in self._engine.publishers.items() if _is_due(each, wall)]
            with suppress(Unavailable):
                if due:
                    await self._log.record([self._tick(name, wall) for name in due], 0)
                self._checked_at, self._has_run = wall, True

    async def catch_up(self, publisher: str) -> None:
        """For a report, right after a step of the clock."""
        if tick := self.tick_ahead_of(publisher, ()):
            with suppress(Unavailable):
                await self._log.record([tick], 0)

    def tick_ahead_of(self, publisher: str, events: Sequence[AnyEvent]) -> Tick | None:
        """Where the clock is hours from the publisher's time, it speaks before any event can."""
        if not self._is_on:
            return None
        known, wall = self._engine.publishers.get(publisher), wall_time()
        if known and not known.is_provisional:
            is_far = (known.leap or not -LEAP <= wall - known.now <= LEAP) and _is_due(known, wall)
        else:
            is_far = any(event.time < wall - LEAP for event in events)
        return self._tick(publisher, wall) if is_far else None

    def _tick(self, publisher: str, wall: int) -> Tick:
        if abs(wall - self._checked_at) < LEAP // 2:
            return Tick(publisher=publisher, time=wall)
        return Tick(publisher=publisher, time=wall, clock="step" if self._has_run else "stop")


def _is_due(publisher: Publisher, wall: int) -> bool:
    if publisher.has_refuted(wall):
        return False
    longest = max(min(LONGEST_SILENCE, publisher.settings.reader_lifetime // 4), SECOND // 4)
    is_back = publisher.leap is not None and publisher.leap.is_at_old_time(wall)
    return is_back or publisher.is_expiring or not -LEAP <= wall - publisher.now <= longest
