"""How the server itself is doing: rates, latency, loop lag, and whether input is still coming."""

import asyncio
from collections import Counter, deque
from dataclasses import dataclass
from time import perf_counter

from edgerec.analytics.latency import Latency
from edgerec.clock import wall_time
from edgerec.engine import Engine
from edgerec.events import AnyEvent, ArticleUpdate
from edgerec.times import SECOND

TICK_SECONDS = 0.1
# Rates and percentiles are over the last one to two of these.
PERIOD_SECONDS = 5


@dataclass
class FeedStatus:
    publisher: str
    # Without credentials or a query, which may hold a key.
    address: str
    problem: str | None = None
    failures: int = 0
    entries: int = 0
    last_read: str | None = None


class Period:
    def __init__(self) -> None:
        self.start = perf_counter()
        self.events = 0
        self.latency = Latency()
        self.loop_lag = 0.0


class Vitals:
    def __init__(self, engine: Engine) -> None:
        self.started = wall_time()
        self.rejections: Counter[str] = Counter()
        # From pages, of articles that the catalogue lacks.
        self.refused_views = 0
        self.present = Period()
        self._periods = deque([self.present], maxlen=2)
        self._config = engine.config
        on_wall_clock = engine.config.server.clock == "wall"
        self._last_input = {
            name: min(publisher.now, self.started) if on_wall_clock and publisher.now else self.started
            for name, publisher in engine.publishers.items()
        }

    async def watch_loop(self) -> None:
        while True:
            due = perf_counter() + TICK_SECONDS
            await asyncio.sleep(TICK_SECONDS)
            self.present.loop_lag = max(self.present.loop_lag, perf_counter() - due)
            if due - self.present.start >= PERIOD_SECONDS:
                self.present = Period()
                self._periods.append(self.present)

    def on_stored(self, events: list[AnyEvent]) -> None:
        """Articles may go on coming from a feed while the readers' events have stopped."""
        self.present.events += len(events)
        publishers = {event.publisher for event in events if type(event) is not ArticleUpdate}
        self._last_input.update(dict.fromkeys(publishers, wall_time()))

    def silence_seconds(self, publisher: str) -> float:
        return (wall_time() - self._last_input.get(publisher, self.started)) / SECOND

    def is_stale(self, publisher: str) -> bool:
        return self.silence_seconds(publisher) * SECOND > self._config.of(publisher).stale_after

    @property
    def loop_lag(self) -> float:
        return max(period.loop_lag for period in self._periods)

    def recent(self) -> dict[str, float | None]:
        seconds = max(perf_counter() - self._periods[0].start, 1)
        latency = Latency(*(period.latency for period in self._periods))
        return {
            "events_per_second": sum(period.events for period in self._periods) / seconds,
            "requests_per_second": len(latency) / seconds,
            **latency.summary(),
            "loop_lag_ms": self.loop_lag * 1000,
        }
