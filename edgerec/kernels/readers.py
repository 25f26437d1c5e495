"""The numeric columns of the reader table: each reader's histories, and where they are in their visit."""

import math

from edgerec.domain.times import DAY, HOUR, MINUTE
from edgerec.kernels import vectors
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.columns import Ints, grow, zeros
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.lru import LruOrder
from edgerec.kernels.ragged import RaggedRows

# A reader has a history for each of these. An action is its place here.
ACTIONS = ("view", "click", "finish", "like", "share")
# A longer pause starts a new visit.
VISIT_GAP = 30 * MINUTE
_ACTIONS = len(ACTIONS)
_VISIT_GAP = VISIT_GAP
_REPEAT_GAP = HOUR
_ACTIVITY_SPAN = 12 * HOUR
_BOT_SPAN = DAY
_COLUMNS = ("active_at", "pages", "page_times", "referrers", "earlier_referrers", "depths", "last_visits")


class ReaderColumns:
    """A history holds distinct articles, each with the time when it last counted, oldest first."""

    KEPT = (*_COLUMNS, "order", "crowd", "histories", "history_articles", "history_times")

    def __init__(self, articles: ArticleColumns, history_length: int, bot_reads: int) -> None:
        self.articles, self._history_length, self._bot_reads = articles, history_length, bot_reads
        self.active_at: Ints = zeros("q")
        # The page that they last opened, when, and the keys of how they came to it and to the one before.
        self.pages: Ints = zeros("i")
        self.page_times: Ints = zeros("q")
        self.referrers: Ints = zeros("q")
        self.earlier_referrers: Ints = zeros("q")
        # Pages opened in this visit, and when the visit before it ended.
        self.depths: Ints = zeros("i")
        self.last_visits: Ints = zeros("q")
        # Each reader is in one of these. The crowd is those who have come only from crowded addresses.
        self.order, self.crowd = LruOrder(), LruOrder()
        self.histories = RaggedRows()
        self.histories.reserve(_ACTIONS)
        self.history_articles: Ints = zeros("i")
        self.history_times: Ints = zeros("q")

    def restored(self) -> None:
        # Cells that are not in use hold article 0.
        for cell in range(len(self.history_articles)):
            self.articles.retain(self.history_articles[cell])
        for reader in range(len(self.pages)):
            self.articles.retain(self.pages[reader])

    def see(self, reader: int, time: int, is_crowded: bool) -> None:
        if reader >= len(self.pages):
            grow(self, _COLUMNS, reader + 1)
        self.histories.reserve((reader + 1) * _ACTIONS)
        if is_crowded and not self.order.has(reader):
            self.crowd.touch(reader)
        else:
            self.crowd.discard(reader)
            self.order.touch(reader)
        self.active_at[reader] = max(self.active_at[reader], time)

    def clear(self, reader: int) -> None:
        """Leaves no trace of them in the arrays."""
        for row in range(reader * _ACTIONS, (reader + 1) * _ACTIONS):
            start = self.histories.starts[row]
            for cell in range(start, start + self.histories.lengths[row]):
                self.articles.release(self.history_articles[cell])
            self._resize(row, 0)
        self.articles.release(self.pages[reader])
        self.order.discard(reader)
        self.crowd.discard(reader)
        self.active_at[reader] = self.page_times[reader] = self.last_visits[reader] = 0
        self.pages[reader] = self.depths[reader] = 0
        self.referrers[reader] = self.earlier_referrers[reader] = 0

    def is_in_visit(self, reader: int, time: int) -> bool:
        return self.page_times[reader] != 0 and time - self.page_times[reader] <= _VISIT_GAP

    def open_page(self, reader: int, article: int, time: int, referrer: int) -> None:
        """Moves their visit on. A late view moves nothing."""
        if time < self.page_times[reader]:
            return
        if not self.is_in_visit(reader, time):
            self.depths[reader], self.last_visits[reader] = 1, self.page_times[reader]
        elif article != self.pages[reader]:
            self.depths[reader] += 1
        if article != self.pages[reader]:
            self.earlier_referrers[reader] = self.referrers[reader]
        self.articles.release(self.pages[reader])
        self.articles.retain(article)
        self.pages[reader], self.page_times[reader], self.referrers[reader] = article, time, referrer

    def record(self, reader: int, action: int, article: int, time: int) -> bool:
        """Adds to a history, which keeps the last `history_length`. False for a repeat within the hour."""
        row = reader * _ACTIONS + action
        start, length = self.histories.starts[row], self.histories.lengths[row]
        if vectors.contains(self.history_articles, start, length, article):
            cell = start
            while self.history_articles[cell] != article:
                cell += 1
            if time - self.history_times[cell] < _REPEAT_GAP:
                return time - self.history_times[cell] <= -_REPEAT_GAP
            self._shift(cell + 1, cell, start + length - cell - 1)
        else:
            self.articles.retain(article)
            length += 1
            start = self._resize(row, length)
        cell = start + length - 1
        while cell > start and self.history_times[cell - 1] > time:
            cell -= 1
        self._shift(cell, cell + 1, start + length - 1 - cell)
        self.history_articles[cell], self.history_times[cell] = article, time
        if length > self._history_length:
            surplus = length - self._history_length
            for cell in range(start, start + surplus):
                self.articles.release(self.history_articles[cell])
            self._shift(start + surplus, start, self._history_length)
            self._resize(row, self._history_length)
        return True

    def merge_articles(self, old: int, new: int) -> None:
        """Two articles turn out to be one. It stops once nothing names `old`, so merge the counters first."""
        for reader in range(len(self.pages)):
            if not self.articles.references[old]:
                return
            if self.pages[reader] == old:
                self.pages[reader] = new
                self.articles.release(old)
                self.articles.retain(new)
            if self.active_at[reader]:
                for action in range(_ACTIONS):
                    if self._holds(reader * _ACTIONS + action, old):
                        self.record(reader, action, new, self._take_out(reader * _ACTIONS + action, old))

    def merge_readers(self, old: int, new: int) -> None:
        """`new` takes the histories of `old`, and their visit if it is the later."""
        for action in range(_ACTIONS):
            for article, time in self.history(old, action, self._history_length):
                self.record(new, action, article, time)
        self.see(new, self.active_at[old], self.crowd.has(old))
        if self.page_times[old] > self.page_times[new]:
            self.open_page(new, self.pages[old], self.page_times[old], self.referrers[old])
            self.depths[new] += self.depths[old] - 1
            self.earlier_referrers[new] = self.earlier_referrers[old] or self.earlier_referrers[new]
            self.last_visits[new] = max(self.last_visits[new], self.last_visits[old])

    def has_viewed(self, reader: int, article: int) -> bool:
        return self._holds(reader * _ACTIONS, article)

    def viewed_at(self, reader: int, article: int) -> int:
        """Or 0."""
        if not self.has_viewed(reader, article):
            return 0
        cell = self.histories.starts[reader * _ACTIONS]
        while self.history_articles[cell] != article:
            cell += 1
        return self.history_times[cell]

    def has_read(self, reader: int, article: int) -> bool:
        """Whether they have viewed it, clicked it or acted on it."""
        for row in range(reader * _ACTIONS, (reader + 1) * _ACTIONS):
            if self.histories.lengths[row] and self._holds(row, article):
                break
        else:
            return False
        return True

    def view_count(self, reader: int) -> int:
        return self.histories.lengths[reader * _ACTIONS]

    def viewed(self, reader: int, steps_back: int) -> int:
        return self.history_articles[
            self.histories.starts[reader * _ACTIONS] + self.view_count(reader) - 1 - steps_back
        ]

    def history(self, reader: int, action: int, most: int) -> list[tuple[int, int]]:
        """The last articles and their times, oldest first."""
        row = reader * _ACTIONS + action
        end = self.histories.starts[row] + self.histories.lengths[row]
        first = end - min(most, self.histories.lengths[row])
        return [(self.history_articles[cell], self.history_times[cell]) for cell in range(first, end)]

    def vote_weight(self, reader: int, time: int) -> float:
        """Relap's rule: 1 for their only article in 12 hours, a half for the third, and 0 past `bot_reads` a day."""
        activity = 1
        for row in range(reader * _ACTIONS, (reader + 1) * _ACTIONS):
            length = self.histories.lengths[row]
            if length > self._bot_reads and self._count_since(row, time - _BOT_SPAN) > self._bot_reads:
                return 0.0
            if length > activity:
                activity = max(activity, self._count_since(row, time - _ACTIVITY_SPAN))
        return 1.0 / math.log2(1.0 + activity)

    def referrer_keys(self) -> KeyMap:
        """Those that any reader has."""
        keys = KeyMap()
        for reader in range(len(self.referrers)):
            if self.referrers[reader]:
                keys.put(self.referrers[reader], 1)
            if self.earlier_referrers[reader]:
                keys.put(self.earlier_referrers[reader], 1)
        return keys

    def _holds(self, row: int, article: int) -> bool:
        return vectors.contains(self.history_articles, self.histories.starts[row], self.histories.lengths[row], article)

    def _take_out(self, row: int, article: int) -> int:
        """Returns its time."""
        cell, length = self.histories.starts[row], self.histories.lengths[row]
        end = cell + length
        while self.history_articles[cell] != article:
            cell += 1
        time = self.history_times[cell]
        self._shift(cell + 1, cell, end - cell - 1)
        self._resize(row, length - 1)
        self.articles.release(article)
        return time

    def _count_since(self, row: int, time: int) -> int:
        start = self.histories.starts[row]
        cell = end = start + self.histories.lengths[row]
        while cell > start and self.history_times[cell - 1] > time:
            cell -= 1
        return end - cell

    def _resize(self, row: int, length: int) -> int:
        old, old_length = self.histories.starts[row], self.histories.lengths[row]
        start = self.histories.resize(row, length)
        if self.histories.extent > len(self.history_articles):
            grow(self, ("history_articles", "history_times"), self.histories.extent)
        if start != old:
            self._shift(old, start, min(length, old_length))
        for cell in range(old + length if start == old else old, old + old_length):
            self.history_articles[cell] = 0
            self.history_times[cell] = 0
        return start

    def _shift(self, source: int, target: int, count: int) -> None:
        for step in range(count):
            offset = step if target < source else count - 1 - step
            self.history_articles[target + offset] = self.history_articles[source + offset]
            self.history_times[target + offset] = self.history_times[source + offset]
