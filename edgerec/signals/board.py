"""All of one publisher's signals, and which events feed each.

Only events that count arrive here: the publisher has already dropped a reader's repeats.
"""

from edgerec.config import PublisherSettings
from edgerec.signals.article import Article
from edgerec.signals.decayed import DecayedCounter
from edgerec.signals.ranking import GroupOf
from edgerec.signals.windows import CountWindow, TimeWindow
from edgerec.state import Kept, Stateful
from edgerec.times import HOUR

ONWARD_HALF_LIFE = HOUR
# One reader going on to an article keeps it alive for a day at most.
_LEAST_ONWARD = 2.0**-24


class Signals(Stateful):
    views: Kept[CountWindow]
    clicks: Kept[TimeWindow]
    votes: Kept[DecayedCounter]
    onward: Kept[DecayedCounter]

    def __init__(self, settings: PublisherSettings, category_of: GroupOf) -> None:
        self._settings = settings
        self.views = CountWindow(settings.view_window, category_of)
        self.clicks = TimeWindow(settings.click_window)
        self.votes = DecayedCounter(settings.half_life)
        # Clicks, and views that came from another article.
        self.onward = DecayedCounter(ONWARD_HALF_LIFE)

    def on_view(self, article: Article, time: int, previous: str | None) -> None:
        self.views.add(article.id, time)
        self.votes.add(article.id, time)
        if previous:
            self.onward.add(article.id, time)

    def on_click(self, article: Article, time: int) -> None:
        self.clicks.add(article.id, time)
        self.onward.add(article.id, time)

    def on_new_category(self, article: str) -> None:
        self.views.counts.regroup(article)

    def is_still_read(self, article: str, now: int) -> bool:
        """Whether readers have lately been going on to this article."""
        return (
            self.onward.is_among_best(article, self._settings.still_read)
            and self.onward.value(article, now) >= _LEAST_ONWARD
        )

    def settle(self) -> None:
        for ranking in (self.views.counts, self.clicks.counts, self.votes, self.onward):
            ranking.settle()
