"""An article as a bag of weighted terms, and the keywords that a reader would recognise among them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import islice, pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from edgerec.text.subjects import can_be_subject
from edgerec.text.words import content_stems, split

MAX_KEYWORDS = 10
MAX_TERMS = 320
MAX_TAGS = 32
MAX_VECTOR = 2000
TITLE_WEIGHT = 2
LEAD_WORDS = 60
MAX_NAME_WORDS = 3
# Of the sum of its words' weights.
PHRASE_WEIGHT = 0.75


def term_id(term: str) -> int:
    return crc32(term.encode(errors="replace"))


class Terms:
    """`names`, `ids` and `weights` run in parallel. A weight is the log of a count, without idf."""

    def __init__(self, title: str, text: str, language: str, tags: Sequence[str], vector: Mapping[str, float]) -> None:
        self._written, self._language = f"{title}\n{text}", language
        title_words = split(title)
        self.words = [*title_words, "\n", *split(text)]
        self.stems = content_stems(self.words, language)
        self.title_length = len(title_words)
        counts = Counter(self.stems[: self.title_length] * TITLE_WEIGHT)
        counts.update(self.stems[self.title_length :])
        counts.update(self.stems[self.title_length : self.title_length + LEAD_WORDS])
        del counts[""]
        weights = {term: 1 + math.log(count) for term, count in islice(counts.items(), MAX_TERMS)}
        self.word_count = len(weights)
        if not text:
            weights.update((f"@{key}", math.log2(2 + weight) - 0.5) for key, weight in vector.items())
        # A tag counts as a word does, so that articles with tags alone can be found. It cannot make a story.
        self.evidence_count = len(weights)
        weights.update((f"#{tag[:100].lower()}", 1.0) for tag in tags[:MAX_TAGS])
        self.names = list(weights)
        self.ids = np.array([term_id(name) for name in self.names], np.uint32)
        self.weights = np.array(list(weights.values()), np.float32)

    def keywords(self, tf_idf: NDArray[np.float32], names: Sequence[str]) -> tuple[str, ...]:
        """A phrase is stable when it recurs and its words seldom stand apart.

        It takes their place, as a name of several words does.
        """
        order = np.argsort(-tf_idf[: self.word_count], kind="stable")[: 4 * MAX_KEYWORDS].tolist()
        best = {self.names[at]: float(tf_idf[at]) for at in order if not self.names[at].isdigit()}
        counts = Counter(self.stems)
        pairs = Counter(pair for pair in pairwise(self.stems) if pair[0] in best and pair[1] in best)
        scores: dict[str, float] = {}
        for words in (split(name) for name in names if " " in name):
            stems = [self.stems[self.words.index(word)] if word in self.words else "?" for word in words]
            if len(words) <= MAX_NAME_WORDS and all(stem in best for stem in stems if stem) and any(stems):
                scores[" ".join(words)] = max(best[stem] for stem in stems if stem)
                best = {term: score for term, score in best.items() if term not in stems}
        for (first, second), count in pairs.most_common():
            is_stable = count >= 2 and 2 * count > max(counts[first], counts[second])
            if is_stable and first != second and first in best and second in best:
                at = list(pairwise(self.stems)).index((first, second))
                scores[_joined(self.words[at], self.words[at + 1])] = PHRASE_WEIGHT * (
                    best.pop(first) + best.pop(second)
                )
        spelt = ((self.words[self.stems.index(term)].removesuffix("'s"), score) for term, score in best.items())
        subjects = (pair for pair in spelt if can_be_subject(pair[0], self._written, self._language))
        scores.update(islice(subjects, MAX_KEYWORDS))
        return tuple(nlargest(MAX_KEYWORDS, scores, key=scores.__getitem__))


def _joined(first: str, second: str) -> str:
    is_overlap = len(first) == 2 and first > "\u0e00" and first[1] == second[0]
    return first + second[1:] if is_overlap else f"{first} {second}".removesuffix("'s")


def usable_vector(vector: Mapping[str, float] | None) -> dict[str, float]:
    """Its heaviest keys."""
    usable = [(weight, key) for key, weight in islice((vector or {}).items(), MAX_VECTOR) if 0 < weight < 1e30]
    return {key[:100]: float(weight) for weight, key in nlargest(MAX_TERMS // 2, usable)}
