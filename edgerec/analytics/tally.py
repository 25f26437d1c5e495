"""The counts of one hour, and what the NewsREEL paper reads from them."""

import heapq
from collections.abc import Collection, Mapping
from typing import TypeVar

import numpy as np
from msgspec import Struct

TOP = 6
# Past either, the less counted half of an hour's articles stay in its total only.
MAX_ARTICLES, MAX_ID_BYTES = 20_000, 3 * 2**20
Number = TypeVar("Number", int, float)


class Summary(Struct, array_like=True, gc=False):
    top: list[tuple[str, int]]
    zipf: float | None


class Tally(Struct, omit_defaults=True):
    total: int = 0
    counts: dict[str, int] = {}
    # Counts in which the end of the hour weighs most. Once the hour is over, only their top six is kept.
    momentum: dict[str, float] = {}
    settled_forecast: tuple[str, ...] | None = None
    # Holds until the next count.
    cached: Summary | None = None
    id_bytes: int = 0

    def add(self, article: str, weight: float) -> None:
        self.total += 1
        self.cached = None
        count = self.counts.get(article, 0)
        if not count:
            if len(self.counts) >= MAX_ARTICLES or self.id_bytes >= MAX_ID_BYTES:
                self._drop_least()
            self.id_bytes += len(article.encode(errors="replace"))
        self.counts[article] = count + 1
        if self.settled_forecast is None:
            self.momentum[article] = self.momentum.get(article, 0) + weight

    def merge(self, old: str, new: str) -> None:
        self.counts[new] = self.counts.get(new, 0) + self.counts.pop(old)
        if old in self.momentum:
            self.momentum[new] = self.momentum.get(new, 0) + self.momentum.pop(old)
        if self.settled_forecast:
            self.settled_forecast = tuple(dict.fromkeys(new if id == old else id for id in self.settled_forecast))
        self.cached = None

    def absorb(self, later: "Tally") -> None:
        self.total += later.total
        for article, count in later.counts.items():
            if article in self.counts or len(self.counts) < MAX_ARTICLES:
                self.counts[article] = self.counts.get(article, 0) + count
        self.momentum, self.settled_forecast, self.cached = later.momentum, later.settled_forecast, None

    def summary(self) -> Summary:
        if self.cached is None:
            self.cached = Summary(leaders(self.counts, TOP), zipf_exponent(self.counts.values()))
        return self.cached

    def top_ids(self) -> list[str]:
        return [article for article, _ in self.summary().top]

    def share(self) -> float | None:
        """The top six's part of the hour."""
        return sum(count for _, count in self.summary().top) / self.total if self.total else None

    def forecast(self) -> list[str]:
        """The top six of the hour after this one."""
        return list(self.settled_forecast or (article for article, _ in leaders(self.momentum, TOP)))

    def settle_forecast(self) -> None:
        self.settled_forecast, self.momentum = tuple(self.forecast()), {}

    def _drop_least(self) -> None:
        """Of equal counts the earlier goes, so a story that breaks late in the hour can still lead it."""
        for article in sorted(self.counts, key=self.counts.__getitem__)[: (len(self.counts) + 1) // 2]:
            del self.counts[article]
            self.momentum.pop(article, None)
        self.id_bytes = len("".join(self.counts).encode(errors="replace"))


def leaders(counts: Mapping[str, Number], size: int) -> list[tuple[str, Number]]:
    """Equal counts go by id."""
    if not counts:
        return []
    least = heapq.nlargest(size, counts.values())[-1]
    best = heapq.nsmallest(size, [(-count, article) for article, count in counts.items() if count >= least])
    return [(article, counts[article]) for _, article in best]


def zipf_exponent(counts: Collection[int]) -> float | None:
    """The s in count ~ 1 / rank^s, by least squares on the logarithms."""
    if len(counts) < 3:
        return None
    log_counts = np.log(np.sort(np.fromiter(counts, float, len(counts)))[::-1])
    log_ranks = np.log(np.arange(1, len(counts) + 1))
    log_ranks -= log_ranks.mean()
    return abs(round(float(log_ranks @ log_counts / (log_ranks @ log_ranks)), 6))


def jaccard(first: Collection[str], second: Collection[str]) -> float | None:
    """How alike two top sixes are. An empty hour has no value."""
    return len({*first} & {*second}) / len({*first, *second}) if first and second else None
