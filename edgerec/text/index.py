"""Document frequencies, and an inverted index over each article's heaviest terms.

Terms are 32-bit hashes and postings are packed bytes, so the collector has nothing to walk.
Postings stand in the order of `entries`, which is how `restored` builds the same index again.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush

import msgspec
import numpy as np
from numpy.typing import NDArray

from edgerec.domain.state import Kept, Stateful

INDEXED_TERMS = 40
# A search reads this many postings, the newest of each term.
POSTINGS_READ = 4000
FREQUENCY_CELLS = 1 << 20
# One dict of every term would stall for tens of milliseconds whenever it grew.
SHARDS = 128
# Articles that the library is taken to have seen already, so that in a tiny one a shared word still weighs something.
PRIOR_ARTICLES = 10

_ANY_COSINE = float(np.finfo(np.float32).tiny)
_POSTING = np.dtype([("slot", "<u4"), ("weight", "<f4")])
_SIZE, _ID_SIZE = _POSTING.itemsize, np.dtype(np.uint32).itemsize

Ids = NDArray[np.uint32]
Weights = NDArray[np.float32]


class TermVector(msgspec.Struct, array_like=True, gc=False):
    slot: int
    ids: bytes
    weights: bytes
    indexed_ids: bytes = b""
    postings: bytes = b""
    # How many articles there were when its idf was taken.
    weighed_among: int = 0


@dataclass(slots=True)
class Similar:
    """Articles by falling cosine. A list needs only a few, so each is named only when it is read."""

    by_slot: list[str]
    slots: NDArray[np.int64]
    cosines: Weights
    term_counts: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.slots)

    def __iter__(self) -> Iterator[tuple[str, float]]:
        return zip(self.ids(), self.cosines.tolist(), strict=True)

    def ids(self) -> Iterator[str]:
        return map(self.by_slot.__getitem__, self.slots.tolist())

    def __getitem__(self, chosen: slice | NDArray[np.bool_]) -> "Similar":
        return Similar(self.by_slot, self.slots[chosen], self.cosines[chosen], self.term_counts[chosen])


_NONE_SIMILAR = Similar([], np.zeros(0, np.int64), np.zeros(0, np.float32), np.zeros(0, np.int32))


class Index(Stateful):
    entries: Kept[OrderedDict[str, TermVector]]

    def __init__(self) -> None:
        self.entries = OrderedDict()
        self._frequencies = np.zeros(0, np.int32)
        self._shards: defaultdict[int, dict[int, bytearray]] = defaultdict(dict)
        # By slot.
        self._articles: list[str] = []
        self._term_counts = np.zeros(0, np.int32)
        self._free_slots: list[int] = []

    def put(self, article: str, ids: Ids, weights: Weights) -> None:
        self.discard(article)
        if not len(self._frequencies):
            self._frequencies = np.zeros(FREQUENCY_CELLS, np.int32)
        np.add.at(self._frequencies, ids % FREQUENCY_CELLS, np.int32(1))
        if not self._free_slots:
            self._free_slots.append(len(self._articles))
            self._articles.append("")
        entry = TermVector(heappop(self._free_slots), ids.tobytes(), weights.astype(np.float16).tobytes())
        if entry.slot >= len(self._term_counts):
            self._term_counts = np.resize(self._term_counts, 2 * entry.slot + 1)
        self._articles[entry.slot], self._term_counts[entry.slot] = article, len(ids)
        self._reweigh_stalest()
        self.entries[article] = entry
        self._post(entry)

    def discard(self, article: str) -> None:
        if entry := self.entries.pop(article, None):
            self._unpost(entry)
            np.add.at(self._frequencies, np.frombuffer(entry.ids, np.uint32) % FREQUENCY_CELLS, np.int32(-1))
            heappush(self._free_slots, entry.slot)

    def idf(self, ids: Ids) -> Weights:
        frequencies = self._frequencies.take(ids & (FREQUENCY_CELLS - 1)).astype(np.float32)
        idf: Weights = np.log(np.float32(len(self.entries) + PRIOR_ARTICLES) / np.maximum(frequencies, 1))
        return np.maximum(idf, np.float32(0.01))

    def terms(self, article: str) -> tuple[Ids, Weights]:
        """Its term ids, and their tf-idf as of now at unit length."""
        return self._weighed(self.entries[article])

    def term_count(self, article: str) -> int:
        return len(entry.ids) // _ID_SIZE if (entry := self.entries.get(article)) else 0

    def similar(self, article: str, limit: int, least: float = _ANY_COSINE) -> Similar:
        """O(POSTINGS_READ), and one pass over an array with a cell for each article."""
        entry = self.entries.get(article)
        if not entry or not entry.postings or limit <= 0:
            return _NONE_SIMILAR
        ids = np.frombuffer(entry.indexed_ids, np.uint32).tolist()
        shards, newest = self._shards, slice(-(POSTINGS_READ // len(ids) * _SIZE), None)
        lists = [shards[term % SHARDS][term][newest] for term in ids]
        found = np.frombuffer(b"".join(lists), _POSTING)
        own = np.frombuffer(entry.postings, _POSTING)["weight"].repeat([len(each) // _SIZE for each in lists])
        slots = found["slot"].astype(np.intp)
        scores = np.zeros(len(self._articles), np.float32)
        np.add.at(scores, slots, found["weight"] * own)
        scores[entry.slot] = 0
        slots = (scores >= least).nonzero()[0]
        # The slot in the low bits settles ties the same way on every machine.
        keys = scores[slots].view(np.int32).astype(np.int64) << 32 | slots
        if len(keys) > limit:
            keys = np.partition(keys, -limit)[-limit:]
        best = np.sort(keys)[::-1] & 0xFFFFFFFF
        return Similar(self._articles, best, np.minimum(scores[best], 1), self._term_counts[best])

    def restored(self) -> None:
        entries = self.entries.values()
        if not entries:
            return
        ids = np.frombuffer(b"".join(entry.ids for entry in entries), np.uint32)
        self._frequencies = np.bincount(ids % FREQUENCY_CELLS, minlength=FREQUENCY_CELLS).astype(np.int32)
        by_slot = {entry.slot: article for article, entry in self.entries.items()}
        self._articles = [by_slot.get(slot, "") for slot in range(max(by_slot) + 1)]
        self._term_counts = np.array(list(map(self.term_count, self._articles)), np.int32)
        self._free_slots = [slot for slot in range(len(self._articles)) if slot not in by_slot]
        ids = np.frombuffer(b"".join(entry.indexed_ids for entry in entries), np.uint32)
        order = np.argsort(ids, kind="stable")
        packed = bytearray(np.frombuffer(b"".join(entry.postings for entry in entries), np.uint64)[order].tobytes())
        terms, starts = np.unique(ids[order], return_index=True)
        bounds = [*(starts * _SIZE).tolist(), len(packed)]
        for at, term in enumerate(terms.tolist()):
            self._shards[term % SHARDS][term] = packed[bounds[at] : bounds[at + 1]]

    def _weighed(self, entry: TermVector) -> tuple[Ids, Weights]:
        ids = np.frombuffer(entry.ids, np.uint32)
        return ids, _unit(np.frombuffer(entry.weights, np.float16) * self.idf(ids))

    def _reweigh_stalest(self) -> None:
        """The first articles are weighed before idf means anything, so each is weighed again as the library grows."""
        stalest = next(iter(self.entries), None)
        if stalest is not None and 2 * self.entries[stalest].weighed_among <= len(self.entries):
            self._unpost(self.entries[stalest])
            self.entries.move_to_end(stalest)
            self._post(self.entries[stalest])

    def _post(self, entry: TermVector) -> None:
        ids, weights = self._weighed(entry)
        heaviest = np.argsort(-weights, kind="stable")[:INDEXED_TERMS]
        postings = np.empty(len(heaviest), _POSTING)
        postings["slot"], postings["weight"] = entry.slot, _unit(weights[heaviest])
        entry.indexed_ids, entry.postings = ids[heaviest].tobytes(), postings.tobytes()
        entry.weighed_among = len(self.entries)
        for at, term in enumerate(ids[heaviest].tolist()):
            shard = self._shards[term % SHARDS]
            shard.setdefault(term, bytearray()).extend(entry.postings[at * _SIZE : (at + 1) * _SIZE])

    def _unpost(self, entry: TermVector) -> None:
        for at, term in enumerate(np.frombuffer(entry.indexed_ids, np.uint32).tolist()):
            shard = self._shards[term % SHARDS]
            postings, own = shard[term], entry.postings[at * _SIZE : (at + 1) * _SIZE]
            start = postings.index(own)
            while start % _SIZE:
                start = postings.index(own, start + 1)
            del postings[start : start + _SIZE]
            if not postings:
                del shard[term]


def _unit(weights: Weights) -> Weights:
    return weights / np.float32(np.sqrt(np.square(weights).sum()) or 1)
