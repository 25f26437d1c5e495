"""The next-read task: is the article that the reader opens next among the six offered?

A view is a case when the same reader's next view comes within 30 minutes and is of another article.
A hit rate is not a CTR: nobody saw these lists.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from time import perf_counter_ns

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from edgerec.analytics.latency import Latency, Percentiles
from edgerec.domain.events import View
from edgerec.domain.requests import Request
from edgerec.engine import Engine
from edgerec.offline.bootstrap import Sample
from edgerec.offline.cases import Outcome
from edgerec.reports.calls import Interval

LIMIT = 6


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


class NextRead:
    def __init__(self, engine: Engine, strategies: Sequence[str], every: int) -> None:
        self.sample = Sample()
        self._engine, self._every = engine, every
        self._cards = {name: Scorecard() for name in strategies}
        self._cases_seen = self._views_seen = self._newsreel_requests = 0
        self._is_returning = array("B")
        self._viewed = defaultdict[str, set[str]](set)

    def after(self, view: View, outcome: Outcome | None) -> None:
        self._viewed[view.publisher].add(view.article)
        if outcome:
            self._consider(view, outcome)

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
            self.sample.add(view.publisher, view.reader)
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
        for strategy, card in self._cards.items():
            request, started = replace(asked, strategy=strategy), perf_counter_ns()
            answer = self._engine.recommend(view.publisher, request, now)
            card.latency.add(perf_counter_ns() - started)
            ids = answer.ids
            if is_case and outcome.next_article:
                card.add_case(view.publisher, ids, answer.filler, outcome.next_article)
            card.newsreel_hits += len(soon_viewed.intersection(ids))

    @property
    def returning_cases(self) -> int:
        return sum(self._is_returning)

    def scores(self, baseline: str) -> dict[str, StrategyScores]:
        if not self.sample.cases:
            return {}
        is_returning = np.array(self._is_returning, np.bool_)
        base_hits, base_reciprocals = _hits_and_reciprocals(self._cards[baseline])
        strategies = {}
        for name, card in self._cards.items():
            hits, reciprocals = _hits_and_reciprocals(card)
            measures = {
                "hit_rate": hits,
                "mrr": reciprocals,
                "hit_rate_gain": hits - base_hits,
                "mrr_gain": reciprocals - base_reciprocals,
            }
            covered = sum(len(card.offered[publisher] & viewed) for publisher, viewed in self._viewed.items())
            strategies[name] = StrategyScores(
                **self.sample.means_with_intervals(measures),
                hit_rate_first_time=_mean(hits[~is_returning]),
                hit_rate_returning=_mean(hits[is_returning]),
                newsreel_score=card.newsreel_hits / (LIMIT * self._newsreel_requests),
                articles_offered=sum(map(len, card.offered.values())),
                coverage=covered / sum(map(len, self._viewed.values())),
                filler_share=card.filler / card.slots if card.slots else None,
                latency=card.latency.summary(),
            )
        return strategies


def _hits_and_reciprocals(card: Scorecard) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    ranks = np.array(card.ranks, np.float64)
    hits = (ranks > 0).astype(np.float64)
    return hits, hits / np.maximum(ranks, 1)


def _mean(values: NDArray[np.float64]) -> float | None:
    return float(values.mean()) if len(values) else None
