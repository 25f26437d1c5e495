"""Turns a strategy's ranking into an answer, the same way for every strategy.

Pins take their slots first. Then come the strategy's picks and after them filler, in the order that boosts leave
them in. A story gets one slot, and the list keeps to the open page's language, while others are to be had.
"""

from itertools import chain, islice

from edgerec.domain.requests import Answer, StoryMate
from edgerec.kernels.picks import Pick
from edgerec.kernels.slate import Slate
from edgerec.recommend.boosts import boosted
from edgerec.recommend.exploration import explore
from edgerec.recommend.filler import filler, older_articles
from edgerec.recommend.given_lists import rank_given
from edgerec.recommend.lookup import Lookup
from edgerec.recommend.strategies import Strategy

# How many picks that do not fit the list a ranking may give before the next source takes over.
PATIENCE = 300
MOST_SOURCES = 10


class Reranking:
    def __init__(self, lookup: Lookup, strategy: Strategy, arm: str | None) -> None:
        self.lookup, self._strategy, self._arm = lookup, strategy, arm
        if strategy.has_window and lookup.request.window:
            lookup.eligibility.fresh_since = lookup.eligibility.oldest
        catalogue, content = self._catalogue, self._content = lookup.sources.catalogue, lookup.sources.features.content
        self.slate = Slate(catalogue.columns, lookup.eligibility, content.library.analyses, lookup.rules.max_premium)
        # What exploration pushed out of the last slot.
        self.displaced = 0

    def answer(self) -> Answer:
        lookup, strategy, slate = self.lookup, self._strategy, self.slate
        if lookup.request.articles is not None:
            return rank_given(lookup, strategy, self._arm, lookup.request.articles)
        rules, limit, picks = lookup.rules, lookup.request.limit, slate.picks
        pins = self._pins() if rules.pins else {}
        room, mask = limit - len(pins), lookup.eligibility
        is_full = self._fill(room)
        if not is_full and mask.has_met_other_language:
            slate.take_repeats(room)
            mask.language = 0
            is_full = self._fill(room)
        if not is_full:
            self._take_the_rest(room, min(rules.min_count - len(pins), room))
        elif strategy.explores and picks and lookup.sources.features.feedback.exists(lookup.now):
            self._explore()
        for slot in pins:
            picks.insert(slot - 1, pins[slot])
        offers = slate.offers(self._catalogue.descriptions, lookup.sources.in_words)
        if lookup.request.explain and lookup.explanations:
            for pick, offer in zip(picks, offers, strict=True):
                offer.signals = lookup.explanations.signals(pick.article)
        if strategy.lists_sources:
            for offer in offers:
                offer.sources = self._other_sources(offer.id)
        return Answer(strategy.name, offers, slate.fillers, self._arm, slate.fingerprints())

    def _fill(self, room: int) -> bool:
        lookup, depth = self.lookup, self.lookup.request.limit + PATIENCE
        ranked = islice(self._strategy.rank(lookup), depth)
        if lookup.rules.has_factors:
            return self.slate.take(boosted(lookup, chain(ranked, filler(lookup, depth))), room)
        return self.slate.take(ranked, room) or self.slate.take(filler(lookup, depth), room)

    def _pins(self) -> dict[int, Pick]:
        lookup, pins = self.lookup, dict[int, Pick]()
        for slot, entries in lookup.rules.pins.items():
            if slot > lookup.request.limit:
                break
            for entry in entries:
                article = self._catalogue.numbers.get(entry.rule.article or "", 0)
                if lookup.eligibility.allows_pin(article):
                    lookup.eligibility.exclude(self._catalogue.columns.keys[article])
                    self.slate.count_in(article)
                    pins[slot] = Pick(article, 0.0, "pinned by an editor", "pin")
                    break
        return pins

    def _take_the_rest(self, room: int, least: int) -> None:
        """Second articles of a story, and then, to reach a widget's minimum, those past `fresh_for`."""
        self.slate.take_repeats(room)
        if len(self.slate.picks) < least:
            self.slate.take(older_articles(self.lookup), least, by_story=False)

    def _explore(self) -> None:
        lookup, picks = self.lookup, self.slate.picks
        if (pick := explore(lookup, self._fits)) and not any(each.origin == "filler" for each in picks):
            self.displaced, picks[-1] = picks[-1].article, pick

    def _fits(self, article: int) -> bool:
        return self.slate.fits(article) and self.lookup.rules.index.factor(article) >= 1

    def _other_sources(self, article_id: str) -> list[StoryMate]:
        catalogue, story = self._catalogue, self._content.story_mates(article_id)
        if len(story) == 1:
            return []
        mates = (catalogue.numbers[id] for id in story[:-PATIENCE:-1] if id != article_id)
        sources = []
        for mate in islice(filter(self.lookup.eligibility.allows, mates), MOST_SOURCES):
            known = catalogue.descriptions[mate]
            sources.append(StoryMate(catalogue.ids[mate], known.title, known.url, known.source))
        return sources
