"""The scorer: a linear term plus one hidden layer, learned online by softmax over the candidates.

It starts out as a linear term with given weights, so it is as good as that from the first event. The
inputs are strongly correlated, so steps are taken in whitened coordinates, at a rate for each weight.
Answers come from a running average of the weights, which is steadier than the latest ones.
"""

from collections.abc import Mapping
from math import sqrt

import numpy as np

from edgerec.signals.blend.kinds import Floats
from edgerec.state import Kept, Stateful, realigned

HIDDEN = 64
# Views to each update of the weights.
BATCH = 8
FIRST_RATE = 0.06
# The rate falls with experience, but not below this, so that the model follows a site that changes.
LEAST_RATE = 0.0003
AVERAGED_UPDATES = 100
SPREAD_UPDATES = 500
WHITEN_EVERY = 1024
# Keeps directions in which the inputs hardly vary from being blown up.
WHITENING_FLOOR = 0.2


class Model(Stateful):
    input_names: Kept[list[str]]
    steps: Kept[int]
    # A row for each hidden unit, then one for the linear term. The last column weighs each row's output.
    weights: Kept[Floats]
    average: Kept[Floats]
    gradient: Kept[Floats]
    # The mean square of each weight's gradient.
    spread: Kept[Floats]
    covariance: Kept[Floats]
    whitener: Kept[Floats]

    def __init__(self, input_names: list[str], priors: Mapping[str, float]) -> None:
        """`priors` are the linear term's first weights."""
        size = len(input_names)
        self.input_names = self._wanted_names = input_names
        self.steps = 0
        self.weights = np.zeros((HIDDEN + 1, size + 1), np.float32)
        self.weights[:HIDDEN, :size] = np.random.default_rng(0).normal(0, size**-0.5, (HIDDEN, size))
        self.weights[HIDDEN] = [*(priors.get(name, 0) for name in input_names), 1]
        self.average = self.weights.copy()
        self.gradient, self.spread = np.zeros_like(self.weights), np.zeros_like(self.weights)
        self.covariance = self.whitener = np.eye(size, dtype=np.float32)

    def restored(self) -> None:
        if self.input_names != self._wanted_names:
            saved, wanted = [*self.input_names, "(output)"], [*self._wanted_names, "(output)"]
            self.weights, self.average, self.spread = (
                realigned(array, saved, wanted, axis=1) for array in (self.weights, self.average, self.spread)
            )
            self.gradient = np.zeros_like(self.weights)
            self.input_names = self._wanted_names
            self.covariance = self.whitener = np.eye(len(self.input_names), dtype=np.float32)

    def score(self, inputs: Floats) -> Floats:
        """`inputs` has a row for each input and a column for each candidate."""
        return _forward(self.average, inputs)[1]

    def contributions(self, inputs: Floats) -> Floats:
        """Each input's part in each score. The network is piecewise linear, so a column sums to its score."""
        units, _ = _forward(self.average, inputs)
        parts: Floats = (self.average[:, :-1].T @ _slopes(self.average, units)) * inputs
        return parts

    def learn(self, inputs: Floats, chosen: int, head_start: Floats | None = None) -> None:
        """`head_start` is what each candidate had going for it besides its merits, in log-odds."""
        units, scores = _forward(self.weights, inputs)
        if head_start is not None:
            scores += head_start
        errors = np.exp(scores - scores[scores.argmax()])
        errors /= np.add.reduce(errors)
        errors[chosen] -= 1
        self.gradient[:, :-1] += (_slopes(self.weights, units) * errors).dot(inputs.T)
        self.gradient[:, -1] += units.dot(errors)
        self.steps += 1
        if self.steps % BATCH == 0:
            self._track_inputs(inputs, np.abs(errors))
            self._update(self.gradient, self.steps // BATCH)
            self.gradient.fill(0)

    def _update(self, gradient: Floats, updates: int) -> None:
        gradient[HIDDEN, -1] = 0
        gradient[:, :-1] = gradient[:, :-1] @ self.whitener
        if not np.isfinite(np.vdot(gradient, gradient)):
            return
        self.spread += (gradient * gradient - self.spread) / min(updates, SPREAD_UPDATES)
        gradient *= max(FIRST_RATE / sqrt(updates), LEAST_RATE) / (np.sqrt(self.spread) + 1e-3)
        gradient[:, :-1] = gradient[:, :-1] @ self.whitener
        self.weights -= gradient
        self.average += (self.weights - self.average) / min((updates + 1) / 2, AVERAGED_UPDATES)

    def _track_inputs(self, inputs: Floats, importance: Floats) -> None:
        sample = (inputs * (importance / (importance.sum() + 1e-9))) @ inputs.T
        self.covariance = self.covariance + (sample - self.covariance) / min(self.steps / BATCH + 10, 500)
        if self.steps % WHITEN_EVERY == 0 or self.steps == WHITEN_EVERY // 8:
            variances, axes = np.linalg.eigh(self.covariance)
            self.whitener = (axes / np.sqrt(np.abs(variances) + WHITENING_FLOOR)) @ axes.T
            # Inputs that a site never has would let these fade to denormal numbers, which are slow.
            for array in (self.spread, self.covariance, self.whitener):
                array[np.abs(array) < 1e-12] = 0


def _forward(weights: Floats, inputs: Floats) -> tuple[Floats, Floats]:
    units = weights[:, :-1] @ inputs
    np.maximum(units[:HIDDEN], 0, out=units[:HIDDEN])
    return units, weights[:, -1] @ units


def _slopes(weights: Floats, units: Floats) -> Floats:
    """How much each score changes with each unit's input."""
    slopes: Floats = (units > 0) * weights[:, -1:]
    slopes[HIDDEN] = weights[HIDDEN, -1]
    return slopes
