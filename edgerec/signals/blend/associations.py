"""Fading counts of which articles go with a key, such as "read after article A" or "read in region R".

Each key has a row, and all rows have one width, so memory is linear in the number of keys and any set
of rows can be summed in one NumPy call. In a full row a newcomer replaces the weakest count. Rows
start narrow, and widen on sites that crowd them. Row 0 is always empty, and slot 0 is nobody.
"""

from collections import OrderedDict
from math import exp2

import msgspec
import numpy as np
from numpy.typing import NDArray

from edgerec.state import Kept, Stateful
from edgerec.times import DAY

LEAST_WIDTH, MOST_WIDTH = 16, 128
# A row's counts are brought up to date before its weights grow past 2 to this power.
_MAX_EXPONENT = 20
# After this many half-lives unused, a row may go to another key.
_FADED = 12


class Associations(Stateful):
    # For each table, its keys' rows, in order of last use.
    rows: Kept[dict[str, OrderedDict[str, int]]]
    # For each row, the tick at which its counts are true, and the tick of its last use.
    anchors: Kept[list[float]]
    last_used: Kept[list[float]]
    evictions: Kept[dict[str, int]]
    width: Kept[int]
    slot_bytes: Kept[bytearray]
    count_bytes: Kept[bytearray]
    # How many live counts have been replaced since that tick.
    crowding: Kept[int]
    crowding_since: Kept[float]

    def __init__(self) -> None:
        self.rows = {}
        self.anchors, self.last_used = [0.0], [0.0]
        self.evictions = {}
        self.width = LEAST_WIDTH
        self.slot_bytes, self.count_bytes = bytearray(LEAST_WIDTH * 2), bytearray(LEAST_WIDTH * 4)
        self.crowding, self.crowding_since = 0, 0.0
        self._make_views()

    def dump(self) -> dict[str, object]:
        return super().dump() | {"rows": {table: dict(rows.items()) for table, rows in self.rows.items()}}

    def load_attribute(self, name: str, raw: msgspec.Raw) -> None:
        if name == "rows":
            self.rows = {table: OrderedDict(rows) for table, rows in msgspec.msgpack.decode(raw).items()}
        else:
            super().load_attribute(name, raw)

    def restored(self) -> None:
        self._make_views()

    def row_of(self, table: str, key: str | None) -> int:
        rows = self.rows.get(table)
        return rows.get(key, 0) if rows and key else 0

    def fading(self, row: int, tick: float, half_life: float) -> float:
        """What a row's counts must be multiplied by, to be true at `tick`."""
        return exp2((self.anchors[row] - tick) / half_life)

    def add(self, table: str, key: str, slot: int, weight: float, tick: float, half_life: float, keys: int) -> None:
        """`tick` never goes back. The table holds at most `keys` keys."""
        rows = self.rows.get(table) or self.rows.setdefault(table, OrderedDict())
        row = rows.get(key)
        if row is None:
            row = rows[key] = self._spare_row(table, keys, tick - _FADED * half_life)
            self.anchors[row] = tick
        else:
            rows.move_to_end(key)
        self.last_used[row] = tick

        exponent = (tick - self.anchors[row]) / half_life
        if exponent > _MAX_EXPONENT:
            # Zero, as denormal numbers are slow.
            self.counts[row] *= exp2(-exponent) if exponent < 60 else 0
            self.anchors[row], exponent = tick, 0
        growth, width = exp2(exponent), self.width
        wanted, end = slot.to_bytes(2, "little"), (row + 1) * width * 2
        at = self.slot_bytes.find(wanted, row * width * 2, end)
        while at > 0 and at % 2:
            at = self.slot_bytes.find(wanted, at + 1, end)
        if at >= 0:
            self._count_cells[at // 2] += weight * growth
            return
        cell = row * width + int(self.counts[row].argmin())
        old_count = self._count_cells[cell]
        self._slot_cells[cell] = slot
        self._count_cells[cell] = weight * growth
        if width < MOST_WIDTH and old_count > growth / 8:
            self._on_crowding(tick)

    def forget(self, is_gone: NDArray[np.bool_]) -> None:
        """The counts of these slots pass to nobody, so that each row keeps its total."""
        self.slots[is_gone.take(self.slots)] = 0

    def _spare_row(self, table: str, keys: int, faded_before: float) -> int:
        rows = self.rows[table]
        if len(rows) >= keys:
            self.evictions[table] = self.evictions.get(table, 0) + 1
        oldest = next(iter(rows), None)
        if oldest is not None and (len(rows) >= keys or self.last_used[rows[oldest]] < faded_before):
            row = rows.pop(oldest)
            self.slots[row] = self.counts[row] = 0
            return row
        if len(self.anchors) == len(self.slots):
            self._resize(len(self.slots) * 5 // 4 + 16, self.width)
        self.anchors.append(0.0)
        self.last_used.append(0.0)
        return len(self.anchors) - 1

    def _on_crowding(self, tick: float) -> None:
        self.crowding += 1
        is_crowded = self.crowding > len(self.anchors) * self.width // 8
        if is_crowded:
            self._resize(len(self.slots), self.width * 2)
        if is_crowded or tick - self.crowding_since > DAY:
            self.crowding, self.crowding_since = 0, tick

    def _resize(self, rows: int, width: int) -> None:
        padding = ((0, rows - len(self.slots)), (0, width - self.width))
        self.slot_bytes = bytearray(np.pad(self.slots, padding).data)
        self.count_bytes = bytearray(np.pad(self.counts, padding).data)
        self.width = width
        self._make_views()

    def _make_views(self) -> None:
        self.slots = np.frombuffer(self.slot_bytes, "<u2").reshape(-1, self.width)
        self.counts = np.frombuffer(self.count_bytes, "<f4").reshape(-1, self.width)
        # A memoryview reaches a single cell several times faster than NumPy does.
        self._slot_cells = memoryview(self.slot_bytes).cast("H")
        self._count_cells = memoryview(self.count_bytes).cast("f")
