"""Fading counts of which articles go with a key, such as "read after article A" or "read in region R".

Each key has a row, and all rows have one width, so memory is linear in the number of keys and any set
of rows can be summed in one NumPy call. In a full row a newcomer replaces the weakest count. Rows
start narrow, and widen on sites that crowd them. Row 0 is always empty, and slot 0 is nobody.
"""

from collections.abc import Iterable, Sequence
from math import exp2

import numpy as np
from numpy.typing import NDArray

from edgerec.signals.blend.kinds import Floats, Table
from edgerec.state import Kept, Stateful
from edgerec.times import DAY

LEAST_WIDTH, MOST_WIDTH = 16, 128
# A row's counts are brought up to date before its weights grow past 2 to this power.
_MAX_EXPONENT = 8
# A row that has not needed that for this many half-lives has faded, and may go to another key.
_FADED = 20
_ROWS_AT_ONCE = 128


class Associations(Stateful):
    # For each table, its keys' rows, in order of last use.
    rows: Kept[dict[str, dict[str, int]]]
    # For each row, the tick at which its counts are true.
    anchors: Kept[list[float]]
    evictions: Kept[dict[str, int]]
    width: Kept[int]
    slot_bytes: Kept[bytearray]
    count_bytes: Kept[bytearray]
    # How many live counts have been replaced since that tick.
    crowding: Kept[int]
    crowding_since: Kept[float]

    def __init__(self, most_keys: dict[str, int]) -> None:
        """Takes the tables' names, and how many keys each may hold."""
        self._most_keys = most_keys
        self.rows = {table: {} for table in most_keys}
        self.anchors = [0.0]
        self.evictions = {}
        self.width = LEAST_WIDTH
        self.slot_bytes, self.count_bytes = bytearray(LEAST_WIDTH * 2), bytearray(LEAST_WIDTH * 4)
        self.crowding, self.crowding_since = 0, 0.0
        self._make_views()

    def restored(self) -> None:
        self.rows = {table: {} for table in self._most_keys} | self.rows
        self._make_views()

    def look_up(
        self, tables: Sequence[Table], keys: Iterable[str | None], tick: float
    ) -> tuple[NDArray[np.intp], Floats]:
        """For each table and its key, a row of slots and a row of their counts at `tick`."""
        by_table, anchors = self.rows, self.anchors
        rows = [by_table[table.name].get(key, 0) if key else 0 for table, key in zip(tables, keys, strict=True)]
        fading = [exp2((anchors[row] - tick) / table.half_life) for table, row in zip(tables, rows, strict=True)]
        indexes = np.array(rows, np.intp)
        counts = self.counts.take(indexes, 0)
        counts *= np.array(fading, np.float32)[:, None]
        return self.slots.take(indexes, 0).astype(np.intp), counts

    def add(self, table: Table, keys: Iterable[str | None], slot: int, weight: float, tick: float) -> None:
        """Counts an article under each key. `tick` never goes back."""
        rows, half_life = self.rows[table.name], table.half_life
        for key in keys:
            if not key:
                continue
            row = rows[key] = rows.pop(key, 0) or self._spare_row(table, tick)
            exponent = (tick - self.anchors[row]) / half_life
            if exponent > _MAX_EXPONENT:
                # Zero, as denormal numbers are slow.
                self.counts[row] *= exp2(-exponent) if exponent < 60 else 0
                self.anchors[row], exponent = tick, 0
            # Searching for one byte of the slot's number, then checking, is faster than searching for both.
            start, end = row * self.width, (row + 1) * self.width
            cell = self._low_bytes.find(slot & 255, start, end)
            while cell >= 0 and self._slot_cells[cell] != slot:
                cell = self._low_bytes.find(slot & 255, cell + 1, end)
            if cell >= 0:
                self._count_cells[cell] += weight * exp2(exponent)
            else:
                self._replace_weakest(row, slot, weight, exp2(exponent), tick)

    def forget(self, is_gone: NDArray[np.bool_]) -> None:
        """The counts of these slots pass to nobody, so that each row keeps its total."""
        renumbered = np.where(is_gone, 0, np.arange(len(is_gone))).astype(self.slots.dtype)
        # In pieces that fit the processor's cache, which is several times as fast.
        for start in range(0, len(self.slots), _ROWS_AT_ONCE):
            rows = self.slots[start : start + _ROWS_AT_ONCE]
            renumbered.take(rows, out=rows, mode="clip")

    def _replace_weakest(self, row: int, slot: int, weight: float, growth: float, tick: float) -> None:
        cell = row * self.width + int(self.counts[row].argmin())
        was_live = self._count_cells[cell] > growth / 8
        self._slot_cells[cell], self._low_bytes[cell], self._count_cells[cell] = slot, slot & 255, weight * growth
        if was_live and self.width < MOST_WIDTH:
            self._on_crowding(tick)

    def _spare_row(self, table: Table, tick: float) -> int:
        rows = self.rows[table.name]
        oldest, is_full = next(iter(rows), ""), len(rows) >= self._most_keys[table.name]
        if is_full:
            self.evictions[table.name] = self.evictions.get(table.name, 0) + 1
        if is_full or (oldest and self.anchors[rows[oldest]] < tick - _FADED * table.half_life):
            row = rows.pop(oldest)
            self.slots[row] = self.counts[row] = 0
            self.anchors[row] = tick
            return row
        if len(self.anchors) == len(self.slots):
            self._resize(len(self.slots) * 5 // 4 + 16, self.width)
        self.anchors.append(tick)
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
        self._low_bytes = self.slot_bytes[::2]
        # A memoryview reaches a single cell several times faster than NumPy does.
        self._slot_cells = memoryview(self.slot_bytes).cast("H")
        self._count_cells = memoryview(self.count_bytes).cast("f")
