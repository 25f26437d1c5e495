"""The counts and the model behind `blend` and `also-read`.

Just before a view is counted, the model is asked what it would have offered where that reader stood,
and takes one step toward what they chose. So it learns from views alone. Steps are paid from a budget
that the events fill, which bounds their cost at any event rate and is the same in every replay.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import exp2

import numpy as np
from numpy.typing import NDArray

from edgerec.config import PublisherSettings
from edgerec.signals.article import Article
from edgerec.signals.blend.active import ActiveArticles
from edgerec.signals.blend.associations import Associations
from edgerec.signals.blend.evidence import INPUTS, PRIORS, Evidence
from edgerec.signals.blend.features import EARLIER_READS, NEXT_SLOW, READ_EARLIER, READ_LATER, TABLES
from edgerec.signals.blend.kinds import Floats, Sources, Table
from edgerec.signals.blend.model import Model
from edgerec.signals.blend.pace import TrafficClock
from edgerec.signals.situation import Situation
from edgerec.state import Kept, Stateful
from edgerec.times import SECOND

CANDIDATES = 48
MOST_SAVED_STEPS = 1000
# A site with one view in this time learns from all of them.
QUIET_GAP = 10 * SECOND
# Of a view that one of our own lists brought about.
CAUSED_WEIGHT = 0.1
# Lists are mostly asked for on an article, so only one in this many first pages of a visit is learned from.
ENTRY_SAMPLING = 16
ENTRY_TABLES = [table for table in TABLES if table.counts_entries]


class Blend(Stateful):
    clock: Kept[TrafficClock]
    active: Kept[ActiveArticles]
    associations: Kept[Associations]
    model: Kept[Model]
    saved_steps: Kept[float]
    entries: Kept[int]

    def __init__(self, settings: PublisherSettings, sources: Sources) -> None:
        self.clock = TrafficClock()
        self.active = ActiveArticles(settings.active_articles)
        self.associations = Associations({table.name: table.most_keys(settings) for table in (*TABLES, READ_EARLIER)})
        self.model = Model(list(INPUTS), PRIORS)
        self.saved_steps, self.entries = MOST_SAVED_STEPS, 0
        self._sources, self._articles = sources, sources.articles
        self._learn_share, self._learn_every = settings.learn_share, settings.learn_every

    def on_view(self, article: Article, before: Situation, vote: float) -> None:
        lateness = self._advance(before.time)
        self.entries += before.page is None
        if self.saved_steps >= 1 and (before.page or self.entries % ENTRY_SAMPLING == 0):
            self._learn(article.id, before)
        self._count(article, before, 1.0, vote, lateness)

    def on_caused_view(self, article: Article, before: Situation, vote: float) -> None:
        """That we offered an article is no proof that it is good. Its clicks tell that, through its trend."""
        self._count(article, before, CAUSED_WEIGHT, CAUSED_WEIGHT * vote, self._advance(before.time))

    def on_our_click(self, chosen: str, situation: Situation, shown: tuple[str, ...], rates: list[float]) -> None:
        """Learns from the choice among what was shown, with each position's advantage taken off."""
        slots = list(filter(None, map(self.active.slots.get, shown)))
        if self.saved_steps >= 1 and 1 < len(slots) == len(shown) == len(set(slots)):
            self.saved_steps -= 1
            evidence = self._evidence(situation)
            evidence.take_these(slots)
            self.model.learn(evidence.inputs(), shown.index(chosen), np.log(rates, dtype=np.float32))

    def activate(self, articles: Iterable[str]) -> None:
        """Lets articles that nobody has read yet be candidates."""
        for article in articles:
            if article not in self.active.slots:
                self._admit(self._articles[article])

    def on_engage(self, article: Article, situation: Situation, vote: float) -> None:
        self._count(article, situation, vote, vote, self._advance(situation.time))

    def on_article_change(self, article_id: str) -> None:
        if article_id in self.active.slots and article_id in self._articles:
            self.active.describe(self.active.slots[article_id], self._articles[article_id])

    def rank(
        self,
        situation: Situation,
        ruled_out: set[str],
        limit: int,
        explanations: dict[str, dict[str, float]] | None,
    ) -> Iterator[tuple[str, float, str]]:
        """Candidates, best first, each with its chance of being the one chosen, and a reason."""
        evidence = self._evidence(situation)
        evidence.take_best(max(CANDIDATES, 2 * limit), ruled_out)
        if not len(evidence.slots):
            return
        inputs = evidence.inputs()
        scores = self.model.score(inputs)
        order = scores.argsort()[::-1].tolist()
        odds = np.exp(scores - scores[order[0]])
        chances, slots, reason = (
            (odds / np.add.reduce(odds)).tolist(),
            evidence.slots.tolist(),
            evidence.reasons(inputs),
        )
        page = self._articles.get(situation.page or "")
        page_name = (page and page.title) or situation.page or ""
        parts = None if explanations is None else self.model.contributions(inputs)
        for column in order:
            article = self.active.ids[slots[column]]
            if explanations is not None and parts is not None:
                explanations[article] = _by_feature(parts[:, column] - parts.mean(axis=1))
            yield article, chances[column], reason(column).replace("{page}", page_name)

    def also_read(self, articles: Sequence[str]) -> Iterator[tuple[str, float]]:
        """What the readers of these articles read besides, by fading votes."""
        return self._strongest(self._summed((READ_LATER, READ_EARLIER), articles))

    def read_after(self, article: str) -> Iterator[tuple[str, float]]:
        """What was opened right after this article of late, with each one's share."""
        counts = self._summed([NEXT_SLOW], [article])
        return self._strongest(counts / (counts.sum() or 1))

    def _summed(self, tables: Sequence[Table], keys: Sequence[str]) -> NDArray[np.float64]:
        slots, counts = self.associations.look_up(
            [*tables] * len(keys), [key for key in keys for _ in tables], self.clock.tick
        )
        return np.bincount(slots.ravel(), counts.ravel(), len(self.active.ids)).astype(np.float64, copy=False)

    def _strongest(self, by_slot: NDArray[np.float64]) -> Iterator[tuple[str, float]]:
        slots = (by_slot[1:] > 0).nonzero()[0] + 1
        return (
            (self.active.ids[slot], float(by_slot[slot])) for slot in slots[(-by_slot[slots]).argsort(kind="stable")]
        )

    def _advance(self, time: int) -> float:
        """Each view earns a share of a step: more on a quiet site, and less on a very busy one."""
        gap = self.clock.mean_gap
        earned = min(max(self._learn_share, gap / QUIET_GAP), gap / self._learn_every)
        self.saved_steps = min(self.saved_steps + earned, MOST_SAVED_STEPS)
        return self.clock.advance(time)

    def _evidence(self, situation: Situation) -> Evidence:
        return Evidence(self.active, self.associations, self.clock.tick, situation, self._sources)

    def _learn(self, chosen: str, before: Situation) -> None:
        slot = self.active.slots.get(chosen)
        if slot is None or chosen in before.read:
            return
        self.saved_steps -= 1
        evidence = self._evidence(before)
        evidence.take_best(CANDIDATES, (*before.read, *before.recent[:1]))
        slots = evidence.slots.tolist()
        if slot in slots and len(slots) > 1:
            self.model.learn(evidence.inputs(), slots.index(slot))

    def _count(self, article: Article, before: Situation, weight: float, vote: float, lateness: float) -> None:
        slot = self.active.slots.get(article.id) or self._admit(article)
        tick, add = self.clock.tick, self.associations.add
        self.active.count(slot, weight, before.page is not None, tick, lateness)
        for table in TABLES if before.page else ENTRY_TABLES:
            amount = vote if table.by_votes else weight
            add(
                table,
                table.keys(before),
                slot,
                amount * exp2(-lateness / table.half_life) if lateness else amount,
                tick,
            )
        for earlier in filter(None, map(self.active.slots.get, before.recent[:EARLIER_READS])):
            add(READ_EARLIER, (article.id,), earlier, vote * exp2(-lateness / READ_EARLIER.half_life), tick)

    def _admit(self, article: Article) -> int:
        if self.active.is_full:
            self.associations.forget(self.active.evict())
        return self.active.admit(article)


def _by_feature(parts: Floats) -> dict[str, float]:
    """How far each feature moves a candidate's log-odds from the average candidate's, the largest first."""
    sums = defaultdict[str, float](float)
    for feature, part in zip(INPUTS.values(), parts.tolist(), strict=True):
        sums[feature] += part
    largest = sorted(sums.items(), key=lambda entry: -abs(entry[1]))
    return {feature: round(part, 3) for feature, part in largest if abs(part) >= 0.0005}
