"""A reader's portrait: a weight from 0 to 1 for each label, or below 0 for one that they have muted.

It is worked out when needed from what they last read and did, so it takes no memory, follows an
article's labels when they change, and goes when the reader does.
"""

from collections.abc import Mapping
from math import exp, exp2

from edgerec.signals.article import Article
from edgerec.signals.reader import Reader, Trail
from edgerec.times import DAY

HALF_LIFE = 3 * DAY
# One fresh view gives a label 1 - e^-0.25, about 0.22.
ACTION_WEIGHTS = {"view": 0.25, "finish": 0.35, "like": 0.75, "share": 1.0}
Portrait = dict[str, float]


def learned_weights(reader: Reader, articles: Mapping[str, Article], now: int, depth: int) -> Portrait:
    """From the last `depth` articles of each kind of action."""
    sums: Portrait = {}
    trails: dict[str, Trail] = {"view": reader, **(reader.actions or {})}
    for action, weight in ACTION_WEIGHTS.items():
        if action not in trails:
            continue
        trail = trails[action]
        for article_id, time in zip(trail.articles[-depth:], trail.times[-depth:], strict=True):
            if article := articles.get(article_id):
                amount = weight * exp2(min(time - now, 0) / HALF_LIFE)
                for label in article.labels:
                    sums[label] = sums.get(label, 0) + amount
    return {label: 1 - exp(-total) for label, total in sums.items()}


def portrait_of(reader: Reader | None, articles: Mapping[str, Article], now: int, depth: int) -> Portrait:
    """What a reader says of a label stands above what they do, and does not fade."""
    return learned_weights(reader, articles, now, depth) | (reader.interests or {}) if reader else {}


def best_match(portrait: Portrait, article: Article) -> tuple[float, str]:
    """The weightiest of an article's labels in a portrait, unless one of them is muted."""
    best, best_label = 0.0, ""
    for label in article.labels:
        if label in portrait:
            weight = portrait[label]
            if weight < 0:
                return weight, label
            if weight > best:
                best, best_label = weight, label
    return best, best_label
