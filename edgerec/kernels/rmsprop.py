"""The element-wise parts of a model's update, each in one pass over matrices of one shape."""

import math

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
_EPSILON = 1e-3


def scale_step(gradient: Matrix, second_moment: Matrix, share: float, rate: float) -> bool:
    """Turns a gradient into RMSProp's step, after adding `share` of it to the second moment.

    A gradient that is not finite changes nothing, and gives False.
    """
    _check(gradient, second_moment)
    squares = 0.0
    for row in range(gradient.shape[0]):
        for column in range(gradient.shape[1]):
            squares += gradient[row, column] * gradient[row, column]
    if not math.isfinite(squares):
        return False
    for row in range(gradient.shape[0]):
        for column in range(gradient.shape[1]):
            slope = gradient[row, column]
            second_moment[row, column] += (slope * slope - second_moment[row, column]) * share
            root = math.sqrt(second_moment[row, column])
            gradient[row, column] = slope * rate / (root + _EPSILON)
    return True


def approach(average: Matrix, latest: Matrix, share: float) -> None:
    """Moves a running average this share of the way to the latest values, which may have more rows and columns."""
    _check(average, latest)
    for row in range(average.shape[0]):
        for column in range(average.shape[1]):
            average[row, column] += (latest[row, column] - average[row, column]) * share


def _check(smaller: Matrix, larger: Matrix) -> None:
    if smaller.shape[0] > larger.shape[0] or smaller.shape[1] > larger.shape[1]:
        raise IndexError("the matrices do not fit each other")
