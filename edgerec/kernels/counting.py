"""The active articles, each in a numbered slot, and the counting of a view in every table."""

import numpy as np

from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.clock import TrafficClock
from edgerec.kernels.columns import Floats, Ints, grow, zeros
from edgerec.kernels.context import Context
from edgerec.kernels.covisitation import SUPPORTER_CODES, CovisitationTable
from edgerec.kernels.view_counts import ViewCounts

_CATEGORY_CODES = 1024
_SUPPORTER_CODES = SUPPORTER_CODES


def category_code(key: int) -> int:
    """A small number for a category, which a few may share. No category is 0."""
    return 1 + key % (_CATEGORY_CODES - 1) if key else 0


class TableWriter:
    """Says what a view adds to one table. See `Table` in features/blend_inputs.py."""

    def __init__(
        self, table: CovisitationTable, kind: int, reads: int, by_votes: bool, counts_entries: bool, is_mirrored: bool
    ) -> None:
        self.table, self.kind, self.reads = table, kind, reads
        self.by_votes, self.counts_entries, self.is_mirrored = by_votes, counts_entries, is_mirrored


class ActiveCounts:
    """At most `capacity` articles are active. When all slots are taken, the least read quarter is evicted."""

    KEPT = ("extent", "slot_articles", "lifetime_views", "free_slots", "categories", "clock")

    def __init__(
        self,
        articles: ArticleColumns,
        capacity: int,
        view_counts: list[ViewCounts],
        slow: ViewCounts,
        writers: list[TableWriter],
    ) -> None:
        """`slow` is the one of `view_counts` that decides evictions, and sets the half-life for categories."""
        self.articles, self._capacity = articles, capacity
        self.view_counts, self._slow, self._writers = view_counts, slow, writers
        self.clock = TrafficClock()
        # One more than the last slot that has been used.
        self.extent = 1
        # By slot: the article, or 0, and its views since it last became active.
        self.slot_articles: Ints = zeros("i")
        self.lifetime_views: Floats = zeros("d")
        self.free_slots: list[int] = []
        # By article: its slot, or 0.
        self.article_slots: Ints = zeros("H")
        self.categories = ViewCounts(slow.decay.half_life, False, 0)
        self.categories.reserve(_CATEGORY_CODES)

    def restored(self) -> None:
        self.article_slots = zeros("H", len(self.articles.keys))
        for slot in range(1, self.extent):
            if self.slot_articles[slot]:
                self.article_slots[self.slot_articles[slot]] = slot
                self.articles.retain(self.slot_articles[slot])
        self._reserve()

    def slot_of(self, article: int) -> int:
        return self.article_slots[article] if article < len(self.article_slots) else 0

    def activate_all(self, articles: list[int]) -> None:
        for article in articles:
            self.activate(article)

    def activate(self, article: int) -> int:
        """Returns its slot."""
        slot = self.slot_of(article)
        if slot:
            return slot
        if self.extent - 1 - len(self.free_slots) >= self._capacity:
            self._evict()
        if self.free_slots:
            slot = self.free_slots.pop()
        else:
            slot, self.extent = self.extent, self.extent + 1
            self._reserve()
        self._seat(article, slot)
        return slot

    def count(self, article: int, before: Context, weight: float, vote: float, lateness: float) -> None:
        """Counts a view, or an action, that was chosen in this context."""
        slot, tick, is_onward = self.activate(article), self.clock.tick, before.page_key != 0
        for counts in self.view_counts:
            if is_onward or not counts.is_onward:
                counts.add(slot, weight, tick, lateness)
        self.lifetime_views[slot] += weight
        self.categories.add(category_code(self.articles.categories[article]), weight, tick, lateness)
        # Each anonymous view passes for another reader's.
        supporter = 0 if before.is_repeat else 1 + (before.reader or int(self.lifetime_views[slot])) % _SUPPORTER_CODES
        for writer in self._writers:
            if is_onward or writer.counts_entries:
                amount = vote if writer.by_votes else weight
                for step in range(writer.reads):
                    if writer.is_mirrored:
                        key, counted = self.articles.keys[article], self.slot_of(before.read(step))
                    else:
                        key, counted = before.key(writer.kind + step), slot
                    if key and counted:
                        writer.table.add(key, counted, amount, tick, lateness, supporter)

    def merge(self, old: int, new: int) -> None:
        """Two articles turn out to be one."""
        for writer in self._writers:
            writer.table.merge_rows(self.articles.keys[old], self.articles.keys[new], self.clock.tick)
        slot, target = self.slot_of(old), self.slot_of(new)
        if not slot:
            return
        if not target:
            self.articles.release(old)
            self.article_slots[old] = 0
            self._seat(new, slot)
            return
        self.lifetime_views[target] += self.lifetime_views[slot]
        for counts in self.view_counts:
            counts.counts[target] += counts.counts[slot]
        for writer in self._writers:
            writer.table.merge_slots(slot, target)
        self._free(slot)

    def _seat(self, article: int, slot: int) -> None:
        if article >= len(self.article_slots):
            grow(self, ("article_slots",), article + 1)
        self.slot_articles[slot], self.article_slots[article] = article, slot
        self.articles.retain(article)

    def _free(self, slot: int) -> None:
        self.articles.release(self.slot_articles[slot])
        self.article_slots[self.slot_articles[slot]] = 0
        self.slot_articles[slot], self.lifetime_views[slot] = 0, 0
        for counts in self.view_counts:
            counts.counts[slot] = 0
        self.free_slots.append(slot)

    def _reserve(self) -> None:
        if self.extent > len(self.slot_articles):
            grow(self, ("slot_articles", "lifetime_views"), self.extent)
        for counts in self.view_counts:
            counts.reserve(self.extent)

    def _evict(self) -> None:
        taken = np.flatnonzero(self.slot_articles)
        by_views = taken[np.asarray(self._slow.counts)[taken].argsort(kind="stable")]
        for slot in by_views[: len(by_views) - self._capacity * 3 // 4].tolist():
            self._free(slot)
        for writer in self._writers:
            writer.table.forget(self.slot_articles)
