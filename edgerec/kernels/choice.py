"""The step of a linear model of the choice within a list (a conditional logit). See recommend/blend/linear.py."""

import numpy as np
from numpy.typing import NDArray

from edgerec.kernels.batch import Batch

Reals = NDArray[np.float64]


def add_choice(weights: Reals, gradient: Reals, batch: Batch, chosen: int, logit_offsets: list[float]) -> list[float]:
    """Adds the slope of the choice's log-likelihood to `gradient`. Returns the logits; the batch has their softmax."""
    batch.check(len(weights), chosen)
    if len(gradient) != len(weights) or len(logit_offsets) != batch.size:
        raise IndexError("the gradient or the offsets are of another size")
    for column in range(batch.size):
        batch.scores[column] = logit_offsets[column]
    for row in range(len(weights)):
        weight = weights[row]
        for column in range(batch.size):
            batch.scores[column] += weight * batch.inputs[row, column]
    batch.softmax()
    for row in range(len(weights)):
        mean = 0.0
        for column in range(batch.size):
            mean += batch.inputs[row, column] * batch.chances[column]
        gradient[row] += batch.inputs[row, chosen] - mean
    return [batch.scores[column] for column in range(batch.size)]
