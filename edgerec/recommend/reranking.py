"""Turns a strategy's ranking into an answer, the same way for every strategy.

Pins take their slots first. Then come the strategy's picks and after them filler, in the order that boosts leave
them in. A story gets one slot while others are to be had.
"""

from collections.abc import Iterable
from itertools import chain, islice

from edgerec.events import Answer, Offer
from edgerec.recommend.boosts import boosted
from edgerec.recommend.exploration import explore
from edgerec.recommend.filler import filler, older_articles
from edgerec.recommend.lookup import Lookup
from edgerec.recommend.pick import Pick
from edgerec.recommend.strategies import Strategy

# How many picks that do not fit the list a ranking may give before the next source takes over.
PATIENCE = 300
MOST_SOURCES = 10


class Reranking:
    def __init__(self, lookup: Lookup, strategy: Strategy, arm: str | None) -> None:
        self.lookup, self._strategy, self._arm = lookup, strategy, arm
        self._catalogue, self._content = lookup.sources.catalogue, lookup.sources.features.content
        self._picks: list[Pick] = []
        self._seen: set[int] = set()
        self._stories: set[str] = set()
        self._premium = 0
        # Eligible, but of a story that the list already has, or past the cap on premium articles.
        self.repeats: list[Pick] = []
        self.over_the_cap: list[int] = []
        # What exploration pushed out of the last slot.
        self.displaced = 0

    def answer(self) -> Answer:
        lookup, strategy, picks = self.lookup, self._strategy, self._picks
        rules, limit = lookup.rules, lookup.request.limit
        pins = self._pins() if rules.pins else {}
        room, ranked = limit - len(pins), islice(strategy.rank(lookup), limit + PATIENCE)
        if rules.has_factors:
            self._take(boosted(lookup, chain(ranked, filler(lookup, limit + PATIENCE))), room)
        else:
            self._take(ranked, room)
            if len(picks) < room:
                self._take(filler(lookup, limit + PATIENCE), room)
        odds = None
        if len(picks) < room:
            self._take_the_rest(room, min(rules.min_count - len(pins), room))
        elif strategy.explores and picks and lookup.sources.features.feedback.exists(lookup.now):
            odds = self._explore()
        last = picks[-1] if picks else None
        for slot in pins:
            picks.insert(slot - 1, pins[slot])
        probabilities = None if odds is None else tuple([odds if pick is last else 1.0 for pick in picks])
        return self._as_answer(probabilities)

    def _pins(self) -> dict[int, Pick]:
        lookup, pins = self.lookup, dict[int, Pick]()
        for slot, rules in lookup.rules.pins.items():
            if slot > lookup.request.limit:
                break
            for rule in rules:
                article = self._catalogue.numbers.get(rule.article or "", 0)
                if lookup.eligibility.allows_pin(article):
                    lookup.eligibility.exclude(self._catalogue.columns.keys[article])
                    self._stories.add(self._content.story_of(self._catalogue.ids[article]))
                    self._premium += self._catalogue.columns.premium(article)
                    pins[slot] = Pick(article, 0.0, "pinned by an editor", "pin")
                    break
        return pins

    def _take(self, offered: Iterable[Pick], room: int, by_story: bool = True) -> None:
        picks, seen = self._picks, self._seen
        analyses, is_capped = self._content.library.analyses, self.lookup.rules.max_premium is not None
        for pick in offered if len(picks) < room else ():
            article = pick.article
            if article in seen:
                continue
            seen.add(article)
            if is_capped and self._is_over_the_cap(article):
                self.over_the_cap.append(article)
                continue
            if analyses and by_story and (analysis := analyses.get(self._catalogue.ids[article])):
                if analysis.story in self._stories:
                    self.repeats.append(pick)
                    continue
                self._stories.add(analysis.story)
            if is_capped:
                self._premium += self._catalogue.columns.premium(article)
            picks.append(pick)
            if len(picks) == room:
                return

    def _is_over_the_cap(self, article: int) -> bool:
        cap = self.lookup.rules.max_premium
        return cap is not None and self._premium >= cap and self._catalogue.columns.premium(article)

    def _take_the_rest(self, room: int, least: int) -> None:
        """Second articles of a story, and then, to reach a widget's minimum, those past `fresh_for`."""
        self._seen.difference_update(pick.article for pick in self.repeats)
        self._take(self.repeats, room, by_story=False)
        if len(self._picks) < least:
            self._take(older_articles(self.lookup), least, by_story=False)

    def _explore(self) -> float | None:
        """Returns the probability of what the last slot then holds."""
        lookup = self.lookup
        if not lookup.settings.explore or any(pick.origin == "filler" for pick in self._picks):
            return None
        pick, probability = explore(lookup, self._fits)
        if pick:
            self.displaced, self._picks[-1] = self._picks[-1].article, pick
        return probability

    def _fits(self, article: int) -> bool:
        if article in self._seen or self._is_over_the_cap(article) or self.lookup.rules.index.factor(article) < 1:
            return False
        return self._content.story_of(self._catalogue.ids[article]) not in self._stories

    def _as_answer(self, probabilities: tuple[float, ...] | None) -> Answer:
        ids, descriptions, offers, fillers = self._catalogue.ids, self._catalogue.descriptions, [], 0
        for pick in self._picks:
            known, is_filler = descriptions[pick.article], pick.origin == "filler"
            offers.append(
                Offer(ids[pick.article], pick.score, pick.reason, known.title, known.url, known.image, is_filler)
            )
            fillers += is_filler
        if self.lookup.explanations is not None:
            for pick, offer in zip(self._picks, offers, strict=True):
                offer.signals = self.lookup.explanations.get(pick.article, {})
        if self._strategy.lists_sources:
            for offer in offers:
                offer.sources = self._other_sources(offer.id)
        return Answer(self._strategy.name, offers, fillers, self._arm, probabilities)

    def _other_sources(self, article_id: str) -> list[dict[str, str | None]]:
        catalogue = self._catalogue
        mates = (
            catalogue.numbers[id] for id in self._content.story_mates(article_id)[:-PATIENCE:-1] if id != article_id
        )
        sources = []
        for mate in islice(filter(self.lookup.eligibility.allows, mates), MOST_SOURCES):
            known = catalogue.descriptions[mate]
            sources.append({"id": catalogue.ids[mate], "title": known.title, "url": known.url, "source": known.source})
        return sources
