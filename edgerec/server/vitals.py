"""How the server itself is doing: rates, latency, loop lag, CPU, memory, and whether input is still coming."""

import resource
import sys
from collections import Counter, deque
from pathlib import Path
from time import perf_counter, process_time

from edgerec.analytics.latency import Latency
from edgerec.domain.clock import wall_time
from edgerec.domain.times import SECOND
from edgerec.engine import Engine
from edgerec.reports.operations import SECONDS_KEPT, ServerSecond
from edgerec.server.load import Load

SAMPLE_SECONDS = 1.0
# Rates and percentiles are over this many samples.
RECENT_SAMPLES = 10
SILENCE_CHECK_SECONDS = 5


def resident_bytes() -> int:
    """Where there is no /proc, it is the most that the process has held."""
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * resource.getpagesize()
    except OSError:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


class Sample:
    def __init__(self) -> None:
        self.start, self._cpu_at_start = perf_counter(), process_time()
        self.events = 0
        self.latency = Latency()
        self.loop_lag = 0.0

    def summary(self) -> ServerSecond:
        seconds = perf_counter() - self.start
        return ServerSecond(
            events=round(self.events / seconds),
            requests=round(len(self.latency) / seconds),
            p50_ms=self.latency.milliseconds(0.5),
            p99_ms=self.latency.milliseconds(0.99),
            loop_lag_ms=round(self.loop_lag * SECOND, 1),
            cpu=round((process_time() - self._cpu_at_start) / seconds, 3),
            memory_bytes=resident_bytes(),
        )


class Vitals:
    def __init__(self, engine: Engine) -> None:
        self.started = wall_time()
        self.rejections: Counter[str] = Counter()
        self.load = Load()
        self.is_short_of_time = False
        self.present = Sample()
        self._samples = deque([self.present], maxlen=RECENT_SAMPLES)
        self.history = deque[ServerSecond](maxlen=SECONDS_KEPT)
        self._engine = engine
        on_wall_clock = engine.config.server.clock == "wall"
        # For each publisher: its count of readers' events, and when that last grew.
        self._last_input = {
            name: (each.traffic, min(each.last_event or self.started, self.started) if on_wall_clock else self.started)
            for name, each in engine.publishers.items()
        }

    async def watch_loop(self) -> None:
        silences_noted = perf_counter()
        while True:
            lag = await self.load.tick()
            self.present.loop_lag = max(self.present.loop_lag, lag)
            self.is_short_of_time = self.load.is_shedding
            if perf_counter() - self.present.start >= SAMPLE_SECONDS:
                self.history.append(self.present.summary())
                self.present = Sample()
                self._samples.append(self.present)
            if self.present.start - silences_noted >= SILENCE_CHECK_SECONDS:
                silences_noted = self.present.start
                for publisher in self._engine.publishers:
                    self.silence_seconds(publisher)

    def silence_seconds(self, publisher: str) -> float:
        """Articles do not count: a feed may go on while the readers' events have stopped."""
        traffic = self._engine.publishers[publisher].traffic
        if publisher not in self._last_input or traffic != self._last_input[publisher][0]:
            self._last_input[publisher] = (traffic, wall_time())
        return (wall_time() - self._last_input[publisher][1]) / SECOND

    def forget(self, publisher: str) -> None:
        self._last_input.pop(publisher, None)

    def is_stale(self, publisher: str) -> bool:
        return self.silence_seconds(publisher) * SECOND > self._engine.config.of(publisher).stale_after

    @property
    def loop_lag(self) -> float:
        return max(sample.loop_lag for sample in self._samples)

    def recent(self) -> tuple[float, int, Latency]:
        """The last few seconds: how many, their events, and their lookups."""
        seconds, events = max(perf_counter() - self._samples[0].start, 1), sum(each.events for each in self._samples)
        return seconds, events, Latency(*(sample.latency for sample in self._samples))
