"""The server's time. On the wall clock it tells the engine that time, by `tick` events, whenever traffic has not.

A step ahead counts at once, and the engine deletes nothing by it for a day. A step back is not believed, unless it
undoes one ahead: time runs on from where it was, until the clock is put right or has kept to its time for a day.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from edgerec.domain.clock import wall_time
from edgerec.domain.events import AnyEvent, Tick
from edgerec.domain.times import MINUTE, SECOND
from edgerec.engine import Engine
from edgerec.engine.leaps import BELIEVED_AFTER, LEAP
from edgerec.engine.publisher import Publisher
from edgerec.store.log import Log, Unavailable

CHECK_SECONDS = 0.25
LONGEST_SILENCE = 10 * MINUTE
BEHIND = "the machine's clock is hours behind the data, so time runs on from there: set the clock"
REFUTED = "this machine's clock is hours from the other replicas': set it"


class Timekeeper:
    def __init__(self, engine: Engine, log: Log, last_used: int) -> None:
        """`last_used` is what the machine's clock said when the data folder was last closed."""
        self._engine, self._log = engine, log
        self._is_on, self._is_replica = engine.config.server.clock == "wall", bool(engine.config.log.url)
        # The time when every publisher last had it.
        self._checked_at, self._has_run = last_used, False
        # A clock that says less than this has gone back. If so: by how much, and what it then said.
        self._floor = self._newest() - LEAP if self._is_on else 0
        self._behind: tuple[int, int] | None = None
        # While other replicas keep another time: until when that holds without further word, and their last.
        self._refuted: tuple[float, int] | None = None

    def now(self) -> int:
        wall = wall_time()
        return wall if wall >= self._floor and not self._behind else self._after_step_back(wall)

    @property
    def is_refuted(self) -> bool:
        """Such a replica serves nothing, as it would let blocks lapse."""
        return self._refuted is not None

    def problem(self) -> str | None:
        return REFUTED if self._refuted else BEHIND if self._behind else None

    async def run(self) -> None:
        while self._is_on:
            is_expiring = any(each.is_expiring for each in self._engine.publishers.values())
            await asyncio.sleep(CHECK_SECONDS / 25 if is_expiring else CHECK_SECONDS)
            await self.tick()

    async def tick(self) -> None:
        if not (self._is_on and self._log.is_ready):
            return
        if not self._has_run:
            self._floor = self._newest() - LEAP
        now = self.now()
        if self._is_replica:
            self._compare(now)
        with suppress(Unavailable):
            due = [name for name, each in self._engine.publishers.items() if not self._refuted and _is_due(each, now)]
            if due:
                await self._log.record([self._tick(name, now) for name in due], 0)
            self._checked_at, self._floor, self._has_run = now, now - LEAP, True

    async def catch_up(self, publisher: str) -> None:
        """For a report, right after a step of the clock."""
        if tick := self.tick_ahead_of(publisher, ()):
            with suppress(Unavailable):
                await self._log.record([tick], 0)

    def tick_ahead_of(self, publisher: str, events: Sequence[AnyEvent]) -> Tick | None:
        """Where the clock is hours from the publisher's time, it speaks before any event can."""
        if not self._is_on or self._refuted:
            return None
        known, now = self._engine.publishers.get(publisher), self.now()
        is_new, leap = not known or known.is_provisional, known and known.leaps.pending
        # Until the clock has spoken, late events could pass for the right time.
        is_far = (is_new or (leap and leap.is_first)) and any(event.time < now - LEAP for event in events)
        if known and not (is_new or is_far):
            is_far = (leap or not -LEAP <= now - known.now <= LEAP) and _is_due(known, now)
        return self._tick(publisher, now) if is_far else None

    def _after_step_back(self, wall: int) -> int:
        step, since = self._behind or (0, 0)
        if wall >= self._floor or (step and wall - since > BELIEVED_AFTER) or self._is_return(wall):
            self._behind, self._floor = None, min(self._floor, wall - LEAP)
            return wall
        if not step or abs(wall + step - self._floor - LEAP) > LEAP:
            step, since = self._behind = max(self._floor + LEAP, self._newest()) - wall, wall
        return wall + step

    def _is_return(self, wall: int) -> bool:
        ahead = [each for each in self._engine.publishers.values() if each.now > wall + LEAP]
        return not self._behind and (not ahead or any(each.leaps.may_return_to(each.now, wall) for each in ahead))

    def _compare(self, now: int) -> None:
        newest, patience = self._newest(), monotonic() + 2.5 * LONGEST_SILENCE / SECOND
        if (
            any(each.leaps.has_refuted(each.now, now) for each in self._engine.publishers.values())
            and not self._refuted
        ):
            self._refuted = patience, newest
        elif self._refuted and (abs(now - newest) <= LEAP or monotonic() > self._refuted[0]):
            self._refuted = None
        elif self._refuted and newest != self._refuted[1]:
            self._refuted = patience, newest

    def _newest(self) -> int:
        return max((each.now for each in self._engine.publishers.values()), default=0)

    def _tick(self, publisher: str, now: int) -> Tick:
        known = self._engine.publishers.get(publisher)
        # That one replica's clock runs steadily does not show that it is right.
        is_unproven = self._is_replica and known and now > known.now + LEAP
        if abs(now - self._checked_at) < LEAP // 2 and not is_unproven:
            return Tick(publisher=publisher, time=now)
        return Tick(publisher=publisher, time=now, clock="step" if self._has_run else "stop")


def _is_due(publisher: Publisher, now: int) -> bool:
    if publisher.leaps.has_refuted(publisher.now, now):
        return False
    longest = max(min(LONGEST_SILENCE, publisher.settings.reader_lifetime // 4), SECOND // 4)
    is_back = (leap := publisher.leaps.pending) is not None and leap.is_at_old_time(now)
    return is_back or publisher.is_expiring or not -LEAP <= now - publisher.now <= longest
