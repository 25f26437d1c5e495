"""Predicts which teaser of a list is clicked, and takes over from the view model as it learns.

It learns from every list that is shown and clicked, ours and the editors', with each position's advantage taken off.
A linear model is good after hundreds of clicks. A network learns what that leaves unexplained, and is trusted after
thousands.
"""

import numpy as np

from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY
from edgerec.features.blend_inputs import INPUTS
from edgerec.kernels.batch import Batch
from edgerec.kernels.budget import MOST_SAVED_STEPS
from edgerec.kernels.click_features import CLICK_FEATURES, HIDDEN, ClickFeatures
from edgerec.kernels.features import FEATURES
from edgerec.kernels.network import Network
from edgerec.recommend.blend.linear import Linear
from edgerec.recommend.blend.model import STEPS_PER_UPDATE, Model

# After this many steps the click model has half the say; and after this many, the network counts for half.
HALF_WAY, NETWORK_HALF_WAY = 50, 15_000
# Its say halves with each further day without a click.
SAY_HALF_LIFE = DAY
LEAST_SAY = 0.01
SAMPLED_AFTER, SAMPLING = 2048, 4
# Of the linear model's prior. The view model's score already holds its counts, so they need much evidence of their own.
PRECISION, PRECISION_OF_COUNTS = 40, 4000
# Each input, with the feature that `explain` counts it under.
CLICK_INPUTS = {name: name.rpartition("_")[0] if name[-1] in "mh" else name for name in CLICK_FEATURES} | INPUTS
PRIORS = CLICK_FEATURES | {"trend": 0.3, "lifetime_views": 0.2}


class Learner(Stateful):
    linear: Kept[Linear]
    network: Kept[Model]

    def __init__(self) -> None:
        self.network = Model(list(CLICK_INPUTS), {}, HIDDEN)
        self.linear = _new_linear()
        # Both in one matrix, laid out as kernels/network.py says.
        self.weights = np.zeros_like(self.network.average)
        self.scorer = Network(self.weights, self.network.gradient)
        self.restored()

    def restored(self) -> None:
        if len(self.linear.weights) != len(CLICK_INPUTS):
            self.linear = _new_linear()
        # As of the last update, so that a restart between two updates changes no score.
        steps = self.network.steps - self.network.steps % STEPS_PER_UPDATE
        trust = steps**2 / (steps**2 + NETWORK_HALF_WAY**2)
        self.weights[:] = self.network.average
        self.weights[:-1, -1] *= trust
        self.weights[-1, :-1] = trust * self.weights[-1, :-1] + self.linear.weights

    def learn(self, batch: Batch, chosen: int, logit_offsets: list[float]) -> None:
        steps = self.network.steps + 1
        # By then one list changes little, so a sample will do for the costly parts.
        sampling = SAMPLING if steps > SAMPLED_AFTER else 1
        logits = self.linear.add(batch, chosen, logit_offsets, 0 if steps % sampling else sampling)
        self.network.learn(batch, chosen, logits)
        if steps % (STEPS_PER_UPDATE * sampling) == 0:
            self.linear.update()
        if steps % STEPS_PER_UPDATE == 0:
            self.restored()


def _new_linear() -> Linear:
    precisions = [PRECISION if name in CLICK_FEATURES | FEATURES else PRECISION_OF_COUNTS for name in CLICK_INPUTS]
    return Linear([PRIORS.get(name, 0) for name in CLICK_INPUTS], precisions)


class ClickModel(Stateful):
    # None until the first click, as it would be a third of a small publisher's memory.
    learner: Kept[Learner | None]
    last_click: Kept[int]
    saved_steps: Kept[float]
    # The share of recent clicks that came after the view which they caused.
    view_first: Kept[float]

    def __init__(self, features: ClickFeatures, learn_every: int) -> None:
        self.features, self._learn_every = features, learn_every
        self.learner, self.last_click, self.saved_steps = None, 0, MOST_SAVED_STEPS
        self.view_first = 0.0

    def say(self, now: int) -> float:
        """Its share of a score, from 0 to 1."""
        if self.learner is None:
            return 0.0
        share = self.learner.network.steps / (self.learner.network.steps + HALF_WAY)
        if now > self.last_click + DAY:
            share *= 0.5 ** ((now - self.last_click - DAY) / SAY_HALF_LIFE)
        return share if share >= LEAST_SAY else 0.0

    @property
    def learns_at_views(self) -> bool:
        """Where views usually come first, the view of a listed article stands in for its click."""
        return self.view_first > 0.3

    def note_order(self, is_view_first: bool) -> None:
        self.view_first += (is_view_first - self.view_first) / 20

    def takes_step(self, time: int) -> bool:
        """At most one in every `learn_every`, which bounds the cost at any rate of clicks."""
        earned = max(time - self.last_click, 0) / self._learn_every
        self.saved_steps, self.last_click = min(self.saved_steps + earned, MOST_SAVED_STEPS), max(self.last_click, time)
        if self.saved_steps < 1:
            return False
        self.saved_steps -= 1
        return True

    def learn(self, batch: Batch, chosen: int, logit_offsets: list[float]) -> None:
        self.learner = self.learner or Learner()
        self.learner.learn(batch, chosen, logit_offsets)
