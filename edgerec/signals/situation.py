"""Where a reader stands when choosing what to open next. Asking and learning describe it in the same way."""

import sys
from functools import lru_cache

from msgspec import Struct

from edgerec.signals.reader import VISIT_GAP, Reader

RECENT_READS = 12


class Situation(Struct, gc=False):
    time: int
    # The open article and its category.
    page: str | None
    category: str | None
    device: str | None
    region: str | None
    # How they came to the open page, and to the one before it.
    referrer: str | None
    earlier_referrer: str | None
    # The open page, then what they read before it, the latest first.
    recent: tuple[str, ...]
    read: tuple[str, ...]
    # Pages opened in this visit, and when the visit before it ended, or 0.
    depth: int
    last_visit: int
    # The labels that they follow or mute.
    interests: dict[str, float] | None


def situation_of(
    reader: Reader | None,
    page: str | None,
    time: int,
    category: str | None = None,
    device: str | None = None,
    region: str | None = None,
    referrer: str | None = None,
) -> Situation:
    """The same whether or not the view of the open page has been reported yet."""
    read = reader.articles if reader else ()
    recent = read[: -RECENT_READS - 1 : -1]
    if page and (not recent or recent[0] != page):
        recent = (page, *[article for article in recent[: RECENT_READS - 1] if article != page])
    depth, last_visit = int(page is not None), reader.page_time if reader else 0
    earlier = reader.page_referrer if reader else None
    if reader and time - reader.page_time <= VISIT_GAP:
        last_visit = reader.last_visit
        if page == reader.page:
            depth, referrer, earlier = reader.depth, referrer or reader.page_referrer, reader.earlier_referrer
        else:
            depth += reader.depth
    interests = reader.interests if reader else None
    return Situation(
        time, page, category, device, region, referrer, earlier, recent, read, depth, last_visit, interests
    )


@lru_cache(maxsize=1024)
def referrer_site(referrer: str) -> str:
    """Of a URL only the host is kept: paths are too many to learn from, and can be private."""
    _, slashes, rest = referrer.partition("//")
    return sys.intern(rest.partition("/")[0].partition("?")[0] if slashes else referrer)
