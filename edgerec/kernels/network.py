"""The scorer's forward and backward pass: a linear term plus one hidden layer of rectified units.

The weights have a row for each hidden unit, then one for the linear term. Their last column weighs each row's
output. NumPy does the matrix products, as its BLAS picks the processor's widest vectors when it runs.
"""

import numpy as np
from numpy.typing import NDArray

from edgerec.kernels.batch import Batch

_ZERO = 0.0


class Network:
    def __init__(self, weights: NDArray[np.float32], gradient: NDArray[np.float32]) -> None:
        """The arrays are shared, not copied."""
        if gradient.shape != weights.shape:
            raise ValueError("the gradient needs the shape of the weights")
        self._weights = self._weight_array = weights
        self._gradient = gradient

    def score(self, batch: Batch, logit_offsets: list[float] | None) -> None:
        """Fills in the batch's scores, and their softmax as its chances."""
        hidden, outputs = self._checked_hidden(batch, 0), self._weights.shape[1] - 1
        self._weight_array.dot(batch.input_array, batch.unit_array)
        for column in range(batch.size):
            batch.scores[column] = batch.units[hidden, column] * self._weights[hidden, outputs]
        for unit in range(hidden):
            weight = self._weights[unit, outputs]
            for column in range(batch.size):
                batch.scores[column] += weight * max(batch.units[unit, column], _ZERO)
        if logit_offsets is not None:
            for column, offset in zip(range(batch.size), logit_offsets, strict=True):
                batch.scores[column] += offset
        batch.softmax()

    def add_gradient(self, batch: Batch, chosen: int) -> None:
        """Adds that of the listwise softmax loss, after `score`. The batch's chances become its errors."""
        hidden, outputs = self._checked_hidden(batch, chosen), self._weights.shape[1] - 1
        batch.chances[chosen] -= 1
        # Each unit's value gives way to the loss's slope against it.
        for unit in range(hidden):
            weight, slope = self._weights[unit, outputs], 0.0
            for column in range(batch.size):
                value, error = batch.units[unit, column], batch.chances[column]
                slope += max(value, _ZERO) * error
                batch.units[unit, column] = weight * error if value > _ZERO else _ZERO
            self._gradient[unit, outputs] += slope
        for column in range(batch.size):
            batch.units[hidden, column] = self._weights[hidden, outputs] * batch.chances[column]
        batch.unit_array.dot(batch.input_array.T, batch.slope_array)
        for unit in range(hidden + 1):
            for place in range(outputs):
                self._gradient[unit, place] += batch.slopes[unit, place]

    def _checked_hidden(self, batch: Batch, column: int) -> int:
        batch.check(self._weights.shape[1] - 1, column)
        if len(batch.units) != len(self._weights):
            raise IndexError("the batch has other units")
        return len(self._weights) - 1
