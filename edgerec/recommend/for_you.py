"""News360's personal feed: it ranks the articles that match the reader's portrait, and not their stories.

Each property gives 2 points to its best value among the candidates, 0 to its worst, and the rest in
proportion; the label that an article matches by weighs the properties. Re-ranking then shows each
story once, under its best article.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from edgerec.catalogue import Catalogue
from edgerec.domain.settings import PropertyWeights
from edgerec.domain.times import DAY
from edgerec.kernels.matches import Matches
from edgerec.kernels.picks import Pick
from edgerec.readers.portrait import Portrait, portrait_of
from edgerec.recommend.lookup import Lookup

HISTORY = 20
LABELS_SEARCHED = 10
CANDIDATES = 50
STORY_DEPTH = 10
_USUAL_WEIGHTS = PropertyWeights()


# Each has a weight of the same name in PropertyWeights.
PROPERTIES: dict[str, Callable[[Matches, Catalogue], Sequence[float]]] = {
    "affinity": lambda matches, _: matches.affinities,
    "freshness": lambda matches, _: [-(age // DAY) for age in matches.ages],
    "resonance": lambda matches, _: matches.resonances,
    "sources": lambda matches, c: [len({c.descriptions[mate].source for mate in s}) or 1 for s in matches.stories],
    "length": lambda matches, c: [c.descriptions[article].length for article in matches.places],
    "shares": lambda matches, c: [c.descriptions[article].shares for article in matches.places],
    "video": lambda matches, c: [c.columns.video(article) for article in matches.places],
}


def rank(lookup: Lookup) -> Iterator[Pick]:
    matches, by_label, tag = _matches(lookup), lookup.settings.tag_weights, lookup.tag
    if not matches.places:
        return
    own = [by_label.get(tag or label, _USUAL_WEIGHTS) for label in matches.labels] if by_label else None
    for name, measure in PROPERTIES.items():
        weights = list(map(attrgetter(name), own)) if own else [getattr(_USUAL_WEIGHTS, name)] * len(matches.places)
        if any(weights):
            matches.award(measure(matches, lookup.sources.catalogue), weights)
    for tenths, _, _, article in matches.in_order():
        yield Pick(article, -tenths / 10, "in this section" if tag else "matches your interests")


def _matches(lookup: Lookup) -> Matches:
    catalogue, content, now, tag = lookup.sources.catalogue, lookup.sources.features.content, lookup.now, lookup.tag
    portrait = portrait_of(lookup.sources.readers, lookup.context.reader, catalogue, now, HISTORY)
    # In one section's feed all match by its tag, so the reader's other interests decide.
    portrait.pop(tag or "", None)
    labels = [tag] if tag else sorted(portrait, key=portrait.__getitem__, reverse=True)[:LABELS_SEARCHED]
    each = max(CANDIDATES // max(len(labels), 1), lookup.request.limit)
    matches = Matches(catalogue.columns, catalogue.descriptions, portrait, now)
    for label in labels:
        matches.add(content.labelled.get(label, ()), lookup.eligibility, each, not tag)
    if content.library.analyses:
        _add_stories(matches, portrait, lookup)
    return matches


def _add_stories(matches: Matches, portrait: Portrait, lookup: Lookup) -> None:
    catalogue, content = lookup.sources.catalogue, lookup.sources.features.content
    muted = {label for label, weight in portrait.items() if weight < 0}
    liked = portrait.keys() - muted

    def is_a_match(article: int) -> bool:
        labels = catalogue.descriptions[article].labels
        return article in matches.places or (not liked.isdisjoint(labels) and muted.isdisjoint(labels))

    stories: dict[str, tuple[list[int], int]] = {}
    for article, place in matches.places.items():
        ids = content.story_mates(catalogue.ids[article])
        if len(ids) > 1:
            if ids[0] not in stories:
                mates = [catalogue.numbers[id] for id in ids[-STORY_DEPTH:]]
                stories[ids[0]] = mates, sum(map(is_a_match, mates))
            matches.stories[place], matches.resonances[place] = stories[ids[0]]
