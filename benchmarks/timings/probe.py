"""The `edgerec` command, with one more route that gives each request's time and the loop's longest round.

/metrics has the same times, but in buckets too wide for a percentile.
"""

import asyncio
from collections import defaultdict
from time import thread_time

from edgerec.cli import main
from edgerec.reports.calls import Call, Reply
from edgerec.server import app
from edgerec.server.http import Route
from edgerec.server.metrics import Durations, Metrics


class Readings(Reply):
    milliseconds: dict[str, list[float]]
    longest_round_ms: float


class GetReadings(Call[Readings], frozen=True):
    """All since the last call."""

    ROUTE = "GET /v1/probe"
    # Watching keeps the loop busy, so it is only done until the next call.
    watch: str | None = None


class KeptDurations(Durations):
    def __init__(self):
        super().__init__()
        self.milliseconds = []

    def observe(self, seconds):
        super().observe(seconds)
        self.milliseconds.append(seconds * 1000)


class Probe:
    def __init__(self):
        self.durations, self.longest, self.watcher = defaultdict(KeptDurations), 0.0, None

    def attach(self, service):
        metrics = Metrics(service)
        metrics.durations = self.durations
        return metrics

    def watch(self, last):
        # In processor time, so that other processes do not count.
        now = thread_time()
        self.longest = max(self.longest, now - last)
        self.watcher = asyncio.get_running_loop().call_soon(self.watch, now)

    async def read(self, service, request, call):
        if self.watcher:
            self.watcher.cancel()
        taken = {route: own.milliseconds for route, own in self.durations.items()}
        readings, self.longest = Readings(taken, self.longest * 1000), 0.0
        for own in self.durations.values():
            own.milliseconds = []
        if call.watch:
            self.watcher = asyncio.get_running_loop().call_soon(lambda: self.watch(thread_time()))
        return readings


if __name__ == "__main__":
    probe = Probe()
    app.Metrics = probe.attach
    app.ROUTES += (Route(GetReadings, probe.read),)
    main()
