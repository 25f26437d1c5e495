"""Turns a strategy's ranking into an answer, the same way for every strategy.

Pins take their slots first. Then come the strategy's picks and after them filler, less what is not
eligible, in the order that boosts leave them in. A story gets one slot while others are to be had.
"""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import chain, filterfalse, islice, takewhile

from edgerec.engine import exploration
from edgerec.engine.eligibility import Eligibility, ruled_out_for
from edgerec.events import Answer, Offer
from edgerec.strategies.base import Context, Pick, Strategy

# How many ineligible picks a ranking may offer before the next source takes over.
PATIENCE = 200
MOST_SOURCES = 10
FILLER = "filler: "
BOOSTED = "boosted by an editor"
UNRANKED = 50
PINNED = "pinned by an editor"


class Selection:
    def __init__(self, context: Context, eligibility: Eligibility, strategy: Strategy, arm: str | None) -> None:
        self._strategy, self._arm = strategy, arm
        self.context, self.eligibility, self._rules = context, eligibility, eligibility.rules
        self._articles, self._content = context.articles, context.signals.content
        self._depth = context.request.limit + len(eligibility.ruled_out) + PATIENCE
        self._offers: list[Offer] = []
        self._stories: set[str] = set()
        self._premium = self._fillers = 0
        # Eligible, but of a story that the list already has, or past the cap on premium articles.
        self.repeats: list[Pick] = []
        self.over_the_cap: list[str] = []
        # What exploration pushed out of the last slot.
        self.displaced: str | None = None

    def answer(self) -> Answer:
        context, strategy, rules, offers = self.context, self._strategy, self._rules, self._offers
        pins = self._pins() if rules.pins else {}
        room = context.request.limit - len(pins)
        picks: Iterator[Pick] = chain(islice(strategy.rank(context), self._depth), self._filler())
        if rules.factors or rules.label_factors:
            self._take(self._boosted(picks), room, are_checked=True)
        else:
            self._take(picks, room)
        odds = self._explore() if strategy.explores and 0 < len(offers) == room and not self._fillers else None
        if len(offers) < room:
            self._make_do(room, min(rules.min_count - len(pins), room))
        last = offers[-1] if offers else None
        for slot, offer in pins.items():
            offers.insert(slot - 1, offer)
        if strategy.lists_sources:
            # The eligibility's own set has grown by every pick that was looked at.
            ruled_out = ruled_out_for(context.request, context.reader)
            for offer in offers:
                offer.sources = self._other_sources(offer.id, ruled_out)
        probabilities = None if odds is None else tuple([odds if offer is last else 1.0 for offer in offers])
        return Answer(strategy.name, offers, self._fillers, self._arm, probabilities)

    def offers_for_anyone(self) -> list[Offer]:
        """The strategy's own picks, as far as leaving some of them out would not change the rest."""
        rules, limit = self._rules, self.context.request.limit
        if not (rules.pins or rules.factors or rules.label_factors or self.context.settings.sections != "any"):
            self._take(islice(self._strategy.rank(self.context), 2 * limit), limit)
        return [] if self.repeats or rules.max_premium < limit else self._offers

    def _pins(self) -> dict[int, Offer]:
        request, pins = self.context.request, dict[int, Offer]()
        barred = {request.article, *request.exclude}
        for slot, rules in self._rules.pins.items():
            if slot > request.limit:
                break
            for rule in rules:
                if rule.article and rule.article not in barred and not self.eligibility.objection(rule.article, True):
                    barred.add(rule.article)
                    self.eligibility.ruled_out.add(rule.article)
                    self._stories.add(self._content.story_of(rule.article))
                    pins[slot] = self._offer(rule.article, 0.0, PINNED)
                    break
        return pins

    def _boosted(self, picks: Iterator[Pick]) -> Iterator[Pick]:
        """A factor divides an article's rank. Each pick is let go once no later one could pass it.

        An article with a boost of its own ranks at worst UNRANKED, so a large factor brings in any.
        """
        rules, articles, eligibility, rank = self._rules, self._articles, self.eligibility, 0
        ruled_out, objection, greatest = eligibility.ruled_out, eligibility.objection, rules.greatest_factor
        waiting: list[tuple[float, int, Pick]] = []
        for factor, article in rules.boosts:
            # Those whose boost is too small to bring them into this list are left to the ranking.
            if UNRANKED / factor > self.context.request.limit:
                break
            if eligibility.allows(article):
                waiting.append((UNRANKED / factor, 0, (article, 0.0, BOOSTED)))
        given: set[str] = set()
        # None marks the end, after which nothing can be passed.
        for pick in chain(picks, (None,)):
            if pick and pick[0] not in ruled_out and not objection(pick[0]):
                ruled_out.add(pick[0])
                rank += 1
                heappush(waiting, (rank / rules.factor(articles[pick[0]]), -rank, pick))
            while waiting and (not pick or waiting[0][0] < (rank + 1) / greatest or len(waiting) > PATIENCE):
                first = heappop(waiting)[2]
                if first[0] not in given:
                    given.add(first[0])
                    yield first

    def _take(self, picks: Iterable[Pick], room: int, are_checked: bool = False, by_story: bool = True) -> None:
        offers, ruled_out, objection = self._offers, self.eligibility.ruled_out, self.eligibility.objection
        analyses = self._content.library.analyses if by_story else {}
        for pick in picks if len(offers) < room else ():
            article = pick[0]
            if not are_checked and (article in ruled_out or objection(article)):
                continue
            ruled_out.add(article)
            if self._premium >= self._rules.max_premium and self._articles[article].premium:
                self.over_the_cap.append(article)
                continue
            if article in analyses:
                if analyses[article].story in self._stories:
                    self.repeats.append(pick)
                    continue
                self._stories.add(analyses[article].story)
            offers.append(self._offer(*pick))
            if len(offers) == room:
                return

    def _is_at_cap(self, article: str) -> bool:
        return self._premium >= self._rules.max_premium and self._articles[article].premium

    def _make_do(self, room: int, least: int) -> None:
        """Second articles of a story, and then, to reach a widget's minimum, those past `fresh_for`."""
        self._take(self.repeats, room, are_checked=True, by_story=False)
        if len(self._offers) < least:
            oldest = self.eligibility.fresh_since = self.eligibility.oldest
            self._take(self._newest_since(oldest, "an older article"), least, by_story=False)

    def _explore(self) -> float | None:
        """Returns the probability of what the last slot then holds."""
        context = self.context
        if not (context.settings.explore and context.signals.feedback.exists(context.now)):
            return None

        def fits(article: str) -> bool:
            is_welcome = not self._is_at_cap(article) and self._rules.factor(self._articles[article]) >= 1
            return is_welcome and self._content.story_of(article) not in self._stories

        article, probability = exploration.explore(context, context.settings.explore, fits)
        if article:
            self.displaced = self._offers[-1].id
            self._offers[-1] = self._offer(article, 0.0, exploration.REASON)
        return probability

    def _offer(self, article_id: str, score: float, reason: str) -> Offer:
        article, context = self._articles[article_id], self.context
        self._premium += article.premium
        self._fillers += not score and reason.startswith(FILLER)
        signals = context.explanations.get(article_id, {}) if context.request.explain else None
        return Offer(article_id, score, reason, article.title, article.url, article.image, signals)

    def _other_sources(self, article_id: str, ruled_out: set[str]) -> list[dict[str, str | None]]:
        mates = reversed(self._content.story_mates(article_id)[-PATIENCE:])
        others = (id for id in mates if id != article_id and id not in ruled_out)
        eligible = islice(filterfalse(self.eligibility.objection, others), MOST_SOURCES)
        return [
            {"id": mate.id, "title": mate.title, "url": mate.url, "source": mate.source}
            for mate in map(self._articles.__getitem__, eligible)
        ]

    def _filler(self) -> Iterator[Pick]:
        """An eligible article is fresh, still read, or has a shelf life, so the last three sources miss none."""
        context = self.context
        for article, _ in islice(context.signals.votes.best(), self._depth):
            yield article, 0.0, FILLER + "popular now"
        yield from self._newest_since(context.fresh_since, "recently published")
        for article, _ in islice(context.signals.onward.best(), context.settings.still_read):
            yield article, 0.0, FILLER + "still being read"
        for article in self._rules.lives:
            yield article, 0.0, FILLER + "within its shelf life"

    def _newest_since(self, oldest: int, reason: str) -> Iterator[Pick]:
        tag, newest = self.context.request.tag, self.context.newest(self.eligibility.only_category)
        if tag:
            newest = ((id, self._articles[id].born) for id in self._content.labelled.get(tag, ()))
        return ((article, 0.0, FILLER + reason) for article, _ in takewhile(lambda entry: entry[1] >= oldest, newest))
