"""Predicts which teaser of a list is clicked. It learns from every list that is shown and clicked, ours and the
editors', with each position's advantage taken off, and takes over from the view model as it learns."""

from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY
from edgerec.features.blend_inputs import INPUTS
from edgerec.kernels.batch import Batch
from edgerec.kernels.budget import MOST_SAVED_STEPS
from edgerec.kernels.click_features import CLICK_FEATURES, HIDDEN, ClickFeatures
from edgerec.recommend.blend.model import Model

# After this many steps it has half the say.
HALF_WAY = 50
# Its say halves with each day without a click.
SAY_HALF_LIFE = DAY
LEAST_SAY = 0.01
# Each input, with the feature that `explain` counts it under.
CLICK_INPUTS = {name: name.rpartition("_")[0] if name[-1] in "mh" else name for name in CLICK_FEATURES} | INPUTS


class ClickModel(Stateful):
    model: Kept[Model]
    last_click: Kept[int]
    saved_steps: Kept[float]

    def __init__(self, features: ClickFeatures, learn_every: int) -> None:
        self.features, self._learn_every = features, learn_every
        self.model = Model(list(CLICK_INPUTS), CLICK_FEATURES, HIDDEN)
        self.last_click, self.saved_steps = 0, MOST_SAVED_STEPS

    def say(self, now: int) -> float:
        """Its share of a score, from 0 to 1."""
        if not self.last_click:
            return 0.0
        share: float = self.model.steps / (self.model.steps + HALF_WAY)
        share *= 0.5 ** (max(now - self.last_click - DAY, 0) / SAY_HALF_LIFE)
        return share if share >= LEAST_SAY else 0.0

    def takes_step(self, time: int) -> bool:
        """At most one in every `learn_every`, which bounds the cost at any rate of clicks."""
        earned = max(time - self.last_click, 0) / self._learn_every
        self.saved_steps, self.last_click = min(self.saved_steps + earned, MOST_SAVED_STEPS), max(self.last_click, time)
        if self.saved_steps < 1:
            return False
        self.saved_steps -= 1
        return True

    def score(self, views: Batch, reader: int, now: int) -> Batch:
        self.model.score(batch := self.features.build(views, reader, now, None))
        return batch
