"""What makes a list full when its strategy has too little to go on."""

from collections.abc import Iterator
from itertools import islice

from edgerec.kernels.picks import Pick
from edgerec.recommend.lookup import Lookup


def filler(lookup: Lookup, depth: int) -> Iterator[Pick]:
    """An eligible article is fresh, still read, or has a shelf life, so the last three sources miss none."""
    popularity, mask, numbers = lookup.sources.features.popularity, lookup.eligibility, lookup.sources.catalogue.numbers
    for pick in islice(lookup.picks(popularity.votes.top, ""), depth):
        yield _filler(pick.article, "popular now")
    for article in lookup.newest(mask.fresh_since):
        yield _filler(article, "recently published")
    for article, _ in popularity.onward.top(mask, lookup.settings.still_read, lookup.now):
        yield _filler(article, "still being read")
    for article_id in lookup.rules.shelf_lives:
        if mask.allows(article := numbers.get(article_id, 0)):
            yield _filler(article, "within its shelf life")


def older_articles(lookup: Lookup) -> Iterator[Pick]:
    """Widens the mask from `fresh_for` to `max_age`."""
    mask = lookup.eligibility
    mask.fresh_since = mask.oldest
    return (_filler(article, "an older article") for article in lookup.newest(mask.oldest))


def _filler(article: int, reason: str) -> Pick:
    return Pick(article, 0.0, f"filler: {reason}", "filler")
