"""How the server itself is doing: rates, latency, loop lag, and whether input is still coming."""

from collections import Counter, deque
from time import perf_counter

from edgerec.analytics.latency import Latency
from edgerec.domain.clock import wall_time
from edgerec.domain.times import SECOND
from edgerec.engine import Engine
from edgerec.server.load import Load

# Rates and percentiles are over the last one to two of these.
PERIOD_SECONDS = 5


class Sample:
    def __init__(self) -> None:
        self.start = perf_counter()
        self.events = 0
        self.latency = Latency()
        self.loop_lag = 0.0


class Vitals:
    def __init__(self, engine: Engine) -> None:
        self.started = wall_time()
        self.rejections: Counter[str] = Counter()
        self.load = Load()
        self.is_short_of_time = False
        self.present = Sample()
        self._periods = deque([self.present], maxlen=2)
        self._config = engine.config
        self._engine = engine
        on_wall_clock = engine.config.server.clock == "wall"
        # For each publisher: its count of readers' events, and when that last grew.
        self._last_input = {
            name: (each.traffic, min(each.last_event or self.started, self.started) if on_wall_clock else self.started)
            for name, each in engine.publishers.items()
        }

    async def watch_loop(self) -> None:
        while True:
            lag = await self.load.tick()
            self.present.loop_lag = max(self.present.loop_lag, lag)
            self.is_short_of_time = self.load.is_shedding
            if perf_counter() - self.present.start >= PERIOD_SECONDS:
                self.present = Sample()
                self._periods.append(self.present)
                for publisher in self._engine.publishers:
                    self.silence_seconds(publisher)

    def silence_seconds(self, publisher: str) -> float:
        """Articles do not count: a feed may go on while the readers' events have stopped."""
        traffic = self._engine.publishers[publisher].traffic
        if publisher not in self._last_input or traffic != self._last_input[publisher][0]:
            self._last_input[publisher] = (traffic, wall_time())
        return (wall_time() - self._last_input[publisher][1]) / SECOND

    def is_stale(self, publisher: str) -> bool:
        return self.silence_seconds(publisher) * SECOND > self._config.of(publisher).stale_after

    @property
    def loop_lag(self) -> float:
        return max(period.loop_lag for period in self._periods)

    def recent(self) -> tuple[float, int, Latency]:
        """The last few seconds: how many, their events, and their lookups."""
        seconds, events = max(perf_counter() - self._periods[0].start, 1), sum(each.events for each in self._periods)
        return seconds, events, Latency(*(period.latency for period in self._periods))
