"""What `blend` looks at. To add a signal, add a line to one of these lists.

The model learns each one's worth on each site. A snapshot from before the change opens with the new
input at zero. docs/blend.md has what each is worth on real traffic.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from math import log, log1p, sqrt
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from edgerec.signals.blend.kinds import AGE_UNIT, Candidates, Link, Pulse, Scout, Sources, Table, Trait
from edgerec.signals.portrait import best_match
from edgerec.signals.situation import Situation
from edgerec.times import HOUR, MINUTE

CATEGORY_CODES = 1024
# How many of a reader's last articles are paired with a new one.
CO_READS = 8
EARLIER_READS = 3
PORTRAIT_READS = 6

VIEWS_SLOW = Pulse("views_3h", 3 * HOUR, mix=0.03)
VIEWS_LONG = Pulse("views_12h", 12 * HOUR)
ONWARD = Pulse("onward_25m", 25 * MINUTE, onward=True, mix=0.09)
ONWARD_SLOW = Pulse("onward_3h", 3 * HOUR, onward=True)
PULSES = [
    Pulse("views_1m", MINUTE, mix=0.01),
    Pulse("views_5m", 5 * MINUTE, mix=0.03),
    Pulse("views_25m", 25 * MINUTE, mix=0.03),
    VIEWS_SLOW,
    VIEWS_LONG,
    Pulse("onward_1m", MINUTE, onward=True, mix=0.02),
    Pulse("onward_5m", 5 * MINUTE, onward=True, mix=0.12),
    ONWARD,
    ONWARD_SLOW,
]


def _page_and_referrer(situation: Situation) -> str | None:
    """One page can look quite different, with other links on it, depending on how it was reached."""
    return situation.page and situation.referrer and f"{situation.referrer} {situation.page}"


def _route(situation: Situation) -> str | None:
    """Readers have habits: some go back to the front page for each article, and others follow links."""
    return situation.referrer and f"{situation.earlier_referrer or ''} {situation.referrer}"


NEXT = Table("next", 15 * MINUTE, lambda s: (s.page,), lambda p: p.active_articles)
NEXT_SLOW = Table("next_slow", 3 * HOUR, lambda s: (s.page,), lambda p: 2 * p.active_articles)
NEXT_BY_REFERRER = Table(
    "next_by_referrer", 30 * MINUTE, lambda s: (_page_and_referrer(s),), lambda p: p.active_articles
)
READ_LATER = Table(
    "read_later",
    4 * HOUR,
    lambda s: s.recent[:CO_READS],
    lambda p: 3 * p.active_articles,
    by_votes=True,
    counts_entries=True,
)
# The mirror of READ_LATER, and written with it.
READ_EARLIER = Table("read_earlier", 4 * HOUR, lambda s: (), lambda p: 2 * p.active_articles, by_votes=True)
REGION = Table("region", 3 * HOUR, lambda s: (s.region,), lambda p: p.max_regions, counts_entries=True)
REGION_SLOW = Table("region_slow", 12 * HOUR, lambda s: (s.region,), lambda p: p.max_regions, counts_entries=True)
DEVICE = Table("device", 25 * MINUTE, lambda s: (s.device,), lambda p: p.max_devices)
REFERRER = Table("referrer", 25 * MINUTE, lambda s: (s.referrer,), lambda p: p.max_referrers)
ROUTE = Table("route", 40 * MINUTE, lambda s: (_route(s),), lambda p: p.max_referrers)
CATEGORY = Table("category", 25 * MINUTE, lambda s: (s.category,), lambda p: p.max_categories)
TABLES = [NEXT, NEXT_SLOW, NEXT_BY_REFERRER, READ_LATER, REGION, REGION_SLOW, DEVICE, REFERRER, ROUTE, CATEGORY]


def _recent(steps_back: int) -> Callable[[Situation], str | None]:
    return lambda s: s.recent[steps_back] if len(s.recent) > steps_back else None


# No reason names an article from the reader's history.
_LIKE_MINDED = "read by readers with similar interests"
LINKS = [
    Link("next", NEXT, lambda s: s.page, ONWARD, "often read after {page}", mix=0.3, notable=0.5),
    Link("next_slow", NEXT_SLOW, lambda s: s.page, ONWARD_SLOW, "often read after {page}", mix=0.1, notable=0.5),
    Link("next_by_referrer", NEXT_BY_REFERRER, _page_and_referrer, ONWARD, "often read after {page}", mix=0.1),
    Link("next_of_previous", NEXT, _recent(1), ONWARD, _LIKE_MINDED),
    Link("read_earlier", READ_EARLIER, lambda s: s.page, VIEWS_SLOW, "read by readers of {page}", mix=0.02),
    *(
        Link(f"co_read_{steps}", READ_LATER, _recent(steps), ONWARD_SLOW, _LIKE_MINDED, mix=0.04 * 0.8**steps)
        for steps in range(CO_READS)
    ),
    Link("region", REGION, lambda s: s.region, VIEWS_SLOW, "popular in this region", mix=0.1),
    Link("region_slow", REGION_SLOW, lambda s: s.region, VIEWS_LONG, "popular in this region"),
    Link("device", DEVICE, lambda s: s.device, ONWARD, "popular on this kind of device"),
    Link("referrer", REFERRER, lambda s: s.referrer, ONWARD, "popular with readers who came the same way"),
    Link("route", ROUTE, _route, ONWARD, "popular with readers who came the same way"),
    Link("category", CATEGORY, lambda s: s.category, ONWARD, "often read after this category", mix=0.05),
]


@lru_cache(maxsize=4096)
def category_code(category: str | None) -> int:
    return 1 + crc32(category.encode()) % (CATEGORY_CODES - 1) if category else 0


def _category_habit(c: Candidates) -> NDArray[np.float64]:
    """The reader's recent articles in the candidate's category, against what any reader would have."""
    read = [category_code(article.category) for article in map(c.sources.articles.get, c.situation.recent) if article]
    counts = np.bincount(read or [0], minlength=CATEGORY_CODES).take(c.category)
    return np.log((counts + 0.5) / (len(read) * c.category_share + 0.5))


def _new_since_last_visit(c: Candidates) -> NDArray[np.float64] | float:
    last_visit = c.situation.last_visit
    return np.tanh((c.situation.time - last_visit) / AGE_UNIT - c.age) if last_visit else 0


def _time_away(c: Candidates) -> float:
    last_visit = c.situation.last_visit
    return log1p(max(c.situation.time - last_visit, 0) / HOUR) / 2 if last_visit else -1


def _trend(c: Candidates) -> NDArray[np.float64] | float:
    trends = c.sources.promotion.trends(c.situation.device, c.situation.time)
    return np.log([1.001 + trends.get(article, 0) for article in c.ids]) if trends else 0


def _text_similarity(c: Candidates) -> NDArray[np.float64] | float:
    page, library = c.situation.page, c.sources.content.library
    similar = dict(library.neighbours(page)) if page and page in library.analyses else None
    return np.array([similar.get(article, 0) for article in c.ids]) if similar else 0


def _affinity(c: Candidates) -> NDArray[np.float64] | float:
    """How well each one fits a short portrait: the labels of the last few reads, and stated interests."""
    articles, interests = c.sources.articles, c.situation.interests or {}
    if not (c.sources.content.library.analyses or interests):
        return 0
    read = filter(None, map(articles.get, c.situation.recent[:PORTRAIT_READS]))
    labels = {label for article in read for label in article.labels}
    fits = []
    for article in map(articles.get, c.ids):
        fit = len(labels.intersection(article.labels)) / (len(article.labels) + 2) if article else 0
        fits.append(fit + 2 * best_match(interests, article)[0] if interests and article else fit)
    return np.array(fits)


TRAITS = [
    Trait("text_similarity", _text_similarity, prior=1),
    Trait("affinity", _affinity, prior=1),
    Trait("trend", _trend, prior=2),
    Trait("age", lambda c: np.arcsinh(c.age) - 2.0),
    Trait("new_since_last_visit", _new_since_last_visit),
    Trait("lifetime_views", lambda c: np.log1p(c.views) * 0.5 - 2.0),
    Trait("same_category", lambda c: c.category == (category_code(c.situation.category) or -1)),
    Trait("category_habit", _category_habit),
    Trait("visit_depth", lambda c: log(c.situation.depth) if c.situation.page else -2),
    Trait("history_length", lambda c: log1p(len(c.situation.read)) - 1.5),
    Trait("time_away", _time_away),
]


def _trending(sources: Sources, situation: Situation) -> list[tuple[str, float]]:
    best = islice(sources.promotion.best(situation.device, situation.time), 8)
    return [(article, 0.02 * trend) for article, trend in best if trend > 0]


def _similar(sources: Sources, situation: Situation) -> Iterator[tuple[str, float]]:
    page, library = situation.page, sources.content.library
    neighbours = library.neighbours(page) if page and page in library.analyses else ()
    return ((article, 0.05 * sqrt(similarity)) for article, similarity in neighbours)


def _followed(sources: Sources, situation: Situation) -> Iterator[tuple[str, float]]:
    for label, weight in islice(reversed((situation.interests or {}).items()), 5):
        if weight > 0:
            yield from ((article, 0.02 * weight) for article in sources.content.labelled.get(label, ())[:3])


SCOUTS = [
    Scout(_trending, "clicked more than its promotion would explain"),
    Scout(_similar, "on a similar subject", on_a_new_page=8),
    Scout(_followed, "matches your interests"),
]
