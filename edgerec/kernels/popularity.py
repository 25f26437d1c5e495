"""A publisher's sorted counters, and which events feed each."""

from edgerec.domain.times import HOUR
from edgerec.kernels.articles import ArticleColumns, Mask
from edgerec.kernels.context import Context
from edgerec.kernels.counters import DecayedCounter, WindowCounter
from edgerec.kernels.rolling import RollingSums

CAPACITY = 4000
MOST_CLICKS = 1_000_000
# `rising` compares half-lives this many times shorter and longer than that of `popular`.
RISING_SPREAD = 4
# Added to both sides of its ratio, so that two votes out of nowhere are not a surge.
_SMOOTHING_VOTES = 5.0
ONWARD_HALF_LIFE = HOUR
# A depth is smoothed as if this many further readers had gone as deep as usual.
_SMOOTHING_READS = 5.0
_LEAST_READS = 3.0


class Popularity:
    KEPT = ("views", "clicks", "votes", "fast_votes", "slow_votes", "onward", "reads", "depths", "timed_reads")

    def __init__(self, articles: ArticleColumns, view_window: int, click_window: int, half_life: int) -> None:
        self.views = WindowCounter(articles, view_window, 0)
        self.clicks = WindowCounter(articles, MOST_CLICKS, click_window)
        self.votes = DecayedCounter(articles, half_life, CAPACITY)
        self.fast_votes = DecayedCounter(articles, half_life // RISING_SPREAD + 1, CAPACITY)
        self.slow_votes = DecayedCounter(articles, half_life * RISING_SPREAD, CAPACITY)
        # Clicks, and views that came from another article.
        self.onward = DecayedCounter(articles, ONWARD_HALF_LIFE, CAPACITY)
        # Views; engaged time, in per cent of the article's reading time; and the views known from that alone.
        self.reads, self.depths, self.timed_reads = RollingSums(articles), RollingSums(articles), RollingSums(articles)

    def on_view(self, article: int, before: Context, vote: float) -> None:
        """A bot's `vote` is 0."""
        self.views.add(article, before.time)
        if vote:
            self.on_vote(article, before.time, vote)
            self.reads.add(article, before.time, 1)
            if before.page_key:
                self.onward.add(article, before.time, 1)

    def on_vote(self, article: int, time: int, vote: float) -> None:
        self.votes.add(article, time, vote)
        self.fast_votes.add(article, time, vote)
        self.slow_votes.add(article, time, vote)

    def rising(self, mask: Mask, count: int, now: int) -> list[tuple[float, str, int]]:
        """Of the `count` with the most recent votes, those that gain faster than before: ratio, id and number."""
        # At a steady rate, a count is in proportion to its half-life.
        steady, found = self.fast_votes.half_life / self.slow_votes.half_life, []
        for article, votes in self.fast_votes.top(mask, count, now):
            ratio = (votes + _SMOOTHING_VOTES) / (self.slow_votes.value(article, now) * steady + _SMOOTHING_VOTES)
            if ratio > 1:
                found.append((ratio, self.votes.articles.ids[article], article))
        return found

    def deepest(self, mask: Mask, count: int, window: int, now: int) -> list[tuple[float, str, int]]:
        """Of the `count` with the most engaged time for their length: a view's mean depth, the id and the number."""
        views, timed = self.reads.over(window, now), self.timed_reads.over(window, now)
        candidates, all_depths, all_reads = [], 0.0, 0.0
        for article, depth in self.depths.over(window, now).top(mask, count, now):
            reads = max(views.score(article), timed.score(article))
            if reads >= _LEAST_READS:
                candidates.append((article, depth, reads))
                all_depths, all_reads = all_depths + depth, all_reads + reads
        found = []
        for article, depth, reads in candidates:
            mean = (depth + _SMOOTHING_READS * all_depths / all_reads) / (reads + _SMOOTHING_READS)
            found.append((mean / 100, views.articles.ids[article], article))
        return found

    def merge(self, old: int, new: int) -> None:
        for name in self.KEPT:
            getattr(self, name).merge(old, new)

    def on_click(self, article: int, time: int) -> None:
        self.clicks.add(article, time)
        self.onward.add(article, time, 1)
