"""The articles that are being read, each in a numbered slot, with their pulses in NumPy arrays.

Slot 0 is nobody. When all slots are taken, the least read quarter is evicted.
"""

from math import exp2

import numpy as np
from numpy.typing import NDArray

from edgerec.signals.article import Article
from edgerec.signals.blend.features import CATEGORY_CODES, PULSES, VIEWS_SLOW, category_code
from edgerec.signals.blend.kinds import Floats
from edgerec.state import Kept, Stateful, realigned

_FIRST_SIZE = 16
# Pulses are brought up to date before their weights grow past 2 to this power.
_MAX_EXPONENT = 40


class ActiveArticles(Stateful):
    # By slot; a free slot has an empty id.
    ids: Kept[list[str]]
    free: Kept[list[int]]
    born: Kept[NDArray[np.float64]]
    views: Kept[NDArray[np.float64]]
    category: Kept[NDArray[np.intp]]
    # By pulse and slot, as true at the tick `anchor`. Slot 0 holds each pulse's total.
    pulses: Kept[Floats]
    pulse_names: Kept[list[str]]
    anchor: Kept[float]
    # The slow pulse, by category code.
    category_pulse: Kept[Floats]

    def __init__(self, capacity: int) -> None:
        self.ids, self.free = [""], []
        self.born, self.views, self.category = np.zeros(1), np.zeros(1), np.zeros(1, np.intp)
        self.pulses = np.zeros((len(PULSES), 1), np.float32)
        self.pulse_names = [pulse.name for pulse in PULSES]
        self.anchor = 0.0
        self.category_pulse = np.zeros(CATEGORY_CODES, np.float32)
        self._capacity = capacity
        self._half_lives = np.array([pulse.half_life for pulse in PULSES], np.float32)
        self._shortest = min(pulse.half_life for pulse in PULSES)
        self.slow = PULSES.index(VIEWS_SLOW)
        self.restored()

    def restored(self) -> None:
        names = [pulse.name for pulse in PULSES]
        self.pulses, self.pulse_names = realigned(self.pulses, self.pulse_names, names, axis=0), names
        self.slots = {article: slot for slot, article in enumerate(self.ids) if article}
        # A memoryview reaches a single cell several times faster than NumPy does.
        self._pulse_cells = [
            (pulse, row.data.cast("B").cast("f")) for pulse, row in zip(PULSES, self.pulses, strict=True)
        ]
        self._view_cells, self._category_cells = self.views.data.cast("B").cast("d"), self.category.data
        self._category_pulse_cells = self.category_pulse.data.cast("B").cast("f")

    @property
    def is_full(self) -> bool:
        return len(self.slots) >= self._capacity

    def admit(self, article: Article) -> int:
        if not self.free:
            self._grow()
        slot = self.slots[article.id] = self.free.pop()
        self.ids[slot] = article.id
        self.describe(slot, article)
        return slot

    def describe(self, slot: int, article: Article) -> None:
        self.born[slot] = article.born
        self.category[slot] = category_code(article.category)

    def count(self, slot: int, weight: float, is_onward: bool, tick: float, lateness: float) -> None:
        if tick - self.anchor > _MAX_EXPONENT * self._shortest:
            self._move_anchor(tick)
        elapsed = tick - lateness - self.anchor
        for pulse, cells in self._pulse_cells:
            if is_onward or not pulse.onward:
                amount = weight * exp2(elapsed / pulse.half_life)
                cells[slot] += amount
                cells[0] += amount
        self._view_cells[slot] += weight
        self._category_pulse_cells[self._category_cells[slot]] += weight * exp2(elapsed / VIEWS_SLOW.half_life)

    def fading(self, tick: float) -> Floats:
        """What each pulse must be multiplied by, to be true at `tick`."""
        fading: Floats = np.exp2((self.anchor - tick) / self._half_lives)
        return fading

    def evict(self) -> NDArray[np.bool_]:
        """Returns which slots were freed."""
        taken = np.array(sorted(self.slots.values()))
        weakest = taken[self.pulses[self.slow, taken].argsort(kind="stable")[: -(self._capacity * 3 // 4)]]
        for slot in weakest.tolist():
            del self.slots[self.ids[slot]]
            self.ids[slot] = ""
            self.free.append(slot)
        self.pulses[:, weakest] = self.views[weakest] = 0
        is_gone = np.zeros(len(self.ids), np.bool_)
        is_gone[weakest] = True
        return is_gone

    def _move_anchor(self, tick: float) -> None:
        fading = self.fading(tick)
        self.pulses *= fading[:, None]
        self.category_pulse *= fading[self.slow]
        # Denormal numbers are slow.
        for counts in (self.pulses, self.category_pulse):
            counts[counts < 1e-20] = 0
        self.anchor = tick

    def _grow(self) -> None:
        size = len(self.ids)
        more = min(max(size // 2, _FIRST_SIZE), self._capacity + 1 - size)
        self.ids += [""] * more
        self.free = list(range(size + more - 1, size - 1, -1))
        self.born, self.views = np.pad(self.born, (0, more)), np.pad(self.views, (0, more))
        self.category = np.pad(self.category, (0, more))
        self.pulses = np.pad(self.pulses, ((0, 0), (0, more)))
        self.restored()
