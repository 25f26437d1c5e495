"""The one list of all that holds a publisher's reader ids. Export, erasure, merging and retention go through it."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Protocol

from edgerec.domain.events import Erasure, reader_hash
from edgerec.domain.state import Kept, Stateful
from edgerec.readers.table import Readers

ERASURES_REMEMBERED = 100_000


class Holder(Protocol):
    def reader_ids(self, hint: int | None) -> Iterable[str]:
        """At least those whose `hint_of` is this, or all."""

    def held_on(self, reader: str) -> Iterable[object]:
        """For an export. reports/readers.py must know each type."""

    def merge_readers(self, alias: str, kept: str) -> None: ...

    def forget(self, reader: str) -> None: ...

    def expire(self, now: int) -> bool:
        """Lets go of those whose time is up, but only so many at once. Says whether more are due."""


class Registry(Stateful):
    # How many ids have been erased, and the latest ones' hashes, for scrubbing the disk.
    erased: Kept[int]
    erasures: Kept[deque[str]]
    # By hash: when it was last erased.
    erased_at: Kept[OrderedDict[str, int]]
    last_erasure: Kept[int]

    def __init__(
        self, publisher: str, table: Readers, brief: Sequence[Holder], lasting: Holder, in_process: list[Holder]
    ) -> None:
        """`brief` hold a reader for minutes, and `lasting` for as long as the table does.

        `in_process` are those outside the engine's state, such as a replica's own answers. More may join.
        """
        self.erased, self.erasures, self.erased_at = 0, deque(maxlen=ERASURES_REMEMBERED), OrderedDict()
        self.last_erasure = 0
        self._publisher, self._table = publisher, table
        self._brief, self._lasting, self.in_process = brief, lasting, in_process

    @property
    def holders(self) -> list[Holder]:
        return [self._table, *self._brief, self._lasting, *self.in_process]

    def held_on(self, reader: str) -> Iterator[object]:
        ids = self._table.ids_of(reader)
        return (each for holder in self.holders for id in ids for each in holder.held_on(id))

    def merge(self, alias: str, kept: str) -> None:
        if (alias := self._table.ids_of(alias)[0]) not in ("", kept):
            for holder in self.holders:
                holder.merge_readers(alias, kept)

    def erase(self, erasure: Erasure) -> None:
        """Under every id that they have."""
        held = (id for holder in self.holders for id in holder.reader_ids(erasure.hint))
        reader = next((id for id in held if reader_hash(self._publisher, id) == erasure.hash), None)
        self._forget(self._record(erasure.hash, erasure.time, reader))

    def all_ids(self) -> set[str]:
        return {id for holder in self.holders for id in holder.reader_ids(None) if id}

    def erase_all(self, times: Mapping[str, int]) -> int:
        """Takes each erasure's time by its hash, and hashes the held ids only once. Returns how many readers went."""
        held = {reader_hash(self._publisher, id): id for id in self.all_ids()} if times else {}
        readers = {self._table.ids_of(held[hashed])[0] for hashed in times if hashed in held}
        self._forget([id for hashed, time in times.items() for id in self._record(hashed, time, held.get(hashed))])
        return len(readers)

    def erasures_unknown_to(self, earlier: "Registry") -> dict[str, int]:
        """For `erase_all`. A reader who came back after an erasure that both know of is not among them."""
        newer = self.erased_after(min(earlier.erased, self.erased))
        known = earlier.erased_at
        # On the events clock, two erasures of one reader may have the same time.
        return {
            hashed: time
            for hashed, time in self.erased_at.items()
            if time > known.get(hashed, -1) or (hashed in newer and time == known[hashed])
        }

    def _record(self, named: str, time: int, reader: str | None) -> list[str]:
        """Returns all the reader's ids."""
        ids = self._table.ids_of(reader) if reader else []
        for hashed in dict.fromkeys([named, *(reader_hash(self._publisher, id) for id in ids)]):
            self.erased += 1
            self.erasures.append(hashed)
            self.erased_at[hashed] = max(self.erased_at.pop(hashed, 0), time)
        while len(self.erased_at) > ERASURES_REMEMBERED:
            self.erased_at.popitem(last=False)
        self.last_erasure = max(self.last_erasure, time)
        return ids

    def _forget(self, ids: list[str]) -> None:
        self._table.forget_all(ids)
        for holder in self.holders:
            for id in ids:
                holder.forget(id)

    def erased_since(self, ids: Iterable[str], time: int) -> list[str]:
        """The hashes of those that were erased at this time or later."""
        hashes = (reader_hash(self._publisher, id) for id in ids) if self.erased_at else ()
        return [hashed for hashed in hashes if hashed in self.erased_at and self.erased_at[hashed] >= time]

    def scrub_if_erased(self, ids: Iterable[str], time: int) -> bool:
        """For ids that have reached the log after all. Says whether there were any."""
        hashes = self.erased_since(ids, time)
        self.erased += len(hashes)
        self.erasures += hashes
        return bool(hashes)

    def erased_after(self, count: int) -> set[str]:
        """The hashes of those erased since the count stood there."""
        return set(islice(reversed(self.erasures), self.erased - count))

    def expire(self, now: int, settled: int) -> bool:
        """Says whether more are due. What lasts goes by `settled`, the time that has surely come."""
        lasting = [holder.expire(settled) for holder in (self._table, self._lasting)]
        return any(lasting + [holder.expire(now) for holder in (*self._brief, *self.in_process)])
