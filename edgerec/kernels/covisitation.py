"""Decayed counts of which articles go with a key, such as "read after article A" or "read in region R"."""

from edgerec.kernels import vectors
from edgerec.kernels.columns import Floats, Ints, grow, zeros
from edgerec.kernels.decay import Decay
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.lru import LruOrder
from edgerec.kernels.ragged import RaggedRows

ROW_WIDTH = 128
_ROW_WIDTH = ROW_WIDTH
_CELLS = ("slots", "counts", "supporters")
# A row whose landmark is this many half-lives old has faded, and may go to another key.
_FADED_ROW = 20.0
# A count that has faded to this gives up its cell, rather than have the row grow.
_FADED_COUNT = 2.0**-12
# An index would be a third of a small site's table.
_MOST_SCANNED = 512
# A supporter is known by a code from 1 to this. Past two supporters, their codes give way to _SEVERAL.
SUPPORTER_CODES = 254
_SEVERAL = 0xFFFF


def _joined(known: int, supporter: int) -> int:
    if supporter > 0xFF or not known:
        return max(known, supporter)
    if not supporter or supporter == known & 0xFF or supporter == known >> 8:
        return known
    return _SEVERAL if known >> 8 else known << 8 | supporter


class CovisitationTable:
    """Each key has a row of up to ROW_WIDTH active slots. In a full row a newcomer replaces the weakest.

    Past `most_keys` the key longest unused is evicted. Row 0 is empty. Times are ticks of the traffic clock.
    """

    KEPT = ("row_of", "keys", "order", "rows", "slots", "counts", "supporters", "decay", "evictions")

    def __init__(self, half_life: float, most_keys: int, tracks_support: bool = False) -> None:
        self._most_keys, self._tracks_support = most_keys, tracks_support
        # Empty while the table is small enough to scan.
        self.row_of = KeyMap()
        self.keys: Ints = zeros("q")
        self.order = LruOrder()
        self.rows = RaggedRows()
        self.slots: Ints = zeros("H")
        self.counts: Floats = zeros("f")
        # By cell, if it is tracked: the codes of the readers whom the count is from, a byte each.
        self.supporters: Ints = zeros("H")
        self.decay = Decay(half_life)
        self.evictions = 0

    def track_support(self, is_on: bool) -> None:
        self._tracks_support = is_on
        self.restored()

    def restored(self) -> None:
        size = len(self.slots) if self._tracks_support else 1
        if len(self.supporters) != size:
            self.supporters = zeros("H", size)

    def find(self, key: int) -> int:
        if self.row_of.size:
            return int(self.row_of.get(key, 0))
        return vectors.find_key(self.keys, self.order.size + 1, key)

    def add(self, key: int, slot: int, weight: float, tick: float, lateness: float, supporter: int = 0) -> None:
        """`tick` never goes back."""
        row = self.find(key) or self.open_row(key, tick)
        self.order.touch(row)
        start, length = self.rows.starts[row], self.rows.lengths[row]
        factor = self.decay.renew(row, tick)
        if factor != 1:
            vectors.rescale(self.counts, start, length, factor)
        weight *= self.decay.weight(row, tick - lateness)
        cell = vectors.find_slot(self.slots, start, length, slot)
        if cell >= 0:
            self.counts[cell] += weight
            self._set_supporter(cell, _joined(self._supporter(cell), supporter))
            return
        # Only a row that fills its block need look for a cell to take over.
        if length and not length & (length - 1):
            cell = vectors.weakest(self.counts, start, length)
            if length >= _ROW_WIDTH or self.counts[cell] < _FADED_COUNT:
                self.slots[cell], self.counts[cell] = slot, weight
                self._set_supporter(cell, supporter)
                return
        self.append(row, slot, weight)
        self._set_supporter(self.rows.starts[row] + length, supporter)

    def keep_supported(self, source: "CovisitationTable", start: int, length: int) -> int:
        """Takes those of the source's cells that three readers support as its own first. Returns how many.

        Two would not do, as whoever asks could be the second.
        """
        if length > len(self.slots):
            grow(self, ("slots", "counts"), length)
        kept = 0
        for cell in range(start, start + length):
            if source._supporter(cell) == _SEVERAL:
                self.slots[kept], self.counts[kept] = source.slots[cell], source.counts[cell]
                kept += 1
        return kept

    def open_row(self, key: int, tick: float) -> int:
        """An empty row for a new key."""
        row = self.order.oldest()
        is_full = self.order.size >= self._most_keys
        if is_full or (row and self.decay.age(row, tick) > _FADED_ROW):
            self.evictions += is_full
            self.row_of.discard(self.keys[row])
            self.rows.resize(row, 0)
        else:
            row = self.order.size + 1
            self.rows.reserve(row + 1)
            if row >= len(self.keys):
                grow(self, ("keys",), row + 1)
        self.keys[row] = key
        self.order.touch(row)
        if self.row_of.size:
            self.row_of.put(key, row)
        elif self.order.size > _MOST_SCANNED:
            for each in range(1, self.order.size + 1):
                self.row_of.put(self.keys[each], each)
        self.decay.restart(row, tick)
        return row

    def append(self, row: int, slot: int, count: float) -> None:
        old, length = self.rows.starts[row], self.rows.lengths[row]
        start = self.rows.resize(row, length + 1)
        if self.rows.extent > len(self.slots):
            grow(self, _CELLS if self._tracks_support else _CELLS[:2], self.rows.extent)
        if start != old:
            for cell in range(length):
                self.slots[start + cell], self.counts[start + cell] = self.slots[old + cell], self.counts[old + cell]
                self._set_supporter(start + cell, self._supporter(old + cell))
        self.slots[start + length], self.counts[start + length] = slot, count

    def merge_slots(self, old: int, new: int) -> None:
        for row in range(1, self.order.size + 1):
            start, length = self.rows.starts[row], self.rows.lengths[row]
            cell = vectors.find_slot(self.slots, start, length, old)
            if cell >= 0:
                other = vectors.find_slot(self.slots, start, length, new)
                self.slots[cell] = new
                if other >= 0:
                    self.counts[cell] += self.counts[other]
                    self._set_supporter(cell, max(self._supporter(cell), self._supporter(other)))
                    self.slots[other], self.counts[other] = 0, 0

    def merge_rows(self, old: int, new: int, tick: float) -> None:
        """By their keys."""
        if row := self.find(old):
            start, fading = self.rows.starts[row], self.decay.fading(row, tick)
            end = start + self.rows.lengths[row]
            cells = [(self.slots[cell], self.counts[cell], self._supporter(cell)) for cell in range(start, end)]
            self.rows.resize(row, 0)
            for slot, count, supporter in cells:
                if slot:
                    self.add(new, slot, count * fading, tick, 0, supporter)

    def forget(self, slot_articles: Ints) -> None:
        """The counts of slots that hold no article pass to slot 0, so that each row keeps its total."""
        for cell in range(self.rows.extent):
            self.slots[cell] *= slot_articles[self.slots[cell]] != 0

    def _supporter(self, cell: int) -> int:
        return self.supporters[cell] if self._tracks_support else 0

    def _set_supporter(self, cell: int, supporter: int) -> None:
        if self._tracks_support:
            self.supporters[cell] = supporter
