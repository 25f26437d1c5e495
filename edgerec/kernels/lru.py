"""Numbers in order of last use, as a doubly linked list in two arrays."""

from edgerec.kernels.columns import Ints, grow, zeros


class LruOrder:
    """Number 0 closes the ring, so it is never a member. Every change is O(1)."""

    KEPT = ("size", "newer", "older")

    def __init__(self) -> None:
        self.size = 0
        self.newer: Ints = zeros("i")
        self.older: Ints = zeros("i")

    def has(self, number: int) -> bool:
        return 0 < number < len(self.newer) and (self.newer[number] != 0 or self.older[0] == number)

    def oldest(self) -> int:
        return self.newer[0]

    def touch(self, number: int) -> None:
        """Makes it the newest, adding it if need be."""
        if number == self.older[0] != 0:
            return
        if number >= len(self.newer):
            grow(self, ("newer", "older"), number + 1)
        self.discard(number)
        newest = self.older[0]
        self.older[number], self.newer[newest], self.older[0] = newest, number, number
        self.size += 1

    def discard(self, number: int) -> None:
        if self.has(number):
            older, newer = self.older[number], self.newer[number]
            self.newer[older], self.older[newer] = newer, older
            self.older[number] = self.newer[number] = 0
            self.size -= 1

    def members(self) -> list[int]:
        """The oldest first."""
        found, number = [], self.newer[0]
        while number:
            found.append(number)
            number = self.newer[number]
        return found
