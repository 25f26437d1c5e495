"""What makes a list full when its strategy has too little to go on."""

from collections.abc import Iterable, Iterator
from itertools import islice

from edgerec.domain.rules import Rule
from edgerec.kernels.keys import section_key
from edgerec.kernels.picks import Pick
from edgerec.recommend.lookup import Lookup


def filler(lookup: Lookup, depth: int) -> Iterator[Pick]:
    """An eligible article is fresh, still read, or has a shelf life, so the last three sources miss none."""
    popularity, mask = lookup.sources.features.popularity, lookup.eligibility
    for pick in islice(lookup.picks(popularity.votes.top, ""), depth):
        yield _filler(pick.article, "popular now")
    for article in lookup.newest(mask.fresh_since):
        yield _filler(article, "recently published")
    for article, _ in popularity.onward.top(mask, lookup.settings.still_read, lookup.now):
        yield _filler(article, "still being read")
    for entry in lookup.rules.shelf_lives:
        for article in filter(mask.allows, _within_life(lookup, entry.rule)):
            yield _filler(article, "within its shelf life")


def _within_life(lookup: Lookup, rule: Rule) -> Iterable[int]:
    catalogue = lookup.sources.catalogue
    if rule.category:
        return catalogue.recency.newest(lookup.now - (rule.life or 0), lookup.now, section_key(rule.category))
    if rule.tag:
        return lookup.sources.features.content.labelled.get(rule.tag.casefold(), ())
    return [catalogue.find(rule.article or "")]


def older_articles(lookup: Lookup) -> Iterator[Pick]:
    """Widens the mask from `fresh_for` to `max_age`."""
    mask = lookup.eligibility
    mask.fresh_since = mask.oldest
    return (_filler(article, "an older article") for article in lookup.newest(mask.oldest))


def _filler(article: int, reason: str) -> Pick:
    return Pick(article, 0.0, f"filler: {reason}", "filler")
