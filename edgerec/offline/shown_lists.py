"""The shown-lists task: given a list's articles, does a strategy put first those that the reader clicked?"""

from array import array
from collections.abc import Collection, Sequence
from math import log2
from random import Random
from time import perf_counter_ns
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from edgerec.analytics.latency import Latency, Percentiles
from edgerec.domain.events import ReaderEvent
from edgerec.domain.requests import Request
from edgerec.engine import Engine
from edgerec.offline.bootstrap import Sample
from edgerec.offline.cases import ListOutcome
from edgerec.reports.calls import Interval


class Marks(NamedTuple):
    """For one ranking of one list."""

    auc: float
    mrr: float
    ndcg: float


class RankingScores(Struct, kw_only=True):
    """A gain is over the baseline."""

    auc: float
    auc_interval: Interval | None
    mrr: float
    mrr_interval: Interval | None
    ndcg: float
    ndcg_interval: Interval | None
    auc_gain: float
    auc_gain_interval: Interval | None
    mrr_gain: float
    mrr_gain_interval: Interval | None
    ndcg_gain: float
    ndcg_gain_interval: Interval | None
    latency: Percentiles


class ShownListsReport(Struct, kw_only=True):
    cases: int
    readers: int
    strategies: dict[str, RankingScores]


def marks_of(ranked: Sequence[str], articles: Collection[str], clicked: Collection[str]) -> Marks:
    """Some of the articles, but not all, were clicked. Those left out of the ranking tie for the last place."""
    ranks = dict.fromkeys(articles, len(articles))
    ranks |= {article: rank for rank, article in enumerate(filter(ranks.__contains__, ranked), start=1)}
    hits = sorted(ranks.pop(article) for article in clicked)
    wins = sum((hit < other) + (hit == other) / 2 for hit in hits for other in ranks.values())
    gain, best = (sum(1 / log2(1 + rank) for rank in each) for each in (hits, range(1, len(hits) + 1)))
    return Marks(wins / (len(hits) * len(ranks)), 1 / hits[0], gain / best)


class ShownLists:
    def __init__(self, engine: Engine, strategies: Sequence[str], every: int) -> None:
        self.sample = Sample()
        self._engine, self._every = engine, every
        # By strategy: each case's marks, end to end.
        self._marks = {name: array("d") for name in strategies}
        self._latencies = {name: Latency() for name in strategies}
        self._cases_seen = 0
        self._rng = Random(0)

    def ask(self, outcome: ListOutcome) -> dict[str, Marks]:
        """By strategy. It is empty if the list is no case, or is not sampled."""
        engine, shown, publisher = self._engine, outcome.shown, outcome.shown.publisher
        articles = {engine.identify(publisher, name) for name in shown.articles}
        clicked = articles & {engine.identify(publisher, name) for name in outcome.clicked}
        if not 0 < len(clicked) < len(articles):
            return {}
        self._cases_seen += 1
        if (self._cases_seen - 1) % self._every:
            return {}
        # The order shown tells the editors' view, and that of ids often tells age.
        shuffled = tuple(self._rng.sample(sorted(articles), len(articles)))
        asked = Request(articles=shuffled, reader=shown.reader, widget=shown.widget, device=shown.device)
        now, marks = engine.publisher(publisher).now, {}
        for strategy, latency in self._latencies.items():
            request, started = replace(asked, strategy=strategy), perf_counter_ns()
            answer = engine.recommend(publisher, request, now)
            latency.add(perf_counter_ns() - started)
            marks[strategy] = marks_of(answer.ids, articles, clicked)
        return marks

    def add_case(self, shown: ReaderEvent, marks: dict[str, Marks]) -> None:
        self.sample.add(shown.publisher, shown.reader)
        for strategy, each in marks.items():
            self._marks[strategy].extend(each)

    def report(self, baseline: str) -> ShownListsReport:
        strategies = {}
        if self.sample.cases:
            columns = {name: np.array(marks).reshape(self.sample.cases, -1).T for name, marks in self._marks.items()}
            for name, own in columns.items():
                measures: dict[str, NDArray[np.float64]] = {}
                for measure, values, base in zip(Marks._fields, own, columns[baseline], strict=True):
                    measures |= {measure: values, f"{measure}_gain": values - base}
                figures = self.sample.means_with_intervals(measures)
                strategies[name] = RankingScores(**figures, latency=self._latencies[name].summary())
        return ShownListsReport(cases=self.sample.cases, readers=self.sample.readers, strategies=strategies)
