"""Articles by falling score, ties by id: the structure under every counter."""

from edgerec.kernels.articles import ArticleColumns, Mask
from edgerec.kernels.columns import Floats, Ints, grow, zeros

# Reading an article in order costs about this many times as much as testing it.
_READ_TO_SCAN = 12
_KEPT: tuple[str, ...] = ("size", "members", "scores")


class Ranking:
    """An indexed binary heap. A change is O(log n), and reading the best k is O(k log k) and changes nothing."""

    KEPT = _KEPT

    def __init__(self, articles: ArticleColumns, is_cache: bool = False) -> None:
        """A cache holds no references to its articles, as those decide when their numbers are used again."""
        self.articles, self._is_cache = articles, is_cache
        self.size = 0
        # By place in the heap, from 1.
        self.members: Ints = zeros("i")
        self.scores: Floats = zeros("d")
        # By article: its place, or 0.
        self.places: Ints = zeros("i")
        # While reading: a heap of the places whose parents have been read.
        self.frontier: Ints = zeros("i")
        self._frontier_size = 0
        # The last answer of `_nth`, until a score changes.
        self._known_rank = self._known_place = 0

    def restored(self) -> None:
        self.places = zeros("i", len(self.articles.keys))
        for place in range(1, self.size + 1):
            self.places[self.members[place]] = place
            self.articles.retain(self.members[place])

    def has(self, article: int) -> bool:
        return self._place(article) != 0

    def score(self, article: int) -> float:
        """As stored, or 0."""
        return self.scores[self._place(article)]

    def put(self, article: int, score: float) -> None:
        place = self._place(article)
        if not place:
            if not self._is_cache:
                self.articles.retain(article)
            self.size += 1
            place = self.size
            if place >= len(self.members):
                grow(self, ("members", "scores"), place + 1)
            if article >= len(self.places):
                grow(self, ("places",), article + 1)
        self._settle(place, article, score)

    def discard(self, article: int) -> None:
        place = self._place(article)
        if place:
            if not self._is_cache:
                self.articles.release(article)
            self.places[article], self._known_rank = 0, 0
            self.size -= 1
            if place <= self.size:
                self._settle(place, self.members[self.size + 1], self.scores[self.size + 1])

    def merge(self, old: int, new: int) -> None:
        """Two articles turn out to be one."""
        if self.has(old):
            self.put(new, self.score(new) + self.score(old))
            self.discard(old)

    def clear(self) -> None:
        while self.size:
            self.discard(self.members[self.size])

    def keep_best(self, count: int) -> None:
        self._start_reading()
        in_order = [self.members[self._read_next()] for _ in range(self.size)]
        for article in reversed(in_order[count:]):
            self.discard(article)

    def as_of(self, now: int) -> float:
        """Brings the scores to a time. Returns what they must be multiplied by."""
        return 1.0

    def top(self, mask: Mask, count: int, now: int) -> list[tuple[int, float]]:
        """The best articles inside the mask, with their scores at this time."""
        scale = self.as_of(now)
        found: list[tuple[int, float]] = []
        self._start_reading()
        patience = count + self.size // _READ_TO_SCAN
        while self._frontier_size and len(found) < count and patience:
            place = self._read_next()
            if mask.allows(self.members[place]):
                found.append((self.members[place], self.scores[place] * scale))
            else:
                patience -= 1
        if not patience:
            # The mask is narrow, so it is quicker to test all first, and to sort only what it allows.
            found, self._frontier_size = [], 0
            for place in range(1, self.size + 1):
                if mask.allows(self.members[place]):
                    self._push(place)
            for _ in range(min(count, self._frontier_size)):
                place = self._pop()
                found.append((self.members[place], self.scores[place] * scale))
        return found

    def is_among_best(self, article: int, count: int) -> bool:
        place = self._place(article)
        if not place or count <= 0:
            return False
        return self.size <= count or not self._is_ahead(self._nth(count), place)

    def _nth(self, rank: int) -> int:
        if rank != self._known_rank:
            self._start_reading()
            for _ in range(rank):
                self._known_place = self._read_next()
            self._known_rank = rank
        return self._known_place

    def _place(self, article: int) -> int:
        return self.places[article] if article < len(self.places) else 0

    def _beats(self, article: int, score: float, place: int) -> bool:
        if score != self.scores[place]:
            return score > self.scores[place]
        return self.articles.ids[article] < self.articles.ids[self.members[place]]

    def _is_ahead(self, place: int, other: int) -> bool:
        return self._beats(self.members[place], self.scores[place], other)

    def _settle(self, place: int, article: int, score: float) -> None:
        """Sifts an entry up or down from a vacant place."""
        while place > 1 and self._beats(article, score, place >> 1):
            place = self._move(place >> 1, place)
        while 2 * place <= self.size:
            child = 2 * place
            if child < self.size and self._is_ahead(child + 1, child):
                child += 1
            if self._beats(article, score, child):
                break
            place = self._move(child, place)
        self.members[place], self.scores[place], self.places[article] = article, score, place
        self._known_rank = 0

    def _move(self, source: int, target: int) -> int:
        self.members[target], self.scores[target] = self.members[source], self.scores[source]
        self.places[self.members[target]] = target
        return source

    def _start_reading(self) -> None:
        if len(self.frontier) < self.size + 2:
            grow(self, ("frontier",), self.size + 2)
        self._frontier_size = 0
        self._push(1)

    def _read_next(self) -> int:
        best = self._pop()
        self._push(2 * best)
        self._push(2 * best + 1)
        return best

    def _pop(self) -> int:
        best, last = self.frontier[1], self.frontier[self._frontier_size]
        self._frontier_size -= 1
        cell = 1
        while 2 * cell <= self._frontier_size:
            child = 2 * cell
            if child < self._frontier_size and self._is_ahead(self.frontier[child + 1], self.frontier[child]):
                child += 1
            if self._is_ahead(last, self.frontier[child]):
                break
            self.frontier[cell], cell = self.frontier[child], child
        self.frontier[cell] = last
        return best

    def _push(self, place: int) -> None:
        if place <= self.size:
            self._frontier_size += 1
            cell = self._frontier_size
            while cell > 1 and self._is_ahead(place, self.frontier[cell >> 1]):
                self.frontier[cell], cell = self.frontier[cell >> 1], cell >> 1
            self.frontier[cell] = place
