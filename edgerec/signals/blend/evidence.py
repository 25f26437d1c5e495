"""Chooses the candidates for a situation by a cheap mixture, and turns the features into model inputs."""

from collections.abc import Iterable, Mapping

import numpy as np

from edgerec.signals.article import Article
from edgerec.signals.blend.active import ActiveArticles
from edgerec.signals.blend.associations import Associations
from edgerec.signals.blend.features import LINKS, PULSES, TRAITS
from edgerec.signals.blend.kinds import Candidates, Floats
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
_PULSES = slice(2, 2 + len(PULSES))
_LIFTS, _SHARES, _SUPPORTS = (
    slice(_PULSES.stop + part * len(LINKS), _PULSES.stop + (part + 1) * len(LINKS)) for part in range(3)
)

# A share is smoothed as if this many further views had followed overall popularity.
PRIOR_VIEWS = 5
INPUT_BOUND = 30
_PULSE_MIX = np.array([pulse.mix for pulse in PULSES], np.float32)
_LINK_MIX = np.array([link.mix for link in LINKS], np.float32)
_BASELINES = np.array([PULSES.index(link.baseline) for link in LINKS])
_LINK_NUMBERS = np.arange(len(LINKS))[:, None]
_LOG_NOTABLE = np.log([[link.notable] for link in LINKS], dtype=np.float32)


class Evidence:
    """What the counts say in one situation. `slots` are the candidates, in no order."""

    def __init__(
        self,
        active: ActiveArticles,
        associations: Associations,
        tick: float,
        situation: Situation,
        ruled_out: Iterable[str],
        size: int,
    ) -> None:
        self._active = active
        self._situation = situation
        rows = [associations.row_of(link.table.name, link.key(situation)) for link in LINKS]
        fading = [associations.fading(row, tick, link.table.half_life) for row, link in zip(rows, LINKS, strict=True)]
        self._link_slots = associations.slots.take(rows, axis=0).astype(np.intp)
        self._link_counts = associations.counts.take(rows, axis=0) * np.array(fading, np.float32)[:, None]
        self._link_totals = self._link_counts.sum(axis=1, keepdims=True)

        self._pulse_fading = active.fading(tick)[:, None]
        self._pulse_totals = active.pulses[:, :1] * self._pulse_fading
        self._popularity = (_PULSE_MIX * (self._pulse_fading / (self._pulse_totals + 1))[:, 0]) @ active.pulses
        link_shares = self._link_counts * (_LINK_MIX[:, None] / (self._link_totals + 3))
        linked = np.bincount(self._link_slots.ravel(), link_shares.ravel(), len(active.ids))
        mixture = np.add(linked, self._popularity, dtype=np.float32)
        mixture.put([0, *filter(None, map(active.slots.get, ruled_out))], 0)

        best = mixture.argpartition(-size)[-size:] if len(mixture) > size else np.arange(len(mixture))
        self.slots = best[mixture.take(best) > 0]
        self._mixture = mixture.take(self.slots)

    def inputs(self, articles: Mapping[str, Article]) -> Floats:
        """A row for each of INPUTS and a column for each candidate. All are finite."""
        active, slots = self._active, self.slots
        inputs = np.empty((len(INPUTS), len(slots)), np.float32)
        popularity = self._popularity.take(slots) / _PULSE_MIX.sum() + 1e-6
        prior = PRIOR_VIEWS * popularity
        shares = (active.pulses.take(slots, axis=1) * self._pulse_fading + prior) / (self._pulse_totals + PRIOR_VIEWS)
        self._observed = self._candidates_counts()

        # Ratios first, and then one logarithm for them all.
        inputs[0] = self._mixture * 50 + 1e-6
        inputs[1] = popularity * 150
        inputs[_PULSES] = shares / popularity
        inputs[_LIFTS] = (self._observed + 1) / (shares.take(_BASELINES, axis=0) * self._link_totals + 1)
        inputs[_SHARES] = (self._observed + prior) / ((self._link_totals + PRIOR_VIEWS) * popularity)
        np.log(inputs[: _SHARES.stop], out=inputs[: _SHARES.stop])
        inputs[_SUPPORTS] = np.log1p(self._link_totals) / 3 - 1

        category = active.category.take(slots)
        category_share = active.category_pulse.take(category) / (active.pulses[active.slow, 0] + 1e-9)
        born, views = active.born.take(slots), active.views.take(slots)
        candidates = Candidates(self._situation, slots, born, views, category, category_share, articles, active.ids)
        for row, trait in enumerate(TRAITS, start=_SUPPORTS.stop):
            inputs[row] = trait.measure(candidates)
        inputs[-1] = 1
        if not np.vdot(inputs, inputs) < INPUT_BOUND**2 * len(slots):
            np.nan_to_num(inputs, copy=False).clip(-INPUT_BOUND, INPUT_BOUND, out=inputs)
        return inputs

    def reasons(self, inputs: Floats) -> list[int]:
        """For each candidate, the link that most speaks for it, or -1 if none does."""
        strength = (inputs[_LIFTS] - _LOG_NOTABLE) * (self._observed >= 0.5)
        links: list[int] = np.where(strength.max(axis=0) > 0, strength.argmax(axis=0), -1).tolist()
        return links

    def _candidates_counts(self) -> Floats:
        """A row for each link and a column for each candidate. Other articles go to a spare column."""
        columns = len(self.slots) + 1
        column_of = np.zeros(len(self._active.ids), np.intp)
        column_of[self.slots] = np.arange(1, columns)
        cells = column_of.take(self._link_slots) + _LINK_NUMBERS * columns
        sums = np.bincount(cells.ravel(), self._link_counts.ravel(), len(LINKS) * columns)
        return sums.reshape(len(LINKS), columns)[:, 1:].astype(np.float32)
