"""Working space for one list of candidates on its way through the model, with a column for each candidate."""

import math
from functools import lru_cache
from threading import get_ident

import numpy as np

HIDDEN = 64
INPUT_BOUND = 30
_INPUT_BOUND = INPUT_BOUND


class Batch:
    def __init__(self, inputs: int, size: int, ratios: int, hidden: int = HIDDEN) -> None:
        """The first `ratios` inputs are written as ratios, so that one call takes all their logarithms."""
        if size < 1:
            raise ValueError("a batch needs a candidate")
        self.size = size
        # Each array is held as NumPy has it too. The last row stays 0, as it meets the weights of the outputs.
        self.inputs = self.input_array = np.zeros((inputs + 1, size), np.float32)
        self.ratios, self.rows = self.input_array[:ratios], list(self.input_array)
        # What the ratios were made of, from column 1.
        self.counts = np.zeros((ratios, size + 1), np.float32)
        self.units = self.unit_array = np.zeros((hidden + 1, size), np.float32)
        self.scores = np.zeros(size, np.float32)
        self.chances = self.chance_array = np.zeros(size, np.float32)
        # The loss's slope against each weight.
        self.slopes = self.slope_array = np.zeros((hidden + 1, inputs + 1), np.float32)

    def check(self, inputs: int, column: int) -> None:
        if len(self.inputs) != inputs + 1 or not 0 <= column < self.size:
            raise IndexError("the batch has other inputs, or no such candidate")

    def take_inputs(self, other: "Batch", first: int) -> None:
        """Copies all of another's inputs, as its own from a row on."""
        other.check(len(self.inputs) - 1 - first, self.size - 1)
        for row in range(len(other.inputs) - 1):
            for column in range(self.size):
                self.inputs[first + row, column] = other.inputs[row, column]

    def mix_in(self, other: "Batch", share: float) -> None:
        """Moves its scores this share of the way to another's."""
        other.check(len(other.inputs) - 1, self.size - 1)
        for column in range(self.size):
            self.scores[column] += share * (other.scores[column] - self.scores[column])
        self.softmax()

    def softmax(self) -> None:
        greatest, total = self.scores[0], 0.0
        for column in range(self.size):
            greatest = max(greatest, self.scores[column])
        for column in range(self.size):
            self.chances[column] = math.exp(max(self.scores[column] - greatest, -60.0))
            total += self.chances[column]
        for column in range(self.size):
            self.chances[column] /= total

    def bound(self) -> None:
        """Makes every input finite, and clips them if they are large."""
        squares = 0.0
        for row in range(len(self.inputs)):
            for column in range(self.size):
                squares += self.inputs[row, column] * self.inputs[row, column]
        if not squares < _INPUT_BOUND * _INPUT_BOUND * self.size:
            np.nan_to_num(self.input_array, copy=False).clip(-INPUT_BOUND, INPUT_BOUND, out=self.input_array)


def batch_of(inputs: int, size: int, ratios: int, hidden: int = HIDDEN) -> Batch:
    """Publishers share these, as each is used for one lookup or step at a time."""
    return _batch_of(inputs, size, ratios, hidden, get_ident())


def _new_batch(inputs: int, size: int, ratios: int, hidden: int, thread: int) -> Batch:
    return Batch(inputs, size, ratios, hidden)


_batch_of = lru_cache(maxsize=256)(_new_batch)
