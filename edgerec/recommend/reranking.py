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
from edgerec.recommend.lookup import Lookup, Pick
from edgerec.recommend.strategies import Strategy

# How many picks that do not fit the list a ranking may give before the next source takes over.
PATIENCE = 300
MOST_SOURCES = 10


class Reranking:
    def __init__(self, lookup: Lookup, strategy: Strategy, arm: str | None) -> None:
        self.lookup, self._strategy, self._arm = lookup, strategy, arm
        self._catalogue, self._content = lookup.sources.catalogue, lookup.sources.features.content
        self._offers: list[Offer] = []
        self._seen: set[int] = set()
        self._stories: set[str] = set()
        self._premium = self._fillers = 0
        # Eligible, but of a story that the list already has, or past the cap on premium articles.
        self.repeats: list[Pick] = []
        self.over_the_cap: list[int] = []
        # What exploration pushed out of the last slot.
        self.displaced: str | None = None

    def answer(self) -> Answer:
        lookup, strategy, offers = self.lookup, self._strategy, self._offers
        rules, depth = lookup.rules, lookup.request.limit + PATIENCE
        pins = self._pins() if rules.pins else {}
        room = lookup.request.limit - len(pins)
        picks = islice(strategy.rank(lookup), depth)
        if rules.has_factors:
            self._take(boosted(lookup, chain(picks, filler(lookup, depth))), room)
        elif not self._take(picks, room):
            self._take(filler(lookup, depth), room)
        odds = self._explore() if strategy.explores and 0 < len(offers) == room and not self._fillers else None
        if len(offers) < room:
            self._take_the_rest(room, min(rules.min_count - len(pins), room))
        last = offers[-1] if offers else None
        for slot, offer in pins.items():
            offers.insert(slot - 1, offer)
        if strategy.lists_sources:
            for offer in offers:
                offer.sources = self._other_sources(offer.id)
        probabilities = None if odds is None else tuple([odds if offer is last else 1.0 for offer in offers])
        return Answer(strategy.name, offers, self._fillers, self._arm, probabilities)

    def _pins(self) -> dict[int, Offer]:
        lookup, pins = self.lookup, dict[int, Offer]()
        for slot, rules in lookup.rules.pins.items():
            if slot > lookup.request.limit:
                break
            for rule in rules:
                article = self._catalogue.numbers.get(rule.article or "", 0)
                if lookup.eligibility.allows_pin(article):
                    lookup.eligibility.exclude(self._catalogue.columns.keys[article])
                    self._stories.add(self._content.story_of(self._catalogue.ids[article]))
                    self._premium += self._catalogue.columns.premium(article)
                    pins[slot] = self._offer(Pick(article, 0.0, "pinned by an editor", "pin"))
                    break
        return pins

    def _take(self, picks: Iterable[Pick], room: int, by_story: bool = True) -> bool:
        """Says whether the list is full."""
        offers, seen, ids = self._offers, self._seen, self._catalogue.ids
        analyses, is_capped = self._content.library.analyses, self.lookup.rules.max_premium is not None
        for pick in picks if len(offers) < room else ():
            article = pick.article
            if article in seen:
                continue
            seen.add(article)
            if is_capped and self._is_over_the_cap(article):
                self.over_the_cap.append(article)
                continue
            if analyses and by_story and (analysis := analyses.get(ids[article])):
                if analysis.story in self._stories:
                    self.repeats.append(pick)
                    continue
                self._stories.add(analysis.story)
            if is_capped:
                self._premium += self._catalogue.columns.premium(article)
            offers.append(self._offer(pick))
            if len(offers) == room:
                break
        return len(offers) >= room

    def _is_over_the_cap(self, article: int) -> bool:
        cap = self.lookup.rules.max_premium
        return cap is not None and self._premium >= cap and self._catalogue.columns.premium(article)

    def _take_the_rest(self, room: int, least: int) -> None:
        """Second articles of a story, and then, to reach a widget's minimum, those past `fresh_for`."""
        self._seen.difference_update(pick.article for pick in self.repeats)
        self._take(self.repeats, room, by_story=False)
        if len(self._offers) < least:
            self._take(older_articles(self.lookup), least, by_story=False)

    def _explore(self) -> float | None:
        """Returns the probability of what the last slot then holds."""
        lookup = self.lookup
        if not (lookup.settings.explore and lookup.sources.features.feedback.exists(lookup.now)):
            return None
        pick, probability = explore(lookup, self._fits)
        if pick:
            self.displaced = self._offers[-1].id
            self._offers[-1] = self._offer(pick)
        return probability

    def _fits(self, article: int) -> bool:
        if article in self._seen or self._is_over_the_cap(article) or self.lookup.rules.index.factor(article) < 1:
            return False
        return self._content.story_of(self._catalogue.ids[article]) not in self._stories

    def _offer(self, pick: Pick) -> Offer:
        known, explanations = self._catalogue.descriptions[pick.article], self.lookup.explanations
        offer = Offer(self._catalogue.ids[pick.article], pick.score, pick.reason, known.title, known.url, known.image)
        if pick.origin == "filler":
            offer.filler = True
            self._fillers += 1
        if explanations is not None:
            offer.signals = explanations.get(pick.article, {})
        return offer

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
