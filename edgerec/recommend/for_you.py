"""News360's personal feed: it ranks the articles that match the reader's portrait, and not their stories.

Each property gives 2 points to its best value among the candidates, 0 to its worst, and the rest in
proportion; the label that an article matches by weighs the properties. Re-ranking then shows each
story once, under its best article.
"""

from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from itertools import islice
from operator import attrgetter

from msgspec import Struct

from edgerec.catalogue import Catalogue
from edgerec.config import PropertyWeights
from edgerec.kernels.picks import Pick
from edgerec.readers.portrait import Portrait, portrait_of
from edgerec.recommend.lookup import Lookup
from edgerec.times import DAY

HISTORY = 20
LABELS_SEARCHED = 10
CANDIDATES = 50
STORY_DEPTH = 10
_USUAL_WEIGHTS = PropertyWeights()


class Match(Struct, gc=False):
    article: int
    affinity: float
    label: str
    age: int
    # The latest articles of its story, and how many of them match this reader.
    story: Sequence[int] = ()
    resonance: int = 1


# Each has a weight of the same name in PropertyWeights.
PROPERTIES: dict[str, Callable[[list[Match], Catalogue], list[float]]] = {
    "affinity": lambda matches, _: [m.affinity for m in matches],
    "freshness": lambda matches, _: [-(m.age // DAY) for m in matches],
    "resonance": lambda matches, _: [m.resonance for m in matches],
    "sources": lambda matches, c: [len({c.descriptions[mate].source for mate in m.story}) or 1 for m in matches],
    "length": lambda matches, c: [c.descriptions[m.article].length for m in matches],
    "shares": lambda matches, c: [c.descriptions[m.article].shares for m in matches],
    "video": lambda matches, c: [c.columns.video(m.article) for m in matches],
}


def rank(lookup: Lookup) -> Iterator[Pick]:
    matches = _matches(lookup)
    if not matches:
        return
    by_label, tag = lookup.settings.tag_weights, lookup.tag
    weights = [by_label.get(tag or match.label, _USUAL_WEIGHTS) for match in matches]
    in_use = weights if by_label else (_USUAL_WEIGHTS,)
    points = [0.0] * len(matches)
    for name, measure in PROPERTIES.items():
        weight_of = attrgetter(name)
        if any(map(weight_of, in_use)):
            values = measure(matches, lookup.sources.catalogue)
            if span := max(values) - (worst := min(values)):
                unit, rows = 2 / span, zip(points, values, map(weight_of, weights), strict=True)
                points = [so_far + (value - worst) * unit * weight for so_far, value, weight in rows]
    # Ties go to the fresher.
    order = sorted([(-round(total * 10), matches[place].age, place) for place, total in enumerate(points)])
    for tenths, _, place in order:
        yield Pick(matches[place].article, -tenths / 10, "in this section" if tag else "matches your interests")


def _matches(lookup: Lookup) -> list[Match]:
    catalogue, content, now, tag = lookup.sources.catalogue, lookup.sources.features.content, lookup.now, lookup.tag
    portrait = portrait_of(lookup.sources.readers, lookup.context.reader, catalogue, now, HISTORY)
    # In one section's feed all match by its tag, so the reader's other interests decide.
    portrait.pop(tag or "", None)
    labels = [tag] if tag else nlargest(LABELS_SEARCHED, portrait, key=portrait.__getitem__)
    each = max(CANDIDATES // max(len(labels), 1), lookup.request.limit)
    matches: dict[int, Match] = {}
    descriptions, publish_time = catalogue.descriptions, catalogue.columns.publish_time
    for label in labels:
        for article in islice(filter(lookup.eligibility.allows, content.labelled.get(label, ())), each):
            affinity, best_label = 0.0, ""
            for own in descriptions[article].labels:
                if own in portrait and portrait[own] > affinity:
                    affinity, best_label = portrait[own], own
            if affinity or tag:
                age = now - publish_time(article)
                matches[article] = Match(article, affinity, best_label, age if age > 0 else 0)
    if content.library.analyses:
        _add_stories(matches, portrait, lookup)
    return list(matches.values())


def _add_stories(matches: dict[int, Match], portrait: Portrait, lookup: Lookup) -> None:
    catalogue, content = lookup.sources.catalogue, lookup.sources.features.content
    muted = {label for label, weight in portrait.items() if weight < 0}
    liked = portrait.keys() - muted

    def is_a_match(article: int) -> bool:
        labels = catalogue.descriptions[article].labels
        return article in matches or (not liked.isdisjoint(labels) and muted.isdisjoint(labels))

    stories: dict[str, tuple[list[int], int]] = {}
    for article, match in matches.items():
        ids = content.story_mates(catalogue.ids[article])
        if len(ids) > 1:
            if ids[0] not in stories:
                mates = [catalogue.numbers[id] for id in ids[-STORY_DEPTH:]]
                stories[ids[0]] = mates, sum(map(is_a_match, mates))
            match.story, match.resonance = stories[ids[0]]
