"""How often each of our lists has been shown and clicked, by its request id. A cached list is shown many times.

It holds only hashes, in two generations, of which the older is dropped whole.
"""

from edgerec.domain.state import Kept, Stateful
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.keys import key_of

KEYS_PER_GENERATION = 180_000


class Showings(Stateful):
    counts: Kept[KeyMap]
    older: Kept[KeyMap]
    # When this generation began.
    since: Kept[int]

    def __init__(self, lifetime: int) -> None:
        self.counts, self.older, self.since = KeyMap(), KeyMap(), 0
        self._lifetime = lifetime

    def show(self, request_id: str, time: int) -> int:
        """Returns the clicks that came ahead of the list's first showing."""
        self.expire(time)
        return 0 if self._add(key_of(request_id)) else self._count(key_of(request_id, b"early"))

    def click(self, request_id: str, article: str, reader: str | None, time: int) -> bool | None:
        """Whether the list had been shown, or None for a click too many.

        An article is clicked once for each showing, or once if none was reported, and once by each reader.
        """
        self.expire(time)
        showings, slot = self._count(key_of(request_id)), f"{request_id}\n{article}"
        if self._count(key_of(slot)) >= max(showings, 1) or (reader and self._add(key_of(f"{slot}\n{reader}"))):
            return None
        self._add(key_of(slot))
        if not showings:
            self._add(key_of(request_id, b"early"))
        return showings > 0

    def expire(self, now: int) -> None:
        if self.counts.size >= KEYS_PER_GENERATION or now - self.since > self._lifetime:
            self.older, self.counts, self.since = self.counts, KeyMap(), now

    def _count(self, key: int) -> int:
        return int(self.counts.get(key, self.older.get(key, 0)))

    def _add(self, key: int) -> int:
        """Returns the count before."""
        self.counts.put(key, (count := self._count(key)) + 1)
        return count
