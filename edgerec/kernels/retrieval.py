"""Chooses candidates: gives every active article a cheap retrieval score, and takes the best inside a mask."""

import math

from edgerec.kernels import vectors
from edgerec.kernels.articles import Mask
from edgerec.kernels.columns import Floats, Ints, grow, zeros
from edgerec.kernels.context import Context
from edgerec.kernels.counting import ActiveCounts
from edgerec.kernels.covisitation import CovisitationTable

# A share is smoothed as if this many further views had followed overall popularity.
PRIOR_VIEWS = 5.0
_PRIOR_VIEWS = PRIOR_VIEWS
# Less than these is no evidence.
_LEAST_SCORE, _LEAST_FADING = 2.0**-100, 1e-15
_GREATEST_SCORE = 2.0**100
# Scores within this factor of each other tie.
_TIE = 1 + 2.0**-18
_ZIPF_GUESSES = 3
_COLUMNS = ("popularity", "scores", "slots", "articles", "chosen_scores", "column_of")


class TableReader:
    """One row of a table, chosen by the context. See `CovisitationFeature` in features/blend_inputs.py."""

    def __init__(
        self, table: CovisitationTable, kind: int, baseline: int, weight: float, notable: float, reason: str
    ) -> None:
        self.source, self.kind, self.baseline, self.weight = table, kind, baseline, weight
        self._supported: CovisitationTable | None = None
        self.log_notable, self.reason = math.log(notable), reason
        # The row last opened: its cells, what its counts are multiplied by, and their sum then.
        self.table = table
        self.start = self.length = 0
        self.fading = self.total = 0.0

    def open(self, key: int, tick: float, is_public: bool) -> None:
        """For the public, the row lacks each count that is from one reader alone."""
        self.table = self.source
        row = self.table.find(key)
        self.fading = self.table.decay.fading(row, tick)
        self.start = self.table.rows.starts[row]
        self.length = self.table.rows.lengths[row] if self.fading > _LEAST_FADING else 0
        if is_public and self.length:
            if self._supported is None:
                self._supported = CovisitationTable(1, 0)
            self.table = self._supported
            self.start, self.length = 0, self.table.keep_supported(self.source, self.start, self.length)
        self.total = self.fading * vectors.total(self.table.counts, self.start, self.length)


class Retrieval:
    """Working space for one lookup at a time: score, nominate, then `select`."""

    def __init__(self, active: ActiveCounts, readers: list[TableReader]) -> None:
        self.active, self.readers = active, readers
        # By slot: the weighted shares of recent views, and the retrieval score, which adds the context's rows.
        self.popularity: Floats = zeros("f")
        self.scores: Floats = zeros("f")
        # The candidates, in the order of their slots.
        self.count = 0
        self.slots: Ints = zeros("i")
        self.articles: Ints = zeros("i")
        self.chosen_scores: Floats = zeros("f")
        # By slot: one more than its place among the candidates, or 0.
        self.column_of: Ints = zeros("i")

    def clear(self) -> None:
        self._drop_candidates()
        self._reserve(self.active.extent)
        vectors.fill(self.scores, self.active.extent, 0)

    def score(self, context: Context) -> None:
        self.clear()
        extent, tick = self.active.extent, self.active.clock.tick
        for counts in self.active.view_counts:
            fading = counts.decay.fading(0, tick)
            if counts.retrieval_weight and fading > _LEAST_FADING:
                factor = counts.retrieval_weight * fading / (counts.total * fading + 1)
                vectors.add_scaled(self.scores, counts.counts, extent, factor)
        vectors.copy(self.popularity, self.scores, extent)
        for reader in self.readers:
            reader.open(context.key(reader.kind), tick, context.is_public)
            if reader.weight:
                self._add_row(reader, reader.weight / (reader.total + _PRIOR_VIEWS))

    def add_counts(self, table: CovisitationTable, key: int, is_public: bool) -> float:
        """Adds a row's counts as they are. Returns their sum."""
        reader = TableReader(table, 0, 0, 1, 1, "")
        reader.open(key, self.active.clock.tick, is_public)
        self._add_row(reader, 1)
        return reader.total

    def nominate(
        self,
        strengths: list[tuple[int, float]],
        factor: float,
        power: float,
        reason: str,
        nominated: dict[int, tuple[float, str]],
    ) -> None:
        """Adds to the scores of those with a strength above 0, and notes each one's weightiest reason."""
        for article, strength in strengths:
            if strength > 0:
                weight = factor * math.pow(strength, power)
                self.scores[self.active.slot_of(article)] += weight
                if article not in nominated or nominated[article][0] < weight:
                    nominated[article] = weight, reason

    def score_of(self, article: int) -> float:
        return self.scores[self.active.slot_of(article)]

    def select(self, mask: Mask, size: int) -> int:
        """Takes the `size` best articles inside the mask, ties by slot. Returns how many there are.

        The mask is tested from the top down, so an article far below the last candidate costs nothing.
        """
        extent, wanted = self.active.extent, size + size // 8
        self._drop_candidates()
        self.scores[0] = 0
        while True:
            floor = _threshold(self.scores, extent, wanted, wanted + wanted // 3)
            count = 0
            for place in range(vectors.list_from(self.scores, extent, floor, self.slots)):
                slot = self.slots[place]
                if mask.allows(self.active.slot_articles[slot]):
                    self.slots[count], self.chosen_scores[count] = slot, self.scores[slot]
                    count += 1
            if count >= size or floor <= _LEAST_SCORE:
                break
            # As many more as would have been enough, at the rate at which these were allowed.
            wanted += wanted * (size - count + 2) // (count + 1) + 1

        cut = _threshold(self.chosen_scores, count, size, size)
        # Scores that tie with the cut share the room that the higher ones leave.
        above = cut if vectors.count_from(self.chosen_scores, count, cut) <= size else cut * _TIE
        room = size - vectors.count_from(self.chosen_scores, count, above)
        for place in range(count):
            score = self.chosen_scores[place]
            if score >= above or (score >= cut and room > 0):
                room -= score < above
                self._take(self.slots[place], self.active.slot_articles[self.slots[place]])
        return self.count

    def admit(self, article: int) -> None:
        """Makes an article a candidate whatever its score, even if it is not active."""
        slot = self.active.slot_of(article)
        if not self.column_of[slot] or not slot:
            self._reserve(self.count + 1)
            self._take(slot, article)

    def admit_all(self, articles: list[int]) -> None:
        for article in articles:
            self.admit(article)

    def column(self, article: int) -> int:
        """An active article's place among the candidates, or -1."""
        return self.column_of[self.active.slot_of(article)] - 1

    def chosen(self) -> list[tuple[int, float]]:
        """The candidates with their retrieval scores, best first."""
        found = [(self.articles[column], self.chosen_scores[column]) for column in range(self.count)]
        return sorted(found, key=_by_falling_score)

    def _drop_candidates(self) -> None:
        for column in range(self.count):
            self.column_of[self.slots[column]] = 0
        self.count = 0

    def _take(self, slot: int, article: int) -> None:
        column = self.count
        self.count += 1
        self.slots[column], self.articles[column] = slot, article
        self.chosen_scores[column] = self.scores[slot] if slot else 0
        self.column_of[slot] = self.count if slot else 0

    def _add_row(self, reader: TableReader, weight: float) -> None:
        table = reader.table
        vectors.scatter_add(self.scores, table.slots, table.counts, reader.start, reader.length, weight * reader.fading)

    def _reserve(self, size: int) -> None:
        if size > len(self.scores):
            grow(self, _COLUMNS, size)


def _by_falling_score(entry: tuple[int, float]) -> float:
    return -entry[1]


def _threshold(scores: Floats, count: int, least: int, most: int) -> float:
    """A score that from `least` to `most` reach. With ties, the greatest that `least` reach."""
    # The first guess suits scores that sum to about 1.
    low, high, middle, guesses = _LEAST_SCORE, _GREATEST_SCORE, 0.2 / least, 0
    while low * _TIE < high:
        reached = vectors.count_from(scores, count, middle)
        if reached < least:
            high = middle
        elif reached > most:
            low = middle
        else:
            return middle
        guesses += 1
        if guesses == _ZIPF_GUESSES and vectors.count_from(scores, count, _LEAST_SCORE) <= most:
            return _LEAST_SCORE
        # By Zipf's law, twice the score is reached by half as many. Where that fails, it bisects.
        middle *= (2.0 * reached + 1) / (least + most)
        if guesses >= _ZIPF_GUESSES or not low < middle < high:
            # Steps are at most fourfold, as the answer is seldom far off.
            middle = math.sqrt(low) * math.sqrt(high)
            middle = max(middle, high / 4) if reached < least else min(middle, low * 4)
    return low
