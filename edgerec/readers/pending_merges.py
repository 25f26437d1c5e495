"""Counts a reader's ids with the merges that are admitted but not yet applied, as those of one batch are."""

from edgerec.domain.times import MINUTE
from edgerec.readers.table import Readers

# Every merge is applied or refused well within this.
REMEMBERED_FOR = MINUTE


class PendingMerges:
    """A union-find over hashes, so it holds no reader's id."""

    def __init__(self) -> None:
        self._parents, self._sizes, self._since = dict[int, int](), dict[int, int](), 0

    def join(self, publisher: str, readers: Readers | None, ids: tuple[str, str], most: int, now: int) -> bool:
        """False if the reader would then have more than `most` ids."""
        if not 0 <= now - self._since < REMEMBERED_FOR:
            self._parents, self._sizes, self._since = {}, {}, now
        sizes = dict[int, int]()
        for id in ids:
            held = [id] if readers is None else readers.ids_of(id)
            root = hash((publisher, held[0]))
            while root in self._parents:
                root = self._parents[root]
            sizes[root] = max(len(held), self._sizes.get(root, 0))
        if len(sizes) == 1:
            return True
        if (total := sum(sizes.values())) > most:
            return False
        smaller, larger = sorted(sizes, key=sizes.__getitem__)
        self._parents[smaller], self._sizes[larger] = larger, total
        return True
