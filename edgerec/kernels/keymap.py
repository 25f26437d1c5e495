"""A hash table from keys to numbers, by linear probing."""

from edgerec.domain.memory import copied
from edgerec.kernels.columns import Floats, Ints, zeros

# Most maps stay empty, so all start on this one cell, which is never written.
_NO_KEYS, _NO_VALUES = zeros("q"), zeros("d")


class KeyMap:
    """Keys are hashes already, and above 0. Every operation is O(1), amortised."""

    KEPT = ("size", "keys", "values")

    def __init__(self) -> None:
        self.size = 0
        self.keys: Ints = _NO_KEYS
        self.values: Floats = _NO_VALUES

    def has(self, key: int) -> bool:
        return self.size > 0 and self.keys[self._find(key)] != 0

    def get(self, key: int, default: float) -> float:
        cell = self._find(key)
        return self.values[cell] if self.keys[cell] else default

    def put(self, key: int, value: float) -> None:
        if key <= 0:
            raise ValueError("a key is above 0")
        if len(self.keys) == 1:
            self.reserve(1)
        cell = self._find(key)
        self.values[cell] = value
        if not self.keys[cell]:
            self.keys[cell] = key
            self.size += 1
            if self.size * 10 > len(self.keys) * 7:
                self.reserve(self.size)

    def reserve(self, count: int) -> None:
        """Makes room for this many keys in one step."""
        keys, values, cells = self.keys, self.values, max(len(self.keys), 8)
        while count * 10 > cells * 7:
            cells *= 2
        if cells > len(keys):
            self.size, self.keys, self.values = 0, zeros("q", cells), zeros("d", cells)
            for cell in range(len(keys)):
                if keys[cell]:
                    self.put(keys[cell], values[cell])

    def discard(self, key: int) -> None:
        gap, wrap = self._find(key), len(self.keys) - 1
        if not self.keys[gap]:
            return
        self.size -= 1
        cell = (gap + 1) & wrap
        # Later keys close the gap, unless that would put them ahead of their own first cell.
        while self.keys[cell]:
            if (cell - self.keys[cell]) & wrap >= (cell - gap) & wrap:
                self.keys[gap], self.values[gap] = self.keys[cell], self.values[cell]
                gap = cell
            cell = (cell + 1) & wrap
        self.keys[gap] = 0

    def copy(self) -> "KeyMap":
        other = KeyMap()
        if self.size:
            other.size = self.size
            other.keys, other.values = copied(memoryview(self.keys), "q"), copied(memoryview(self.values), "d")
        return other

    def clear(self) -> None:
        if self.size:
            self.size = 0
            for cell in range(len(self.keys)):
                self.keys[cell] = 0

    def _find(self, key: int) -> int:
        """The key's cell, or the empty one where it would go."""
        wrap = len(self.keys) - 1
        cell = key & wrap
        while self.keys[cell] and self.keys[cell] != key:
            cell = (cell + 1) & wrap
        return cell
