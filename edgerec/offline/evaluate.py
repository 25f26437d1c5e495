"""Compares strategies on a capture, asking before the engine learns what came next.

The next-read task: a view is a case when the same reader's next view comes within 30 minutes and is
of another article. A hit is that article being among the six offered. This is not a CTR: nobody saw
these lists.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from time import perf_counter_ns
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from edgerec.analytics.latency import Latency, Percentiles
from edgerec.domain.events import AnyEvent, Served, View
from edgerec.domain.requests import Request
from edgerec.offline.cases import Outcome, with_outcomes
from edgerec.offline.fold import Fold, OnRefusal
from edgerec.reports.calls import Interval

LIMIT = 6
RESAMPLES = 500


class StrategyScores(Struct, kw_only=True):
    """A gain is over the baseline."""

    hit_rate: float
    hit_rate_interval: Interval | None
    mrr: float
    mrr_interval: Interval | None
    hit_rate_gain: float
    hit_rate_gain_interval: Interval | None
    mrr_gain: float
    mrr_gain_interval: Interval | None
    hit_rate_first_time: float | None
    hit_rate_returning: float | None
    newsreel_score: float
    articles_offered: int
    coverage: float
    filler_share: float | None
    latency: Percentiles


class EvaluationReport(Struct, kw_only=True):
    events: int
    cases: int
    returning_cases: int
    readers: int
    baseline: str
    strategies: dict[str, StrategyScores]


class Scorecard:
    """One strategy's results."""

    def __init__(self) -> None:
        # For each case, the rank of the next article, or 0 for a miss.
        self.ranks = array("B")
        self.newsreel_hits = 0
        self.slots = self.filler = 0
        # By publisher.
        self.offered = defaultdict[str, set[str]](set)
        self.latency = Latency()

    def add_case(self, publisher: str, ids: Sequence[str], filler: int, next_article: str) -> None:
        self.ranks.append(ids.index(next_article) + 1 if next_article in ids else 0)
        self.slots += len(ids)
        self.filler += filler
        self.offered[publisher].update(ids)


class Evaluation:
    def __init__(self, fold: Fold, strategies: Sequence[str], every: int, warm_up: int) -> None:
        """Asks every `every`th case after the first `warm_up` milliseconds."""
        self.cards = {name: Scorecard() for name in strategies}
        self._fold, self._engine = fold, fold.engine
        self._every, self._warm_up = every, warm_up
        self._cases_seen = self._views_seen = self._newsreel_requests = 0
        self._reader_numbers: dict[tuple[str, str | None], int] = {}
        self._readers, self._is_returning = array("L"), array("B")
        self._viewed = defaultdict[str, set[str]](set)

    def run(self, events: Iterable[AnyEvent], on_refusal: OnRefusal) -> None:
        start = None
        for event, outcome in with_outcomes(event for event in events if type(event) is not Served):
            if self._fold.apply(event, on_refusal) and type(event) is View:
                start = start or event.time + self._warm_up
                if event.time >= start:
                    self._viewed[event.publisher].add(event.article)
                    if outcome:
                        self._consider(event, outcome)

    def _consider(self, view: View, outcome: Outcome) -> None:
        """NewsREEL's score is over all views, not only those that another follows, so it has its own sample."""
        is_case = outcome.next_article is not None and self._cases_seen % self._every == 0
        is_newsreel_request = self._views_seen % self._every == 0
        self._cases_seen += outcome.next_article is not None
        self._views_seen += 1
        if not (is_case or is_newsreel_request):
            return
        self._newsreel_requests += is_newsreel_request
        soon_viewed = set(outcome.soon_viewed()) if is_newsreel_request else set()
        if is_case:
            key = (view.publisher, view.reader)
            self._readers.append(self._reader_numbers.setdefault(key, len(self._reader_numbers)))
            self._is_returning.append(self._engine.publisher(view.publisher).readers.is_returning(view.reader))
        elif not soon_viewed:
            return
        now = self._engine.publisher(view.publisher).now
        asked = Request(
            reader=view.reader,
            article=view.article,
            limit=LIMIT,
            device=view.device,
            region=view.region,
            referrer=view.referrer,
        )
        for strategy, card in self.cards.items():
            request, started = replace(asked, strategy=strategy), perf_counter_ns()
            answer = self._engine.recommend(view.publisher, request, now)
            card.latency.add(perf_counter_ns() - started)
            ids = answer.ids
            if is_case and outcome.next_article:
                card.add_case(view.publisher, ids, answer.filler, outcome.next_article)
            card.newsreel_hits += len(soon_viewed.intersection(ids))

    @property
    def cases(self) -> int:
        return len(self._readers)

    def report(self, baseline: str) -> EvaluationReport:
        """Needs at least one case."""
        readers, is_returning = np.array(self._readers, np.intp), np.array(self._is_returning, np.bool_)
        base_hits, base_reciprocals = _hits_and_reciprocals(self.cards[baseline])
        strategies = {}
        for name, card in self.cards.items():
            hits, reciprocals = _hits_and_reciprocals(card)
            measures = {
                "hit_rate": hits,
                "mrr": reciprocals,
                "hit_rate_gain": hits - base_hits,
                "mrr_gain": reciprocals - base_reciprocals,
            }
            covered = sum(len(card.offered[publisher] & viewed) for publisher, viewed in self._viewed.items())
            strategies[name] = StrategyScores(
                **_means_with_intervals(measures, readers),
                hit_rate_first_time=_mean(hits[~is_returning]),
                hit_rate_returning=_mean(hits[is_returning]),
                newsreel_score=card.newsreel_hits / (LIMIT * self._newsreel_requests),
                articles_offered=sum(map(len, card.offered.values())),
                coverage=covered / sum(map(len, self._viewed.values())),
                filler_share=card.filler / card.slots if card.slots else None,
                latency=card.latency.summary(),
            )
        return EvaluationReport(
            events=self._fold.applied,
            cases=self.cases,
            returning_cases=int(is_returning.sum()),
            readers=len(self._reader_numbers),
            baseline=baseline,
            strategies=strategies,
        )


def _hits_and_reciprocals(card: Scorecard) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    ranks = np.array(card.ranks, np.float64)
    hits = (ranks > 0).astype(np.float64)
    return hits, hits / np.maximum(ranks, 1)


def _mean(values: NDArray[np.float64]) -> float | None:
    return float(values.mean()) if len(values) else None


def _means_with_intervals(measures: dict[str, NDArray[np.float64]], readers: NDArray[np.intp]) -> dict[str, Any]:
    """One reader's cases are alike, so the bootstrap draws whole readers."""
    sums = np.array([np.bincount(readers), *(np.bincount(readers, values) for values in measures.values())])
    count, rng = sums.shape[1], np.random.default_rng(0)
    draws = np.array([sums @ np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)])
    intervals = np.quantile(draws[:, 1:] / draws[:, :1], [0.025, 0.975], axis=0).T
    figures: dict[str, Any] = {}
    for (name, values), interval in zip(measures.items(), intervals, strict=True):
        figures |= {name: _mean(values), f"{name}_interval": interval.tolist() if count > 1 else None}
    return figures
