"""Working space for one list of candidates on its way through the model, with a column for each candidate."""

from functools import lru_cache
from threading import get_ident

import numpy as np

HIDDEN = 64
INPUT_BOUND = 30
_INPUT_BOUND = INPUT_BOUND


class Batch:
    def __init__(self, inputs: int, size: int, ratios: int) -> None:
        """The first `ratios` inputs are written as ratios, so that one call takes all their logarithms."""
        if size < 1:
            raise ValueError("a batch needs a candidate")
        self.size = size
        # Each array is held as NumPy has it too. The last row stays 0, as it meets the weights of the outputs.
        self.inputs = self.input_array = np.zeros((inputs + 1, size), np.float32)
        self.ratios, self.rows = self.input_array[:ratios], list(self.input_array)
        # What the ratios were made of, from column 1.
        self.counts = np.zeros((ratios, size + 1), np.float32)
        self.units = self.unit_array = np.zeros((HIDDEN + 1, size), np.float32)
        self.scores = np.zeros(size, np.float32)
        self.chances = self.chance_array = np.zeros(size, np.float32)
        # The loss's slope against each weight.
        self.slopes = self.slope_array = np.zeros((HIDDEN + 1, inputs + 1), np.float32)

    def check(self, inputs: int, column: int) -> None:
        if len(self.inputs) != inputs + 1 or not 0 <= column < self.size:
            raise IndexError("the batch has other inputs, or no such candidate")

    def bound(self) -> None:
        """Makes every input finite, and clips them if they are large."""
        squares = 0.0
        for row in range(len(self.inputs)):
            for column in range(self.size):
                squares += self.inputs[row, column] * self.inputs[row, column]
        if not squares < _INPUT_BOUND * _INPUT_BOUND * self.size:
            np.nan_to_num(self.input_array, copy=False).clip(-INPUT_BOUND, INPUT_BOUND, out=self.input_array)


def batch_of(inputs: int, size: int, ratios: int) -> Batch:
    """Publishers share these, as each is used for one lookup or step at a time."""
    return _batch_of(inputs, size, ratios, get_ident())


def _new_batch(inputs: int, size: int, ratios: int, thread: int) -> Batch:
    return Batch(inputs, size, ratios)


_batch_of = lru_cache(maxsize=64)(_new_batch)
