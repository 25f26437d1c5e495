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
# The strongest labels bring in this many of their newest articles between them, and then each further label a few.
NEWEST, FEW = 24, 2
NEWEST_IN_SECTION = 50
# Of about this many articles with the most votes, the first so many that match are candidates too.
LEADERS, LIKED = 64, 16
STORY_DEPTH = 10
# Full points take a lead of two days, or of the root of nine votes, so that a small one decides little.
_LEAST_SPREADS = {"freshness": 2.0, "popularity": 3.0}
_USUAL_WEIGHTS = PropertyWeights()
_ANY_TIME = -(2**63)
Measure = Callable[[Matches, Lookup], list[float] | list[int]]


def _popularity(matches: Matches, lookup: Lookup) -> list[float]:
    interests = lookup.sources.readers.interests.get(lookup.context.reader)
    # In one section's feed all have its tag, so following that tells none apart.
    others = {label: weight for label, weight in interests.items() if label != lookup.tag} if interests else {}
    return matches.popularity(lookup.sources.features.popularity.fast_votes, others)


def _sources(matches: Matches, lookup: Lookup) -> list[int]:
    descriptions = lookup.sources.catalogue.descriptions
    return [len({descriptions[mate].source for mate in story}) or 1 for story in matches.stories]


def _of_each(measure: Callable[[Catalogue, int], float]) -> Measure:
    return lambda matches, lookup: [measure(lookup.sources.catalogue, article) for article in matches.places]


# Each has a weight of the same name in PropertyWeights.
PROPERTIES: dict[str, Measure] = {
    "affinity": lambda matches, _: matches.affinities,
    "freshness": lambda matches, _: matches.freshness(),
    "resonance": lambda matches, _: matches.resonances,
    "popularity": _popularity,
    "sources": _sources,
    "length": _of_each(lambda catalogue, article: catalogue.descriptions[article].length),
    "shares": _of_each(lambda catalogue, article: catalogue.descriptions[article].shares),
    "video": _of_each(lambda catalogue, article: catalogue.columns.video(article)),
}


def _weighing(
    usual: PropertyWeights, by_label: dict[str, PropertyWeights]
) -> list[tuple[Measure, float, dict[str, float], float]]:
    """The properties that count, each with its weight, the labels that give it another, and its least spread."""
    rows = []
    for name, measure in PROPERTIES.items():
        weight = getattr(usual, name)
        differing = {label: getattr(own, name) for label, own in by_label.items() if getattr(own, name) != weight}
        if weight or differing:
            rows.append((measure, weight, differing, _LEAST_SPREADS.get(name, 0.0)))
    return rows


_USUAL_WEIGHING = _weighing(_USUAL_WEIGHTS, {})


def rank(lookup: Lookup) -> Iterator[Pick]:
    sources, by_label, tag = lookup.sources, lookup.settings.tag_weights, lookup.tag
    portrait = portrait_of(sources.readers, lookup.context.reader, sources.catalogue, lookup.now, HISTORY)
    # In one section's feed all match by its tag, so the reader's other interests decide.
    portrait.pop(tag or "", None)
    matches = _matches(portrait, lookup)
    if not matches.places:
        return
    weighing = _USUAL_WEIGHING
    if tag in by_label:
        weighing = _weighing(by_label[tag], {})
    elif by_label and not tag:
        weighing = _weighing(_USUAL_WEIGHTS, {label: own for label, own in by_label.items() if label in portrait})
    for measure, weight, differing, least_spread in weighing:
        matches.award(measure(matches, lookup), weight, differing, least_spread)
    reason = "in this section" if tag else "matches your interests"
    while pick := matches.take_best(reason):
        yield pick


def _matches(portrait: Portrait, lookup: Lookup) -> Matches:
    catalogue, features, limit = lookup.sources.catalogue, lookup.sources.features, lookup.request.limit
    labelled, mask = features.content.labelled, lookup.eligibility
    matches = Matches(catalogue.columns, catalogue.descriptions, portrait, mask, lookup.now)
    if lookup.tag:
        matches.add_newest(labelled.get(lookup.tag, []), max(NEWEST_IN_SECTION, limit), _ANY_TIME)
    else:
        strongest = sorted(portrait, key=portrait.__getitem__, reverse=True)[:LABELS_SEARCHED]
        if not (labels := [label for label in strongest if portrait[label] > 0]):
            return matches
        # Older articles that are still read come in as leaders. One with a shelf life may have no votes.
        since = _ANY_TIME if lookup.rules.shelf_lives else mask.fresh_since
        each, enough = max(NEWEST // len(labels), limit), max(NEWEST, 2 * limit)
        for label in labels:
            matches.add_newest(labelled.get(label, []), each if len(matches.places) < enough else FEW, since)
    matches.add_leaders(features.popularity.fast_votes.leaders(LEADERS), max(LIKED, limit), not lookup.tag)
    if features.content.library.analyses:
        matches.add_stories(features.content.story_mates, catalogue.numbers, STORY_DEPTH)
    return matches
