"""What is known of one reader.

There can be a million of these, so they are built from tuples and bytes, which the garbage
collector does not have to walk.
"""

from bisect import bisect_right
from struct import Struct as Packing

from msgspec import Struct

from edgerec.times import HOUR, MINUTE

REPEAT_GAP = HOUR
# A longer pause starts a new visit.
VISIT_GAP = 30 * MINUTE
MAX_INTERESTS = 200
_pack_time = Packing("q").pack
_TIME_BYTES = 8


class Trail(Struct, array_like=True, gc=False):
    """Distinct articles, each with the time when it last counted, oldest first."""

    articles: tuple[str, ...] = ()
    packed_times: bytes = b""

    @property
    def times(self) -> memoryview:
        return memoryview(self.packed_times).cast("q")

    def count_since(self, time: int) -> int:
        return len(self.articles) - bisect_right(self.times, time)

    def record(self, article: str, time: int, length: int) -> bool:
        """Adds an article and keeps the last `length`. False for a repeat within the hour."""
        articles, packed = self.articles, self.packed_times
        if article in articles:
            at = articles.index(article)
            gap = time - self.times[at]
            if gap < REPEAT_GAP:
                return gap <= -REPEAT_GAP
            articles = articles[:at] + articles[at + 1 :]
            packed = packed[: at * _TIME_BYTES] + packed[(at + 1) * _TIME_BYTES :]
        times = memoryview(packed).cast("q")
        if not articles or time >= times[-1]:
            articles, packed = (*articles, article), packed + _pack_time(time)
        else:
            at = bisect_right(times, time)
            articles = (*articles[:at], article, *articles[at:])
            packed = packed[: at * _TIME_BYTES] + _pack_time(time) + packed[at * _TIME_BYTES :]
        if len(articles) > length:
            articles, packed = articles[-length:], packed[-length * _TIME_BYTES :]
        self.articles, self.packed_times = articles, packed
        return True


class Reader(Trail):
    """The trail holds their views; clicks and other actions have a trail each."""

    active_at: int = 0
    page: str | None = None
    page_time: int = 0
    page_referrer: str | None = None
    # Pages opened in this visit, and when the visit before it ended.
    depth: int = 0
    last_visit: int = 0
    actions: dict[str, Trail] | None = None
    interests: dict[str, float] | None = None
    # How they came to the page before that.
    earlier_referrer: str | None = None

    def page_before(self, time: int) -> str | None:
        """The page that they have open, if a view at this time goes on from it."""
        return self.page if 0 <= time - self.page_time <= VISIT_GAP else None

    def open_page(self, article: str, time: int, referrer: str | None) -> None:
        """A late view moves nothing."""
        if time < self.page_time:
            return
        if time - self.page_time > VISIT_GAP:
            self.depth, self.last_visit = 1, self.page_time
        elif article != self.page:
            self.depth += 1
        if article != self.page:
            self.earlier_referrer = self.page_referrer
        self.page, self.page_time, self.page_referrer = article, time, referrer

    def record_action(self, action: str, article: str, time: int, length: int) -> bool:
        if self.actions is None:
            self.actions = {}
        return self.actions.setdefault(action, Trail()).record(article, time, length)

    def set_interest(self, tag: str, weight: float) -> None:
        interests = self.interests = self.interests or {}
        interests.pop(tag, None)
        if weight:
            interests[tag] = weight
        if len(interests) > MAX_INTERESTS:
            del interests[next(iter(interests))]

    def known_articles(self) -> set[str]:
        """All that they have viewed, clicked or acted on."""
        known = set(self.articles)
        if self.actions:
            for trail in self.actions.values():
                known.update(trail.articles)
        return known
