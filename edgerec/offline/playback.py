"""A capture that plays inside the dashboard, and answers its questions as a server would."""

import asyncio
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import AnyEvent
from edgerec.domain.settings import Config
from edgerec.domain.times import HOUR, SECOND
from edgerec.engine import Engine
from edgerec.formats.capture import Capture
from edgerec.offline.fold import Fold
from edgerec.reports.calls import Call, ReportCall
from edgerec.reports.operations import GetPublishers, PlaybackStatus

TICK_SECONDS = 0.05
# The screen gets a turn this often while events are applied.
TURN_SECONDS = 0.03


class Playback:
    now: int
    _next: AnyEvent | None

    def __init__(self, open_capture: Callable[[], Capture], config: Config, speed: float) -> None:
        """Raises UserError if the capture cannot be read."""
        self.speed = speed
        self.is_paused = False
        self._open_capture, self._config = open_capture, config
        self._rewind()
        self._goal: float = self.now
        self._start = self.now

    @property
    def has_ended(self) -> bool:
        return self._next is None

    @property
    def is_seeking(self) -> bool:
        return self._is_jumping and not self.has_ended

    def jump(self, time: int) -> None:
        """Going back plays the capture again from its start."""
        if time < self.now:
            if self.capture.total_bytes is None:
                raise UserError("a pipe cannot be played again, so it cannot go back")
            self._rewind()
        self._goal, self._is_jumping = max(time, self._start), True

    def step(self) -> None:
        """Pauses at the end of this hour, or of the next if it is there already."""
        self.is_paused = True
        engine = self._fold.engine
        hours = engine.publisher(next(iter(engine.publishers), "")).hours
        self.jump(hours.start_of(int(self._goal if self._is_jumping else self.now) + 1) + HOUR - 1)

    async def run(self) -> None:
        while True:
            started = monotonic()
            while self._next and self._next.time <= self._goal and monotonic() - started < TURN_SECONDS:
                if self._fold.apply(self._next, self._on_refusal):
                    self.now = max(self.now, self._next.time)
                self._next = next(self._events, None)
            is_behind = self._next is not None and self._next.time <= self._goal
            if self._next and not is_behind:
                self.now, self._is_jumping = max(self.now, int(self._goal)), False
            await asyncio.sleep(0.005 if is_behind else TICK_SECONDS)
            if not self.is_paused and not self._is_jumping:
                self._goal = self.now + (monotonic() - started) * SECOND * self.speed
            elif not self._is_jumping:
                self._goal = self.now

    async def call(self, call: Call[Any]) -> Any:
        if isinstance(call, GetPublishers):
            return call.answer(self._fold.engine)
        assert isinstance(call, ReportCall)
        try:
            return call.answer(self._fold.engine.publisher(call.publisher), self.now)
        except BadInput as error:
            raise UserError(str(error)) from None

    def status(self) -> PlaybackStatus:
        return PlaybackStatus(self._fold.applied, dict(self.capture.problems.counts))

    def _rewind(self) -> None:
        self.capture = self._open_capture()
        self._events: Iterator[AnyEvent] = iter(self.capture)
        self._next = next(self._events, None)
        self._fold, self._is_jumping = Fold(Engine(self._config)), False
        self.now = self._next.time if self._next else 0

    def _on_refusal(self, _: AnyEvent, error: BadInput) -> None:
        self.capture.problems.add(error.kind, str(error))
