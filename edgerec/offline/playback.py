"""A capture that plays inside the dashboard, and answers its questions as a server would."""

import asyncio
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any

from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import AnyEvent
from edgerec.domain.settings import Config
from edgerec.domain.times import HOUR, SECOND
from edgerec.engine import Engine, reports
from edgerec.engine.admission import Admission
from edgerec.engine.queries import QUERIES, Question
from edgerec.formats.capture import Capture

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
        hours = self._engine.publisher(next(iter(self._engine.publishers), "")).hours
        self.jump(hours.start_of(int(self._goal if self._is_jumping else self.now) + 1) + HOUR - 1)

    async def run(self) -> None:
        while True:
            started = monotonic()
            while self._next and self._next.time <= self._goal and monotonic() - started < TURN_SECONDS:
                self._apply(self._next)
                self._next = next(self._events, None)
            is_behind = self._next is not None and self._next.time <= self._goal
            if self._next and not is_behind:
                self.now, self._is_jumping = max(self.now, int(self._goal)), False
            await asyncio.sleep(0.005 if is_behind else TICK_SECONDS)
            if not self.is_paused and not self._is_jumping:
                self._goal = self.now + (monotonic() - started) * SECOND * self.speed
            elif not self._is_jumping:
                self._goal = self.now

    async def get(self, path: str, **query: str | int) -> dict[str, Any]:
        if path == "/v1/publishers":
            return reports.publishers(self._engine)
        if path == "/v1/server":
            return {"events": self._played, "skipped": dict(self.capture.problems.counts), "notes": self.capture.notes}
        parameters = {name: str(value) for name, value in query.items()}
        try:
            return QUERIES[path].answer(Question(self._engine.publisher(parameters["publisher"]), self.now, parameters))
        except BadInput as error:
            raise UserError(str(error)) from None

    def _rewind(self) -> None:
        self.capture = self._open_capture()
        self._events: Iterator[AnyEvent] = iter(self.capture)
        self._next = next(self._events, None)
        self._engine = Engine(self._config)
        self._admission = Admission(self._engine, "events")
        self._played, self._is_jumping = 0, False
        self.now = self._next.time if self._next else 0

    def _apply(self, event: AnyEvent) -> None:
        try:
            self._engine.apply(self._admission.admit(event, wall_time()))
        except BadInput as error:
            self.capture.problems.add(error.kind, str(error))
            return
        self._played += 1
        self.now = max(self.now, event.time)
