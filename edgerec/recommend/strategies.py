"""Every strategy. A new one is a function and a line in STRATEGIES; the contract tests pick it up."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, islice

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.times import HOUR
from edgerec.kernels.articles import Mask
from edgerec.kernels.eligibility import Within
from edgerec.kernels.keys import section_key
from edgerec.kernels.picks import Pick
from edgerec.recommend import for_you
from edgerec.recommend.blend import CANDIDATES
from edgerec.recommend.lookup import Lookup

# How many of a narrow section's newest articles are looked at, when too few of them are active.
SECTION_DEPTH = 200
# With no open article, the reader's last few stand in for it in `also-read`.
STAND_INS = 3
# A ratio has no fixed order to keep sorted, so `rising` rescores this many with the most recent votes.
RISING_CANDIDATES = 40
# How many similar articles are looked for at first, beyond the list's length, and then at most.
SPARE_SIMILAR, MOST_SIMILAR = 60, 2000
# `deeply-read` ranks this many, with the most engaged time for their length.
DEEP_CANDIDATES = 200


@dataclass(frozen=True)
class Strategy:
    name: str
    description: str
    rank: Callable[[Lookup], Iterable[Pick]]
    # Its lists take part in giving new articles a chance.
    explores: bool = False
    # Each article comes with the others of its story.
    lists_sources: bool = False
    # It looks back over the request's `window`. To state one is to want articles of any age up to `max_age`.
    has_window: bool = False


def blend(lookup: Lookup) -> Iterator[Pick]:
    """Candidates from many counts, scored by a model that each publisher learns from its own views."""
    ranker, context, limit = lookup.sources.blend, lookup.context, lookup.request.limit
    page = lookup.sources.catalogue.descriptions[context.page].title or lookup.request.article or ""
    if lookup.given is not None:
        ranker.give(context, lookup.given)
        yield from ranker.rank(context, page, lookup.explanations, "ranked for this reader")
        return
    size = max(CANDIDATES, 2 * limit)
    # The second round is for a list whose candidates were mostly of one story, or over a cap.
    for wanted in (size, 4 * size):
        found = ranker.retrieve(context, lookup.eligibility, wanted)
        if found < 2 * limit:
            ranker.admit(islice(lookup.newest(lookup.eligibility.fresh_since), SECTION_DEPTH), wanted)
        yield from ranker.rank(context, page, lookup.explanations)
        if found < wanted:
            return


def also_read(lookup: Lookup) -> Iterator[Pick]:
    """Relap's co-reading: what the readers of this article read besides, in any section."""
    context, covisitation = lookup.context, lookup.sources.features.covisitation
    if context.page_key:
        keys, reason = [context.page_key], "also read by readers of this article"
    else:
        keys = [lookup.sources.catalogue.columns.keys[article] for article in context.recent[:STAND_INS]]
        reason = "also read by readers with similar interests"
    return lookup.picks(lambda mask, count, _: covisitation.also_read(keys, mask, count, context.is_public), reason)


def popular(lookup: Lookup) -> Iterator[Pick]:
    """Relap's popularity: votes that fade with age."""
    return lookup.picks(lookup.sources.features.popularity.votes.top, "popular now")


def rising(lookup: Lookup) -> Iterator[Pick]:
    """Relap's speed of gaining votes: an article's recent rate against its own longer one."""
    count = RISING_CANDIDATES + lookup.request.limit
    ratios = lookup.sources.features.popularity.rising(lookup.eligibility, count, lookup.now)
    return (Pick(article, ratio, "gaining readers fast") for ratio, _, article in sorted(ratios, reverse=True))


def most_read(lookup: Lookup) -> Iterator[Pick]:
    """Views within the request's window."""
    sums = lookup.sources.features.popularity.reads.over(lookup.window, lookup.now)
    return lookup.picks(sums.top, "among the most read")


def deeply_read(lookup: Lookup) -> Iterator[Pick]:
    """A view's mean engaged time within the request's window, against the time that the article takes to read."""
    depths = lookup.sources.features.popularity.deepest(lookup.eligibility, DEEP_CANDIDATES, lookup.window, lookup.now)
    return (Pick(article, depth, "read with attention") for depth, _, article in sorted(depths, reverse=True))


def trending(lookup: Lookup) -> Iterator[Pick]:
    """Axel Springer's trendingness: clicks against what an average article gets in the same positions."""
    trends = lookup.sources.features.position_bias.trends(lookup.context.device, lookup.now)
    for pick in lookup.picks(trends.top, "") if trends else ():
        yield Pick(pick.article, pick.score, f"{pick.score:+.0%} clicks against an average article in its place")


def content_similar(lookup: Lookup) -> Iterator[Pick]:
    """NewsREEL's tf-idf similarity to the open article, or else to the reader's last."""
    sources = lookup.sources
    library, numbers, allows = sources.features.content.library, sources.catalogue.numbers, lookup.eligibility.allows
    last_read = sources.readers.columns.pages[lookup.context.reader]
    page = sources.catalogue.ids[lookup.context.page if lookup.request.article else last_read]
    similar = library.fairly_similar(page, MOST_SIMILAR)
    for count in (lookup.request.limit + SPARE_SIMILAR, MOST_SIMILAR):
        alike = library.on_its_subject(page, similar[:count])
        # On a site with an archive most are too old, and this skips them without a step of Python.
        for article_id, cosine in compress(alike, map(allows, map(numbers.__getitem__, alike.ids()))):
            yield Pick(numbers[article_id], cosine, "on a similar subject")
        if len(alike) < count:
            return


def most_clicked(lookup: Lookup) -> Iterator[Pick]:
    """NewsREEL's best performer: teaser clicks in a sliding hour."""
    return lookup.picks(lookup.sources.features.popularity.clicks.top, "among the most clicked of late")


def most_impressed(lookup: Lookup) -> Iterator[Pick]:
    """NewsREEL's baseline: frequency among the latest views, which the contest calls impressions."""
    return lookup.picks(lookup.sources.features.popularity.views.top, "among the most viewed of late")


def most_impressed_by_category(lookup: Lookup) -> Iterator[Pick]:
    if not lookup.context.category:
        return most_impressed(lookup)
    views, mask = lookup.sources.features.popularity.views, _in_category(lookup)
    return lookup.picks(views.top, "among the most viewed in this category", mask=mask)


def newest(lookup: Lookup) -> Iterator[Pick]:
    """Half the slots go to the newest articles in the open article's category, the rest to `most-impressed`.

    With no page open, all go to the newest.
    """
    context, since = lookup.context, lookup.eligibility.fresh_since
    if context.category:
        fresh = filter(_in_category(lookup).allows, lookup.newest(since, section_key(lookup.category)))
        yield from _by_age(lookup, islice(fresh, (lookup.request.limit + 1) // 2), "new in this category")
    elif not context.page_key:
        yield from _by_age(lookup, lookup.newest(since), "recently published")
    yield from most_impressed(lookup)


def _by_age(lookup: Lookup, articles: Iterable[int], reason: str) -> Iterator[Pick]:
    publish_time = lookup.sources.catalogue.columns.publish_time
    return (Pick(each, 1 / (1 + max(lookup.now - publish_time(each), 0) / HOUR), reason) for each in articles)


def _in_category(lookup: Lookup) -> Mask:
    return Within(lookup.eligibility, lookup.context)


STRATEGIES = {
    strategy.name: strategy
    for strategy in (
        Strategy(
            "blend", "Many signals, weighed by a model that learns from the site's own views.", blend, explores=True
        ),
        Strategy("also-read", "What the open article's readers also read, by weighted votes.", also_read),
        Strategy("popular", "Readers' votes, fading with age.", popular),
        Strategy("rising", "Recent votes against the article's own longer rate.", rising),
        Strategy("most-read", "Views within a window of up to a week.", most_read, has_window=True),
        Strategy(
            "deeply-read", "Engaged time against the article's length, within a window.", deeply_read, has_window=True
        ),
        Strategy("trending", "Clicks against what an average article gets in its positions.", trending),
        Strategy("content-similar", "Similarity of text and tags to the open article.", content_similar),
        Strategy("for-you", "Stories that match the reader's portrait, each once.", for_you.rank, lists_sources=True),
        Strategy("most-clicked", "Teaser clicks in the last hour.", most_clicked),
        Strategy("most-impressed", "Frequency among the last 2,000 views.", most_impressed),
        Strategy(
            "most-impressed-by-category",
            "Frequency among the last 2,000 views, in the open article's category.",
            most_impressed_by_category,
        ),
        Strategy("newest", "The newest; on an article, half from its category and half most-impressed.", newest),
    )
}


def find_strategy(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise BadInput("unknown strategy", f"there is no strategy {quoted(name)}: use {', '.join(STRATEGIES)}")
    return STRATEGIES[name]
