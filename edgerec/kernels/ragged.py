"""Room for rows of different lengths in flat arrays. The arrays themselves are their user's."""

from edgerec.kernels.columns import Ints, grow, zeros


class RaggedRows:
    """Row r has the cells from `starts[r]`, `lengths[r]` of them, in a block whose size is a power of two.

    A row that outgrows its block moves to another, and the next row of that size takes the old one.
    """

    KEPT = ("extent", "starts", "lengths", "free_blocks")

    def __init__(self) -> None:
        # How many cells the user's arrays must have.
        self.extent = 0
        self.starts: Ints = zeros("i")
        self.lengths: Ints = zeros("i")
        # The starts of unused blocks, by the logarithm of their size.
        self.free_blocks: list[list[int]] = []

    def reserve(self, rows: int) -> None:
        if rows > len(self.starts):
            grow(self, ("starts", "lengths"), rows)

    def resize(self, row: int, length: int) -> int:
        """Returns the row's start. If that has changed, the caller moves the cells."""
        old, new = _order(self.lengths[row]), _order(length)
        self.lengths[row] = length
        if old != new:
            if old >= 0:
                self.free_blocks[old].append(self.starts[row])
            self.starts[row] = self._take(new) if new >= 0 else 0
        return self.starts[row]

    def _take(self, order: int) -> int:
        while len(self.free_blocks) <= order:
            self.free_blocks.append([])
        if self.free_blocks[order]:
            return self.free_blocks[order].pop()
        self.extent += 1 << order
        return self.extent - (1 << order)


def _order(length: int) -> int:
    """The logarithm of the block that holds this many cells, or -1 for none."""
    order = 1
    while 1 << order < length:
        order += 1
    return order if length else -1
