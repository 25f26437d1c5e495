"""News360's personal feed: it ranks the articles that match the reader's portrait, and not their stories.

Each property gives 2 points to its best value among the candidates, 0 to its worst, and the rest in
proportion; the labels that an article matches by weigh the properties. Re-ranking then shows each
story once, under its best article.
"""

from collections.abc import Callable, Iterator

from edgerec.catalogue import Catalogue
from edgerec.domain.settings import PropertyWeights
from edgerec.kernels.matches import Matches
from edgerec.kernels.picks import Pick
from edgerec.readers.portrait import Portrait, portrait_of
from edgerec.recommend.lookup import Lookup

HISTORY = 20
LABELS_SEARCHED = 10
# Candidates are this many of the newest under those labels, and the matches among this many with the most votes.
NEWEST, LEADERS = 50, 100
STORY_DEPTH = 10
# `popularity` is the root of votes, so its full points take a lead of nine votes, and a stray one decides little.
_LEAST_SPREADS = {"popularity": 3.0}
_USUAL_WEIGHTS = PropertyWeights()


def _popularity(matches: Matches, lookup: Lookup) -> list[float]:
    interests = lookup.sources.readers.interests.get(lookup.context.reader, {})
    # In one section's feed all have its tag, so following that tells none apart.
    others = {label: weight for label, weight in interests.items() if label != lookup.tag}
    return matches.popularity(lookup.sources.features.popularity.fast_votes, others)


def _sources(matches: Matches, lookup: Lookup) -> list[int]:
    descriptions = lookup.sources.catalogue.descriptions
    return [len({descriptions[mate].source for mate in story}) or 1 for story in matches.stories]


def _of_each(measure: Callable[[Catalogue, int], float]) -> Callable[[Matches, Lookup], list[float]]:
    return lambda matches, lookup: [measure(lookup.sources.catalogue, article) for article in matches.places]


# Each has a weight of the same name in PropertyWeights.
PROPERTIES: dict[str, Callable[[Matches, Lookup], list[float] | list[int]]] = {
    "affinity": lambda matches, _: matches.affinities,
    "freshness": lambda matches, _: matches.freshness(),
    "resonance": lambda matches, _: matches.resonances,
    "popularity": _popularity,
    "sources": _sources,
    "length": _of_each(lambda catalogue, article: catalogue.descriptions[article].length),
    "shares": _of_each(lambda catalogue, article: catalogue.descriptions[article].shares),
    "video": _of_each(lambda catalogue, article: catalogue.columns.video(article)),
}


def rank(lookup: Lookup) -> Iterator[Pick]:
    sources, by_label, tag = lookup.sources, lookup.settings.tag_weights, lookup.tag
    portrait = portrait_of(sources.readers, lookup.context.reader, sources.catalogue, lookup.now, HISTORY)
    # In one section's feed all match by its tag, so the reader's other interests decide.
    portrait.pop(tag or "", None)
    matches = _matches(portrait, lookup)
    if not matches.places:
        return
    usual = by_label.get(tag, _USUAL_WEIGHTS) if tag else _USUAL_WEIGHTS
    own = [] if tag else [label for label in by_label if label in portrait]
    for name, measure in PROPERTIES.items():
        weight = getattr(usual, name)
        differing = {label: its for label in own if (its := getattr(by_label[label], name)) != weight} if own else {}
        if weight or differing:
            matches.award(measure(matches, lookup), matches.weights(weight, differing), _LEAST_SPREADS.get(name, 0.0))
    reason = "in this section" if tag else "matches your interests"
    while pick := matches.take_best(reason):
        yield pick


def _matches(portrait: Portrait, lookup: Lookup) -> Matches:
    catalogue, features, tag = lookup.sources.catalogue, lookup.sources.features, lookup.tag
    matches = Matches(catalogue.columns, catalogue.descriptions, portrait, lookup.eligibility, lookup.now)
    matches.needs_affinity = not tag
    labels = [tag] if tag else _strongest(portrait)
    if labels:
        each, labelled = max(NEWEST // len(labels), lookup.request.limit), features.content.labelled
        for label in labels:
            matches.add_first(labelled.get(label, []), each)
        matches.add_leaders(features.popularity.fast_votes, LEADERS)
        if features.content.library.analyses:
            _add_stories(matches, portrait, lookup)
    return matches


def _strongest(portrait: Portrait) -> list[str]:
    strongest = sorted(portrait, key=portrait.__getitem__, reverse=True)[:LABELS_SEARCHED]
    return [label for label in strongest if portrait[label] > 0]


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
