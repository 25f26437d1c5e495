"""Prometheus metrics. Most are read from the engine's own totals at each scrape, so they cost a request nothing."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from msgspec.structs import asdict
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from edgerec.reports.stats import StatsReport, stats_of
from edgerec.server.service import Service

# Later publishers share one label.
LABELLED_PUBLISHERS = 50
OTHERS = "(other)"
BUCKETS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 2.5)
_EVENT_COUNTERS = {
    "view": "views",
    "click": "clicks",
    "shown": "shown",
    "engage": "engagements",
    "interest": "interests",
    "merge": "merges",
    "article": "article_updates",
}


class Durations:
    """prometheus_client's own histogram takes two locks for each request."""

    def __init__(self) -> None:
        self.counts, self.seconds = [0] * (len(BUCKETS) + 1), 0.0

    def observe(self, seconds: float) -> None:
        self.counts[bisect_left(BUCKETS, seconds)] += 1
        self.seconds += seconds


class _Histograms(Collector):
    def __init__(self) -> None:
        self.family = HistogramMetricFamily("edgerec_http_duration_seconds", "From arrival to reply.", labels=["route"])

    def collect(self) -> Iterator[Metric]:
        yield self.family


_HISTOGRAMS_HEAD = generate_latest(_Histograms())


@lru_cache(maxsize=256)
def _histogram(route: str, counts: tuple[int, ...], seconds: float) -> bytes:
    """One route's lines. Writing every route's takes 3 ms, and most are as they were at the last scrape."""
    one, buckets = _Histograms(), zip((*map(str, BUCKETS), "+Inf"), accumulate(counts), strict=True)
    one.family.add_metric([route], list(buckets), seconds)
    return generate_latest(one).removeprefix(_HISTOGRAMS_HEAD)


class Metrics(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service
        # By route.
        self.durations = defaultdict[str, Durations](Durations)
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def exposition(self) -> bytes:
        routes = (_histogram(route, tuple(own.counts), own.seconds) for route, own in self.durations.items())
        return b"".join([generate_latest(self._registry), _HISTOGRAMS_HEAD, *routes])

    def collect(self) -> Iterator[Metric]:
        yield from self._by_publisher()
        service = self._service
        rejected = CounterMetricFamily("edgerec_rejected", "Events and requests refused.", labels=["reason"])
        for reason, count in service.vitals.rejections.items():
            rejected.add_metric([reason], count)
        yield rejected
        log = service.log
        yield CounterMetricFamily("edgerec_dropped_answers", "Answers not journalled.", log.dropped_answers)
        yield CounterMetricFamily("edgerec_snapshots", "Snapshots taken.", log.snapshots)
        for name, description, value in (
            ("loop_lag_seconds", "The longest recent delay of the event loop.", service.vitals.loop_lag),
            ("overloaded", "1 while requests are refused for want of time.", service.vitals.load.is_shedding),
            ("journal_lag_seconds", "How long the oldest unwritten event has waited.", log.lag_seconds),
            ("journal_backlog", "Events that wait for the journal.", log.backlog),
            (
                "storage_failing",
                "1 while the data folder or the shared log has a problem.",
                bool(service.log.problems()),
            ),
            ("snapshot_pause_seconds", "The longest that a snapshot has held the loop.", log.longest_pause),
        ):
            yield GaugeMetricFamily(f"edgerec_{name}", description, value)

    def _by_publisher(self) -> Iterator[Metric]:
        vitals, groups = self._service.vitals, dict[str, dict[str, StatsReport]]()
        for number, (name, publisher) in enumerate(self._service.engine.publishers.items()):
            groups.setdefault(name if number < LABELLED_PUBLISHERS else OTHERS, {})[name] = stats_of(publisher)

        def counter(name: str, description: str, label: str = "") -> CounterMetricFamily:
            return CounterMetricFamily(f"edgerec_{name}", description, labels=["publisher", *label.split()])

        def gauge(name: str, description: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"edgerec_{name}", description, labels=["publisher"])

        events = counter("events", "Events applied.", "type")
        evictions = counter("evictions", "Things forgotten to stay within a bound.", "kind")
        requests = counter("requests", "Lists served.")
        slots, filler = counter("slots", "Articles served."), counter("filler_slots", "Articles served as filler.")
        share = gauge("filler_share", "Filler's share of all slots so far.")
        articles, readers = gauge("articles", "Articles in memory."), gauge("readers", "Readers in memory.")
        silence = gauge("seconds_since_last_event", "Since readers' events last arrived.")
        stale = gauge("input_stale", "1 once that is longer than stale_after.")
        for label, group in groups.items():
            counts, evicted = Counter[str](), Counter[str]()
            for stats in group.values():
                counts.update({name: count for name, count in asdict(stats).items() if type(count) is int})
                evicted.update(stats.evictions)
            for kind, key in _EVENT_COUNTERS.items():
                events.add_metric([label, kind], counts[key])
            for kind, count in evicted.items():
                evictions.add_metric([label, kind], count)
            requests.add_metric([label], counts["requests"])
            slots.add_metric([label], counts["slots"])
            filler.add_metric([label], counts["filler_slots"])
            if counts["slots"]:
                share.add_metric([label], counts["filler_slots"] / counts["slots"])
            articles.add_metric([label], counts["articles"])
            readers.add_metric([label], counts["readers"])
            silence.add_metric([label], max(map(vitals.silence_seconds, group)))
            stale.add_metric([label], any(map(vitals.is_stale, group)))
        yield from (events, evictions, requests, slots, filler, share, articles, readers, silence, stale)
