"""Chooses the candidates for a situation by a cheap mixture, and turns the features into model inputs."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from edgerec.signals.blend.active import ActiveArticles
from edgerec.signals.blend.associations import MOST_WIDTH, Associations
from edgerec.signals.blend.features import LINKS, NEXT_SLOW, PULSES, SCOUTS, TRAITS
from edgerec.signals.blend.kinds import AGE_UNIT, Candidates, Floats, Sources
from edgerec.signals.situation import Situation

# Each input, with the feature that it belongs to. A link gives three: its counts against its
# baseline, its smoothed share against overall popularity, and how many counts it stands on.
INPUTS = {
    "mixture": "mixture",
    "popularity": "popularity",
    **{pulse.name: pulse.name for pulse in PULSES},
    **{f"{link.name}.{aspect}": link.name for aspect in ("lift", "share", "support") for link in LINKS},
    **{trait.name: trait.name for trait in TRAITS},
    "constant": "constant",
}
PRIORS = {"mixture": 1.0, **{trait.name: trait.prior for trait in TRAITS}}
_PULSES = slice(2, 2 + len(PULSES))
_LIFTS, _SHARES, _SUPPORTS = (
    slice(_PULSES.stop + part * len(LINKS), _PULSES.stop + (part + 1) * len(LINKS)) for part in range(3)
)

# A share is smoothed as if this many further views had followed overall popularity.
_PRIOR_VIEWS = np.array(5, np.float32)
INPUT_BOUND = 30
_POPULAR = "popular now"
_PULSE_MIX = np.array([pulse.mix for pulse in PULSES], np.float32)
_LINK_MIX = np.array([[link.mix] for link in LINKS], np.float32)
_BASELINES = np.array([PULSES.index(link.baseline) for link in LINKS])
_PAGE_LINK = [link.table for link in LINKS].index(NEXT_SLOW)
_TABLES, _KEYS = [link.table for link in LINKS], [link.key for link in LINKS]
_ONES = np.ones((MOST_WIDTH, 1), np.float32)
# NumPy takes a constant faster as an array than as a number. The usual values centre inputs near zero.
_ONE, _HALF, _THIRD, _LEAST_SHARE, _PER_USUAL_TOTAL, _PER_PULSE_MIX = (
    np.array(value, np.float32) for value in (1, 1 / 2, 1 / 3, 1e-6, 1 / 40, 1 / _PULSE_MIX.sum())
)
_USUAL_ODDS = np.array([[50], [150]], np.float32)
_LOG_NOTABLE = np.log([[link.notable] for link in LINKS], dtype=np.float32)


class Evidence:
    """What the counts say in one situation. Once taken, `slots` are the candidates, in no order."""

    def __init__(
        self,
        active: ActiveArticles,
        associations: Associations,
        tick: float,
        situation: Situation,
        sources: Sources,
    ) -> None:
        self._sources = sources
        self._active = active
        self._situation = situation
        self._link_slots, self._link_counts = associations.look_up(_TABLES, [key(situation) for key in _KEYS], tick)
        self._link_totals = self._link_counts.dot(_ONES[: associations.width])
        self._smoothed_totals = self._link_totals + _PRIOR_VIEWS

        fading = self._pulse_fading = active.fading(tick)
        self._pulse_totals = active.pulses[:, 0] * fading
        self._popularity = (_PULSE_MIX * fading / (self._pulse_totals + _ONE)).dot(active.pulses)
        link_shares = self._link_counts * (_LINK_MIX / self._smoothed_totals)
        mixture = self._popularity.copy()
        np.add.at(mixture, self._link_slots.ravel(), link_shares.ravel())
        # For each slot that a scout has brought in: the weight, and the scout's reason.
        self._scouted: dict[int, tuple[float, str]] = {}
        for scout in SCOUTS:
            for article, weight in scout.find(sources, situation):
                if slot := active.slots.get(article):
                    weight *= 1 + scout.on_a_new_page * _PRIOR_VIEWS.item() / self._smoothed_totals.item(_PAGE_LINK)
                    mixture[slot] += weight
                    self._scouted[slot] = max(self._scouted.get(slot, (0, "")), (weight, scout.reason))
        self._whole_mixture = mixture

    def take_these(self, slots: list[int]) -> None:
        self.slots = np.array(slots, np.intp)
        self._mixture = self._whole_mixture.take(self.slots)

    def take_best(self, size: int, ruled_out: Iterable[str]) -> None:
        mixture = self._whole_mixture
        mixture.put([0, *filter(None, map(self._active.slots.get, ruled_out))], 0)
        best = mixture.argpartition(-size)[-size:] if len(mixture) > size else np.arange(len(mixture))
        self.slots, self._mixture = best, mixture.take(best)
        # The first is the weakest, or else it is slot 0.
        if not self._mixture[0] > 0:
            self.slots, self._mixture = best[self._mixture > 0], self._mixture[self._mixture > 0]

    def inputs(self) -> Floats:
        """A row for each of INPUTS and a column for each candidate. All are finite."""
        active, slots = self._active, self.slots
        inputs = np.empty((len(INPUTS), len(slots)), np.float32)
        popularity = self._popularity.take(slots) * _PER_PULSE_MIX + _LEAST_SHARE
        prior = popularity * _PRIOR_VIEWS
        shares = active.pulses.take(slots, 1) * self._pulse_fading[:, None]
        shares += prior
        shares /= (self._pulse_totals + _PRIOR_VIEWS)[:, None]
        observed = self._observed = self._candidates_counts()

        # Ratios first, and then one logarithm for them all. Each NumPy call costs more than its arithmetic.
        np.add(self._mixture, _LEAST_SHARE, out=inputs[0])
        inputs[1] = popularity
        inputs[:2] *= _USUAL_ODDS
        np.divide(shares, popularity, out=inputs[_PULSES])
        expected = shares.take(_BASELINES, 0)
        expected *= self._link_totals
        expected += _ONE
        np.divide(observed + _ONE, expected, out=inputs[_LIFTS])
        np.divide(observed + prior, self._smoothed_totals * popularity, out=inputs[_SHARES])
        logs = inputs[: _SHARES.stop]
        np.log(logs, out=logs)
        inputs[_SUPPORTS] = np.log(self._smoothed_totals * _PER_USUAL_TOTAL) * _THIRD

        category = active.category.take(slots)
        category_share = active.category_pulse.take(category) / (float(active.pulses[active.slow, 0]) + 1e-9)
        age, views = (self._situation.time - active.born.take(slots)) / AGE_UNIT, active.views.take(slots)
        candidates = Candidates(self._situation, slots, age, views, category, category_share, self._sources, active.ids)
        for row, trait in enumerate(TRAITS, start=_SUPPORTS.stop):
            inputs[row] = trait.measure(candidates)
        inputs[-1] = 1
        if not np.vdot(inputs, inputs) < INPUT_BOUND**2 * len(slots):
            np.nan_to_num(inputs, copy=False).clip(-INPUT_BOUND, INPUT_BOUND, out=inputs)
        return inputs

    def reasons(self, inputs: Floats) -> Callable[[int], str]:
        """For a candidate's column, what most speaks for it."""
        strength = inputs[_LIFTS] - _LOG_NOTABLE
        strength *= self._observed >= _HALF
        links: list[int] = strength.argmax(0).tolist()
        strongest = np.maximum.reduce(strength).tolist()

        def reason(column: int) -> str:
            if strongest[column] > 0:
                return LINKS[links[column]].reason
            if not self._scouted:
                return _POPULAR
            weight, scouts_reason = self._scouted.get(self.slots.item(column), (0, ""))
            return scouts_reason if weight > self._mixture.item(column) / 2 else _POPULAR

        return reason

    def _candidates_counts(self) -> Floats:
        """A row for each link and a column for each candidate. Other articles go to a spare column."""
        columns = len(self.slots) + 1
        numbers, row_starts = _grid(columns, self._link_slots.shape[1])
        column_of = np.zeros(len(self._active.ids), np.intp)
        column_of.put(self.slots, numbers)
        cells = column_of.take(self._link_slots.ravel())
        cells += row_starts
        counts = np.zeros(len(LINKS) * columns, np.float32)
        counts[cells] = self._link_counts.ravel()
        return counts.reshape(len(LINKS), columns)[:, 1:].copy()


@lru_cache(maxsize=64)
def _grid(columns: int, width: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    return np.arange(1, columns), np.arange(len(LINKS)).repeat(width) * columns
