"""A linear SVM that learns as articles arrive: one against the rest, squared hinge, dual coordinate descent.

A step sets one example's dual variables to their best values given all the others. Recent examples keep
theirs and are revisited in turn, which brings the weights close to those of a batch solver.
"""

import msgspec
import numpy as np
from numpy.typing import NDArray

from edgerec.domain.state import Kept, Stateful
from edgerec.text.index import Ids, Weights

FEATURES = 1 << 16
MAX_CLASSES = 64
MAX_EXAMPLES = 4000
REPLAYS = 6
COST = 1.0
# It labels nothing until two categories have this many examples each.
MIN_EXAMPLES = 5
# With no room left, a category unseen for this many examples gives way to a new one.
RETIRED_AFTER = MAX_EXAMPLES
# While it has been right less often than this of late, it gives only labels that beat the next by CLEAR_MARGIN.
TRUSTED_ACCURACY = 0.7
CLEAR_MARGIN = 0.3
# How many examples its accuracy is taken over.
ACCURACY_MEMORY = 200

_BIAS = 0.3
_RIDGE = 1 / (2 * COST)
_PRIME_STRIDE = 7919


class Example(msgspec.Struct, array_like=True, gc=False):
    article: str
    label: int
    cells: bytes
    values: bytes
    duals: bytes = b""


class Category(msgspec.Struct, array_like=True, gc=False):
    name: str
    examples: int = 0
    last_seen: int = 0


class Classifier(Stateful):
    categories: Kept[list[Category]]
    weights: Kept[NDArray[np.float32]]
    examples: Kept[list[Example]]
    learned: Kept[int]
    # The decayed share of new examples that it would have labelled rightly, before it learned them.
    accuracy: Kept[float]

    def __init__(self) -> None:
        self.categories = []
        self.weights = np.zeros((0, FEATURES), np.float32)
        self.examples = []
        self.learned = 0
        self.accuracy = 0.0
        self._recent: dict[str, Example] = {}

    def learn(self, article: str, ids: Ids, weights: Weights, category: str) -> None:
        """An article that is still among the examples replaces its earlier self."""
        label = self._label_for(category)
        if label is None:
            return
        cells, values = _features(ids, weights)
        example = self._recent.get(article)
        if example:
            self._unlearn(example)
            example.label, example.cells, example.values = label, cells.tobytes(), values.tobytes()
        else:
            is_right = self._best(cells, values)[0] == category
            self.accuracy += (is_right - self.accuracy) / min(self.learned + 1, ACCURACY_MEMORY)
            example = Example(article, label, cells.tobytes(), values.tobytes())
            self._keep(example)
        self.categories[label].examples += 1
        self.categories[label].last_seen = self.learned
        self._step(example)
        for turn in range(self.learned * REPLAYS, (self.learned + 1) * REPLAYS):
            self._step(self.examples[turn * _PRIME_STRIDE % len(self.examples)])

    def remembers(self, article: str) -> bool:
        return article in self._recent

    def label(self, ids: Ids, weights: Weights) -> str | None:
        name, margin = self._best(*_features(ids, weights))
        return name if self.accuracy >= TRUSTED_ACCURACY or margin >= CLEAR_MARGIN else None

    def _best(self, cells: NDArray[np.uint16], values: NDArray[np.float16]) -> tuple[str | None, float]:
        """The category with the highest score, and its lead over the next."""
        is_ready = np.array([category.examples >= MIN_EXAMPLES for category in self.categories])
        if is_ready.sum() < 2:
            return None, 0
        known = self.weights[: len(is_ready)].take(cells, axis=1)
        if not known[:, 1:].any():
            return None, 0
        scores = np.where(is_ready, (known * values).sum(axis=1), -np.inf)
        second, first = np.sort(scores)[-2:].tolist()
        return self.categories[int(scores.argmax())].name, first - second

    def restored(self) -> None:
        self._recent = {example.article: example for example in self.examples}

    def _label_for(self, name: str) -> int | None:
        for label, category in enumerate(self.categories):
            if category.name == name:
                return label
        if len(self.categories) < MAX_CLASSES:
            self.categories.append(Category(name))
            if len(self.categories) > len(self.weights):
                # In place, as copying every row would stall. No view of the array outlives a call.
                self.weights.resize((len(self.categories), FEATURES), refcheck=False)
            return len(self.categories) - 1
        label = min(range(MAX_CLASSES), key=lambda at: self.categories[at].last_seen)
        if self.learned - self.categories[label].last_seen <= RETIRED_AFTER:
            return None
        self.categories[label], self.weights[label] = Category(name), 0
        return label

    def _keep(self, example: Example) -> None:
        if len(self.examples) < MAX_EXAMPLES:
            self.examples.append(example)
        else:
            del self._recent[self.examples[self.learned % MAX_EXAMPLES].article]
            self.examples[self.learned % MAX_EXAMPLES] = example
        self._recent[example.article] = example
        self.learned += 1

    def _unlearn(self, example: Example) -> None:
        duals = np.frombuffer(example.duals, np.float32)
        cells, values = np.frombuffer(example.cells, np.uint16), np.frombuffer(example.values, np.float16)
        self.weights[: len(duals), cells] -= duals[:, None] * values
        self.categories[example.label].examples -= 1
        example.duals = b""

    def _step(self, example: Example) -> None:
        """Duals are kept with their sign: positive for the example's own category."""
        cells = np.frombuffer(example.cells, np.uint16).astype(np.intp)
        values = np.frombuffer(example.values, np.float16).astype(np.float32)
        duals = np.frombuffer(example.duals.ljust(4 * len(self.weights), b"\0"), np.float32)
        signs = np.full(len(duals), -1, np.float32)
        signs[example.label] = 1
        known = self.weights.take(cells, axis=1)
        gradient = (known * values).sum(axis=1) - signs + _RIDGE * duals
        best = signs * np.maximum(signs * (duals - gradient / (np.square(values).sum() + _RIDGE)), 0)
        moved = (best != duals).nonzero()[0]
        self.weights[moved[:, None], cells] = known[moved] + (best - duals)[moved, None] * values
        example.duals = best.tobytes()


def _features(ids: Ids, weights: Weights) -> tuple[NDArray[np.uint16], NDArray[np.float16]]:
    """Cell 0 is the bias. A hashed sign lets collisions cancel out."""
    cells, places = np.unique(np.concatenate(([0], ids % (FEATURES - 1) + 1)), return_inverse=True)
    values = np.bincount(places, np.concatenate(([_BIAS], np.where(ids >> 31, weights, -weights))))
    return cells.astype(np.uint16), values.astype(np.float16)
