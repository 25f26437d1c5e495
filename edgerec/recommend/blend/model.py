"""The scorer: a linear term plus one hidden layer, learned online on the listwise softmax loss.

It starts out as a linear term with given weights, so it is as good as that from the first event. The inputs are
strongly correlated, so steps are RMSProp's in whitened coordinates. Answers come from a running average of the
weights (Polyak averaging), which is steadier than the latest ones.
"""

from collections.abc import Mapping
from math import sqrt

import numpy as np

from edgerec.domain.state import Kept, Stateful
from edgerec.kernels.batch import HIDDEN, Batch
from edgerec.kernels.network import Network
from edgerec.kernels.rmsprop import Matrix, approach, scale_step

STEPS_PER_UPDATE = 8
FIRST_RATE = 0.06
# The rate falls with experience, but not below this, so that the model follows a site that changes.
LEAST_RATE = 0.0003
AVERAGED_UPDATES = 100
SECOND_MOMENT_UPDATES = 500
WHITEN_EVERY = 1024
# Keeps directions in which the inputs hardly vary from being blown up.
WHITENING_FLOOR = 0.2


class Model(Stateful):
    input_names: Kept[list[str]]
    steps: Kept[int]
    # Each of these four is laid out as kernels/network.py says.
    weights: Kept[Matrix]
    average: Kept[Matrix]
    gradient: Kept[Matrix]
    second_moment: Kept[Matrix]
    # Of the inputs.
    covariance: Kept[Matrix]
    whitener: Kept[Matrix]

    def __init__(self, input_names: list[str], priors: Mapping[str, float], hidden: int = HIDDEN) -> None:
        """`priors` are the linear term's first weights."""
        size = len(input_names)
        self.input_names, self._wanted_names = list(input_names), input_names
        self.steps = 0
        self.weights = np.zeros((hidden + 1, size + 1), np.float32)
        self.weights[:hidden, :size] = np.random.default_rng(0).normal(0, size**-0.5, (hidden, size))
        self.weights[hidden] = [*(priors.get(name, 0) for name in input_names), 1]
        self.average = self.weights.copy()
        self.gradient, self.second_moment = np.zeros_like(self.weights), np.zeros_like(self.weights)
        self.covariance, self.whitener = np.eye(size, dtype=np.float32), np.eye(size, dtype=np.float32)
        self.restored()

    def restored(self) -> None:
        if self.input_names != self._wanted_names:
            self._realign(self.input_names, self._wanted_names)
        self._learner, self._scorer = Network(self.weights, self.gradient), Network(self.average, self.gradient)
        self._pad_whitener()
        self.input_names = list(self._wanted_names)

    def score(self, batch: Batch) -> None:
        self._scorer.score(batch, None)

    def learn(self, batch: Batch, chosen: int, logit_offsets: list[float] | None = None) -> None:
        """`logit_offsets` are what each candidate had going for it besides its merits."""
        self._learner.score(batch, logit_offsets)
        self._learner.add_gradient(batch, chosen)
        self.steps += 1
        if self.steps % STEPS_PER_UPDATE == 0:
            self._track_inputs(batch.input_array, np.abs(batch.chance_array))
            self._update(self.steps // STEPS_PER_UPDATE)
            self.gradient.fill(0)

    def _update(self, updates: int) -> None:
        step, rate = self.gradient.dot(self._whitener), max(FIRST_RATE / sqrt(updates), LEAST_RATE)
        if scale_step(step, self.second_moment, 1 / min(updates, SECOND_MOMENT_UPDATES), rate):
            self.weights -= step.dot(self._whitener)
            approach(self.average, self.weights, 1 / min((updates + 1) / 2, AVERAGED_UPDATES))

    def _track_inputs(self, inputs: Matrix, importance: Matrix) -> None:
        sample = (inputs * (importance / (importance.sum() + 1e-9))).dot(inputs.T)
        approach(self.covariance, sample, 1 / min(self.steps / STEPS_PER_UPDATE + 10, 500))
        if self.steps % WHITEN_EVERY == 0 or self.steps == WHITEN_EVERY // 8:
            variances, axes = np.linalg.eigh(self.covariance)
            self.whitener = (axes / np.sqrt(np.abs(variances) + WHITENING_FLOOR)) @ axes.T
            # Inputs that a site never has would let these fade to denormal numbers, which are slow.
            for array in (self.second_moment, self.covariance, self.whitener):
                array[np.abs(array) < 1e-12] = 0
            self._pad_whitener()

    def _pad_whitener(self) -> None:
        """The weights' last column is no input's, and passes through as it is."""
        self._whitener = np.eye(len(self.whitener) + 1, dtype=np.float32)
        self._whitener[:-1, :-1] = self.whitener
        self.whitener = self._whitener[:-1, :-1]

    def _realign(self, saved: list[str], wanted: list[str]) -> None:
        """A new input starts with no weight, so the model scores as it did."""
        columns = [*(saved.index(name) if name in saved else -1 for name in wanted), len(saved)]
        self.weights, self.average, self.second_moment = (
            np.pad(array, ((0, 0), (0, 1))).take(columns, 1)
            for array in (self.weights, self.average, self.second_moment)
        )
        self.gradient = np.zeros_like(self.weights)
        self.covariance, self.whitener = np.eye(len(wanted), dtype=np.float32), np.eye(len(wanted), dtype=np.float32)


def contributions(weights: Matrix, batch: Batch) -> Matrix:
    """Each input's part in a scored batch. The network is piecewise linear, so a column sums to the score."""
    is_active = batch.unit_array > 0
    is_active[-1] = True
    slopes = np.where(is_active, weights[:, -1:], 0)
    return np.multiply(weights[:, :-1].T @ slopes, batch.input_array[:-1], dtype=np.float32)
