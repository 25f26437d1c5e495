"""A linear model of the choice within a list (a conditional logit), learned by online Newton steps.

Clicks are few, and this gets more from each than gradient steps do. It starts from given weights, and leaves each as
far as the evidence outweighs its prior.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from edgerec.domain.state import Kept, Stateful
from edgerec.kernels.batch import Batch
from edgerec.kernels.choice import add_choice

# Evidence fades over about this many updates, so that the model follows a site that changes.
REMEMBERED_UPDATES = 1500


class Linear(Stateful):
    weights: Kept[NDArray[np.float64]]
    # The loss's second derivatives so far, and its slope since the last update.
    curvature: Kept[NDArray[np.float64]]
    gradient: Kept[NDArray[np.float64]]

    def __init__(self, weights: Sequence[float], precisions: Sequence[float]) -> None:
        self.weights, self.gradient = np.array(weights, np.float64), np.zeros(len(weights))
        self.curvature, self._precisions = np.zeros((len(weights), len(weights))), np.diag(precisions)

    def add(self, batch: Batch, chosen: int, logit_offsets: list[float], stands_for: int) -> list[float]:
        """Returns the candidates' logits. Its curvature counts `stands_for` times."""
        logits = add_choice(self.weights, self.gradient, batch, chosen, logit_offsets)
        if stands_for:
            inputs, chances = batch.input_array[:-1], batch.chance_array
            deviations = inputs - (inputs @ chances)[:, None]
            self.curvature += (deviations * (stands_for * chances)) @ deviations.T
        return logits

    def update(self) -> None:
        self.weights += np.linalg.solve(self.curvature + self._precisions, self.gradient)
        self.curvature *= 1 - 1 / REMEMBERED_UPDATES
        self.gradient.fill(0)
