"""News360's personal feed: it ranks the articles that match the reader's portrait, and not their stories.

Each property gives 2 points to its best value among the candidates, 0 to its worst, and the rest in
proportion; the label that an article matches by weighs the properties. The engine then shows each
story once, under its best article.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice

import numpy as np

from edgerec.config import PropertyWeights
from edgerec.signals.article import Article
from edgerec.signals.portrait import best_match, portrait_of
from edgerec.strategies.base import Context, Pick, Strategy
from edgerec.times import DAY

HISTORY = 20
LABELS_SEARCHED = 10
CANDIDATES_PER_LABEL = 10
STORY_DEPTH = 20
_USUAL_WEIGHTS = PropertyWeights()


@dataclass(slots=True)
class Match:
    article: Article
    affinity: float
    label: str
    age: int
    # How many of its story's articles match this reader, and how many sources the story has.
    resonance: int = 0
    sources: int = 0


# Each has a weight of the same name in PropertyWeights.
PROPERTIES: dict[str, Callable[[Match], float]] = {
    "affinity": lambda m: m.affinity,
    "freshness": lambda m: -(m.age // DAY),
    "resonance": lambda m: m.resonance,
    "sources": lambda m: m.sources,
    "length": lambda m: m.article.length,
    "shares": lambda m: m.article.shares,
    "video": lambda m: m.article.video,
}


def rank(context: Context) -> Iterator[Pick]:
    matches = _matches(context)
    if not matches:
        return
    by_label = context.settings.tag_weights
    weights = [by_label.get(context.request.tag or match.label, _USUAL_WEIGHTS) for match in matches]
    points = np.zeros(len(matches))
    for name, measure in PROPERTIES.items():
        if any(weighing := [getattr(each, name) for each in weights]):
            values = np.array([measure(match) for match in matches], float)
            points += 2 * (values - values.min()) / (np.ptp(values) or 1) * weighing
    # Ties go to the fresher.
    for score, match in sorted(zip(points.round(1).tolist(), matches, strict=True), key=lambda e: (-e[0], e[1].age)):
        yield match.article.id, score, "in this section" if context.request.tag else "matches your interests"


def _matches(context: Context) -> list[Match]:
    content, articles, tag = context.signals.content, context.articles, context.request.tag
    portrait = portrait_of(context.reader, articles, context.now, HISTORY)
    if tag:
        # In one section's feed all match by its tag, so the reader's other interests decide.
        portrait = {label: weight for label, weight in portrait.items() if label != tag}
    labels = [tag] if tag else nlargest(LABELS_SEARCHED, portrait, key=portrait.__getitem__)
    each = max(CANDIDATES_PER_LABEL * LABELS_SEARCHED // max(len(labels), 1), context.request.limit)
    matches: dict[str, Match] = {}
    for label in labels:
        for article_id in islice(filter(context.is_eligible, content.labelled.get(label, ())), each):
            if article_id not in matches:
                article = articles[article_id]
                affinity, best_label = best_match(portrait, article)
                if affinity > 0 or (tag and affinity == 0):
                    matches[article_id] = Match(article, affinity, best_label, max(context.now - article.born, 0))
    stories: dict[str, tuple[int, int]] = {}
    for article_id, match in matches.items():
        story = content.story_of(article_id)
        if story not in stories:
            mates = [articles[mate] for mate in content.story_mates(article_id)[-STORY_DEPTH:]]
            resonance = sum(mate.id in matches or best_match(portrait, mate)[0] > 0 for mate in mates)
            stories[story] = resonance, len({mate.source for mate in mates})
        match.resonance, match.sources = stories[story]
    return list(matches.values())


STRATEGY = Strategy("for-you", "Stories that match the reader's portrait, each once.", rank, lists_sources=True)
