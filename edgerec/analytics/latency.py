"""Percentiles of durations in bounded memory."""

from collections import defaultdict
from math import log
from typing import TypedDict

# Buckets are 2 % wide, which is the error of a percentile.
_GROWTH = 1.02
_PER_LOG = 1 / log(_GROWTH)


class Percentiles(TypedDict):
    p50_ms: float | None
    p90_ms: float | None
    p99_ms: float | None


class Latency:
    def __init__(self, *parts: "Latency") -> None:
        self._buckets = defaultdict[int, int](int)
        for part in parts:
            for bucket, count in part._buckets.items():
                self._buckets[bucket] += count

    def __len__(self) -> int:
        return sum(self._buckets.values())

    def add(self, nanoseconds: int) -> None:
        self._buckets[round(log(nanoseconds + 1) * _PER_LOG)] += 1

    def milliseconds(self, quantile: float) -> float | None:
        remaining = quantile * len(self)
        for bucket in sorted(self._buckets):
            remaining -= self._buckets[bucket]
            if remaining <= 0:
                return float(f"{_GROWTH**bucket / 1e6:.3g}")
        return None

    def summary(self) -> Percentiles:
        return Percentiles(p50_ms=self.milliseconds(0.5), p90_ms=self.milliseconds(0.9), p99_ms=self.milliseconds(0.99))
