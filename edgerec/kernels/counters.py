"""Sorted counters: votes that fade with a half-life, and exact counts over a sliding window."""

from edgerec.domain.times import MAX_SKEW
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.columns import Ints, grow, zeros
from edgerec.kernels.decay import Decay
from edgerec.kernels.ranking import Ranking

_LEAST_SCORE = 1e-290
_MAX_SKEW = MAX_SKEW


class DecayedCounter(Ranking):
    """Holds the `capacity` strongest articles. It lets a quarter more gather before it drops the weakest."""

    KEPT = (*Ranking.KEPT, "decay", "half_life", "newest")

    def __init__(self, articles: ArticleColumns, half_life: float, capacity: int) -> None:
        super().__init__(articles)
        self.decay = Decay(float(half_life))
        # That of the stored scores, which differs from the decay's only in a snapshot from other settings.
        self.half_life = self.decay.half_life
        self.newest = 0
        self._capacity = capacity

    def restored(self) -> None:
        super().restored()
        if self.half_life != self.decay.half_life:
            # Every article keeps the value that it had at the newest hit.
            self.half_life, self.decay.half_life = self.decay.half_life, self.half_life
            self._rescale(self.decay.fading(0, self.newest))
            self.decay.half_life = self.half_life
            self.decay.restart(0, self.newest)

    def add(self, article: int, time: int, weight: float) -> None:
        self.newest = max(self.newest, time)
        factor = self.decay.renew(0, time)
        if factor != 1:
            self._rescale(factor)
        score = self.score(article) + weight * self.decay.weight(0, time)
        if score > _LEAST_SCORE:
            self.put(article, score)
        if self.size * 4 > self._capacity * 5:
            self.keep_best(self._capacity)

    def value(self, article: int, now: int) -> float:
        return self.score(article) * self.as_of(now)

    def as_of(self, now: int) -> float:
        return self.decay.fading(0, now)

    def leaders(self, count: int) -> list[int]:
        """From `count` to twice as many of the strongest articles, only roughly in order, which is quicker than `top`.

        A floor falls by halves until enough are above it. The frontier holds those found, and then their children.
        """
        self._start_reading()
        found, end = 0, min(self.size, 1)
        self.frontier[0], best_left = 1, self.scores[end]
        while found < min(count, end):
            cell, floor, best_left = found, best_left / 2, 0.0
            while cell < end and found < 2 * count:
                place = self.frontier[cell]
                if self.scores[place] >= floor:
                    self.frontier[cell], self.frontier[found] = self.frontier[found], place
                    found += 1
                    for child in range(2 * place, min(2 * place + 1, self.size) + 1):
                        self.frontier[end] = child
                        end += 1
                else:
                    best_left = max(best_left, self.scores[place])
                cell += 1
        return [self.members[self.frontier[at]] for at in range(found)]

    def _rescale(self, factor: float) -> None:
        for article in [self.members[at] for at in range(1, self.size + 1) if self.scores[at] * factor < _LEAST_SCORE]:
            self.discard(article)
        for place in range(1, self.size + 1):
            self.scores[place] *= factor


class WindowCounter(Ranking):
    """How often each article occurs among the newest `most_hits`, within the last `span` if that is not 0.

    Hits are held in time order, so a late one lands where it belongs. Reading slides the window to the reader's
    time. Only a newer hit drops those that have slid out, so one reading never changes the next.
    """

    KEPT = (*Ranking.KEPT, "first", "edge", "end", "hit_articles", "hit_times")

    def __init__(self, articles: ArticleColumns, most_hits: int, span: int) -> None:
        super().__init__(articles)
        self._most_hits, self._span = most_hits, span
        # Hits are held from `first` to `end`, and counted from `edge` on.
        self.first = self.edge = self.end = 0
        self.hit_articles: Ints = zeros("i")
        self.hit_times: Ints = zeros("q")

    def restored(self) -> None:
        super().restored()
        for cell in range(self.first, self.end):
            self.articles.retain(self.hit_articles[cell])
        self._trim()

    def add(self, article: int, time: int) -> None:
        """O(log n) for a hit in time order."""
        if self.end == len(self.hit_times):
            self._make_room()
        cell = self.end
        while cell > self.first and self.hit_times[cell - 1] > time:
            self._copy(cell - 1, cell)
            cell -= 1
        self.hit_articles[cell], self.hit_times[cell] = article, time
        self.articles.retain(article)
        self.end += 1
        if cell < self.edge:
            self.edge += 1
        else:
            self._count(cell, 1)
        self._trim()

    def as_of(self, now: int) -> float:
        """O(log n) for each hit that has crossed the window's edge since the last call."""
        if self._span:
            while self.edge < self.end and self.hit_times[self.edge] <= now - self._span:
                self._count(self.edge, -1)
                self.edge += 1
            while self.edge > self.first and self.hit_times[self.edge - 1] > now - self._span:
                self.edge -= 1
                self._count(self.edge, 1)
        return 1.0

    def merge(self, old: int, new: int) -> None:
        Ranking.merge(self, old, new)
        for cell in range(self.first, self.end):
            if self.hit_articles[cell] == old:
                self.hit_articles[cell] = new
                self.articles.release(old)
                self.articles.retain(new)

    def _trim(self) -> None:
        while self.end - self.first > self._most_hits or (self._span and self._is_first_past()):
            if self.first == self.edge:
                self._count(self.edge, -1)
                self.edge += 1
            self.articles.release(self.hit_articles[self.first])
            self.first += 1

    def _is_first_past(self) -> bool:
        return self.first < self.end and (
            self.hit_times[self.first] <= self.hit_times[self.end - 1] - self._span - _MAX_SKEW
        )

    def _count(self, cell: int, change: int) -> None:
        article = self.hit_articles[cell]
        count = self.score(article) + change
        if count:
            self.put(article, count)
        else:
            self.discard(article)

    def _make_room(self) -> None:
        # Once the window slides, a fifth to spare keeps the copying rare.
        count = self.end - self.first
        needed = count + 1 + (count // 5 if self.first else 0)
        for cell in range(self.first, self.end):
            self._copy(cell, cell - self.first)
        self.first, self.edge, self.end = 0, self.edge - self.first, count
        if needed > len(self.hit_times):
            grow(self, ("hit_articles", "hit_times"), needed)

    def _copy(self, source: int, target: int) -> None:
        self.hit_articles[target], self.hit_times[target] = self.hit_articles[source], self.hit_times[source]
