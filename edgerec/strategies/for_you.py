"""News360's personal feed: it ranks the articles that match the reader's portrait, and not their stories.

Each property gives 2 points to its best value among the candidates, 0 to its worst, and the rest in
proportion; the label that an article matches by weighs the properties. The engine then shows each
story once, under its best article.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice
from operator import attrgetter

from edgerec.config import PropertyWeights
from edgerec.signals.article import Article
from edgerec.signals.portrait import Portrait, best_match, portrait_of
from edgerec.strategies.base import Context, Pick, Strategy
from edgerec.times import DAY

HISTORY = 20
LABELS_SEARCHED = 10
CANDIDATES = 50
STORY_DEPTH = 10
_USUAL_WEIGHTS = PropertyWeights()


@dataclass(slots=True)
class Match:
    article: Article
    affinity: float
    label: str
    age: int
    # The latest articles of its story, and how many of them match this reader.
    story: Sequence[Article] = ()
    resonance: int = 0


# Each has a weight of the same name in PropertyWeights.
PROPERTIES: dict[str, Callable[[Match], float]] = {
    "affinity": lambda m: m.affinity,
    "freshness": lambda m: -(m.age // DAY),
    "resonance": lambda m: m.resonance,
    "sources": lambda m: len({article.source for article in m.story}),
    "length": lambda m: m.article.length,
    "shares": lambda m: m.article.shares,
    "video": lambda m: m.article.video,
}


def rank(context: Context) -> Iterator[Pick]:
    matches = _matches(context)
    if not matches:
        return
    by_label, tag = context.settings.tag_weights, context.request.tag
    weights = [by_label.get(tag or match.label, _USUAL_WEIGHTS) for match in matches]
    points = [0.0] * len(matches)
    for name, measure in PROPERTIES.items():
        if any(weighing := list(map(attrgetter(name), weights))):
            values = list(map(measure, matches))
            worst = min(values)
            unit = 2 / (max(values) - worst or 1)
            points = [
                so_far + (value - worst) * unit * weight
                for so_far, value, weight in zip(points, values, weighing, strict=True)
            ]
    scores = [round(total * 10) / 10 for total in points]
    # Ties go to the fresher.
    for score, match in sorted(zip(scores, matches, strict=True), key=lambda entry: (-entry[0], entry[1].age)):
        yield match.article.id, score, "in this section" if tag else "matches your interests"


def _matches(context: Context) -> list[Match]:
    content, articles, tag = context.signals.content, context.articles, context.request.tag
    portrait = portrait_of(context.reader, articles, context.now, HISTORY)
    if tag:
        # In one section's feed all match by its tag, so the reader's other interests decide.
        portrait = {label: weight for label, weight in portrait.items() if label != tag}
    labels = [tag] if tag else nlargest(LABELS_SEARCHED, portrait, key=portrait.__getitem__)
    each = max(CANDIDATES // max(len(labels), 1), context.request.limit)
    matches: dict[str, Match] = {}
    for label in labels:
        for article_id in islice(filter(context.is_eligible, content.labelled.get(label, ())), each):
            if article_id not in matches:
                article = articles[article_id]
                affinity, best_label = best_match(portrait, article)
                if affinity > 0 or (tag and affinity == 0):
                    matches[article_id] = Match(article, affinity, best_label, max(context.now - article.born, 0))
    _add_stories(matches, portrait, context)
    return list(matches.values())


def _add_stories(matches: dict[str, Match], portrait: Portrait, context: Context) -> None:
    content, articles = context.signals.content, context.articles
    muted = {label for label, weight in portrait.items() if weight < 0}
    liked = portrait.keys() - muted
    stories: dict[str, tuple[list[Article], int]] = {}
    for article_id, match in matches.items():
        story = content.story_of(article_id)
        if story not in stories:
            mates = [articles[mate] for mate in content.story_mates(article_id)[-STORY_DEPTH:]]
            matching = [
                mate
                for mate in mates
                if mate.id in matches or (not liked.isdisjoint(mate.labels) and muted.isdisjoint(mate.labels))
            ]
            stories[story] = mates, len(matching)
        match.story, match.resonance = stories[story]


STRATEGY = Strategy("for-you", "Stories that match the reader's portrait, each once.", rank, lists_sources=True)
