"""The counts that `blend` looks at. To add one, add a line to one of these lists; docs/blend.md shows how.

The model learns each one's worth on each site. Half-lives are in ticks of the traffic clock, and keys are named as in
kernels/context.py. A `weight` is a part in the retrieval score, which chooses the candidates.
"""

from collections.abc import Callable
from dataclasses import dataclass

from edgerec.domain.settings import PublisherSettings
from edgerec.domain.times import HOUR, MINUTE
from edgerec.kernels.features import FEATURES


@dataclass(frozen=True)
class ViewCount:
    """A decayed count of each article's views."""

    name: str
    half_life: int
    # Counts only views that came from another article.
    onward: bool = False
    weight: float = 0


@dataclass(frozen=True)
class Table:
    """Decayed counts of the articles that were opened, under a key of the context just before."""

    name: str
    half_life: int
    key: str
    most_keys: Callable[[PublisherSettings], int]
    # For a `read_N` key: under how many of the reader's last articles it is counted.
    reads: int = 1
    # Counts Relap's weighted votes, engagement too, and not plain views.
    by_votes: bool = False
    # Counts views that came from no article, too.
    counts_entries: bool = False
    # Counts those last articles under the one that was opened, and not the other way round.
    is_mirrored: bool = False


@dataclass(frozen=True)
class CovisitationFeature:
    """One row of a table, chosen by a key of the context, and set against what `baseline` would predict."""

    name: str
    table: Table
    key: str
    baseline: ViewCount
    # May name the open page as {page}.
    reason: str
    weight: float = 0
    # How many times the baseline the counts must be, for this to be given as the reason.
    notable: float = 1.5


VIEWS_SLOW = ViewCount("views_3h", 3 * HOUR, weight=0.03)
VIEWS_LONG = ViewCount("views_12h", 12 * HOUR)
ONWARD = ViewCount("onward_25m", 25 * MINUTE, onward=True, weight=0.09)
ONWARD_SLOW = ViewCount("onward_3h", 3 * HOUR, onward=True)
VIEW_COUNTS = [
    ViewCount("views_1m", MINUTE, weight=0.01),
    ViewCount("views_5m", 5 * MINUTE, weight=0.03),
    ViewCount("views_25m", 25 * MINUTE, weight=0.03),
    VIEWS_SLOW,
    VIEWS_LONG,
    ViewCount("onward_1m", MINUTE, onward=True, weight=0.02),
    ViewCount("onward_5m", 5 * MINUTE, onward=True, weight=0.12),
    ONWARD,
    ONWARD_SLOW,
]

# How many of a reader's last articles are paired with a new one.
CO_READS = 8
NEXT = Table("next", 15 * MINUTE, "page", lambda p: p.active_articles)
NEXT_SLOW = Table("next_slow", 3 * HOUR, "page", lambda p: 2 * p.active_articles)
NEXT_BY_REFERRER = Table("next_by_referrer", 30 * MINUTE, "page_and_referrer", lambda p: p.active_articles)
READ_LATER = Table(
    "read_later", 4 * HOUR, "read_0", lambda p: 3 * p.active_articles, CO_READS, by_votes=True, counts_entries=True
)
READ_EARLIER = Table(
    "read_earlier",
    4 * HOUR,
    "read_0",
    lambda p: 2 * p.active_articles,
    3,
    by_votes=True,
    counts_entries=True,
    is_mirrored=True,
)
REGION = Table("region", 3 * HOUR, "region", lambda p: p.max_regions, counts_entries=True)
REGION_SLOW = Table("region_slow", 12 * HOUR, "region", lambda p: p.max_regions, counts_entries=True)
DEVICE = Table("device", 25 * MINUTE, "device", lambda p: p.max_devices)
REFERRER = Table("referrer", 25 * MINUTE, "referrer", lambda p: p.max_referrers)
ROUTE = Table("route", 40 * MINUTE, "route", lambda p: p.max_referrers)
CATEGORY = Table("category", 25 * MINUTE, "category", lambda p: p.max_categories)

_AFTER_PAGE = "often read after {page}"
# No reason names an article from the reader's history.
_LIKE_MINDED = "read by readers with similar interests"
_SAME_WAY = "popular with readers who came the same way"
_Feature = CovisitationFeature
COVISITATION_FEATURES = [
    _Feature("next", NEXT, "page", ONWARD, _AFTER_PAGE, weight=0.3, notable=0.5),
    _Feature("next_slow", NEXT_SLOW, "page", ONWARD_SLOW, _AFTER_PAGE, weight=0.1, notable=0.5),
    _Feature("next_by_referrer", NEXT_BY_REFERRER, "page_and_referrer", ONWARD, _AFTER_PAGE, weight=0.1),
    _Feature("next_of_previous", NEXT, "read_1", ONWARD, _LIKE_MINDED),
    _Feature("read_earlier", READ_EARLIER, "page", VIEWS_SLOW, "read by readers of {page}", weight=0.02),
    *(
        _Feature(f"co_read_{steps}", READ_LATER, f"read_{steps}", ONWARD_SLOW, _LIKE_MINDED, weight=0.04 * 0.8**steps)
        for steps in range(CO_READS)
    ),
    _Feature("region", REGION, "region", VIEWS_SLOW, "popular in this region", weight=0.1),
    _Feature("region_slow", REGION_SLOW, "region", VIEWS_LONG, "popular in this region"),
    _Feature("device", DEVICE, "device", ONWARD, "popular on this kind of device"),
    _Feature("referrer", REFERRER, "referrer", ONWARD, _SAME_WAY),
    _Feature("route", ROUTE, "route", ONWARD, _SAME_WAY),
    _Feature("category", CATEGORY, "category", ONWARD, "often read after this category", weight=0.05),
]
TABLES = list(dict.fromkeys(feature.table for feature in COVISITATION_FEATURES))
# The names of view counts and tables that have been taken out. A snapshot that has one opens without it.
RETIRED: list[str] = []

# The model's inputs in the feature builder's order, each with the feature that `explain` counts it under. The
# retrieval score goes by the name "mixture" there.
INPUTS = {
    "mixture": "mixture",
    "popularity": "popularity",
    **{count.name: count.name for count in VIEW_COUNTS},
    **{f"{each.name}.{part}": each.name for part in ("lift", "share", "support") for each in COVISITATION_FEATURES},
    **{name: name for name in FEATURES},
}
PRIORS = {"mixture": 1.0, **FEATURES}
