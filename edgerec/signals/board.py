"""All of one publisher's signals, and which events feed each.

Only events that count arrive here: the publisher has already dropped a reader's repeats.
"""

from collections.abc import Mapping

from edgerec.config import PublisherSettings
from edgerec.events import Click, Shown
from edgerec.signals.article import Article
from edgerec.signals.blend import Blend
from edgerec.signals.blend.kinds import Sources
from edgerec.signals.content import Content
from edgerec.signals.decayed import DecayedCounter
from edgerec.signals.feedback import Feedback
from edgerec.signals.promotion import Promotion
from edgerec.signals.ranking import GroupOf
from edgerec.signals.situation import Situation
from edgerec.signals.windows import CountWindow, TimeWindow
from edgerec.state import Kept, Stateful
from edgerec.times import HOUR

# `rising` compares half-lives this many times shorter and longer than that of `popular`.
RISING_SPREAD = 4
ONWARD_HALF_LIFE = HOUR
# One reader going on to an article keeps it alive for a day at most.
_LEAST_ONWARD = 2.0**-24


class Signals(Stateful):
    views: Kept[CountWindow]
    clicks: Kept[TimeWindow]
    votes: Kept[DecayedCounter]
    fast_votes: Kept[DecayedCounter]
    slow_votes: Kept[DecayedCounter]
    onward: Kept[DecayedCounter]
    content: Kept[Content]
    promotion: Kept[Promotion]
    feedback: Kept[Feedback]
    blend: Kept[Blend]

    def __init__(self, settings: PublisherSettings, articles: Mapping[str, Article], category_of: GroupOf) -> None:
        self.views = CountWindow(settings.view_window, category_of)
        self.clicks = TimeWindow(settings.click_window)
        self.votes = DecayedCounter(settings.half_life)
        self.fast_votes = DecayedCounter(settings.half_life // RISING_SPREAD + 1)
        self.slow_votes = DecayedCounter(settings.half_life * RISING_SPREAD)
        # Clicks, and views that came from another article.
        self.onward = DecayedCounter(ONWARD_HALF_LIFE)
        self.content = Content(settings, articles)
        self.promotion = Promotion(settings, articles)
        self.feedback = Feedback(str(settings.team) or None)
        self.blend = Blend(settings, Sources(articles, self.promotion, self.content))

    def on_view(self, article: Article, reader: str | None, before: Situation, weight: float) -> None:
        """`weight` is that of the reader's vote: 0 for a bot."""
        self.views.add(article.id, before.time)
        if weight:
            self._vote(article.id, before.time, weight)
            if before.page:
                self.onward.add(article.id, before.time)
            if self.feedback.awaited and self.feedback.claim_view(reader, article.id, before.time):
                self.blend.on_caused_view(article, before, weight)
            else:
                self.blend.on_view(article, before, weight)

    def on_engage(self, article: Article, situation: Situation, weight: float) -> None:
        if weight:
            self._vote(article.id, situation.time, weight)
            self.blend.on_engage(article, situation, weight)

    def _vote(self, article: str, time: int, weight: float) -> None:
        self.votes.add(article, time, weight)
        self.fast_votes.add(article, time, weight)
        self.slow_votes.add(article, time, weight)

    def on_shown(self, shown: Shown) -> None:
        self.promotion.on_shown(shown)
        self.feedback.on_shown(shown)
        self.blend.activate(shown.articles)

    def on_click(self, click: Click, situation: Situation) -> None:
        self.clicks.add(click.article, click.time)
        self.onward.add(click.article, click.time)
        if shown := self.feedback.on_click(click):
            self.blend.on_our_click(click.article, situation, shown.articles, self.promotion.position_rates(shown))

    def on_description(self, article: Article, text: str | None, vector: Mapping[str, float] | None) -> None:
        self.content.analyse(article, text, vector)
        self.views.counts.regroup(article.id)
        self.blend.on_article_change(article.id)

    def on_eviction(self, article: Article) -> None:
        self.content.forget(article)
        self.views.counts.regroup(article.id)

    def is_still_read(self, article: str, now: int, among: int) -> bool:
        """Whether readers have lately been going on to this article."""
        return self.onward.is_among_best(article, among) and self.onward.value(article, now) >= _LEAST_ONWARD

    def settle(self) -> None:
        for ranking in (self.views.counts, self.clicks.counts, self.votes, self.fast_votes, self.onward):
            if ranking.is_in_use:
                ranking.settle()
        self.promotion.settle()
