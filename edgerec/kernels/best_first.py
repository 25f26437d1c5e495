"""Reads scored candidates out as picks, each with the reason that most speaks for it."""

from edgerec.kernels.batch import Batch
from edgerec.kernels.picks import Pick
from edgerec.kernels.retrieval import Retrieval

# Half a view, by now.
_LEAST_COUNT = 0.5


class BestFirst:
    """An iterator that sorts only as far as it is read. It uses up the batch's chances."""

    def __init__(
        self,
        retrieval: Retrieval,
        batch: Batch,
        lifts: int,
        page: str,
        nominated: dict[int, tuple[float, str]],
        usual: str,
    ) -> None:
        """`lifts` is the batch's first row of them, and `page` what reasons call the open article.

        `nominated` has the weight and the reason of each article that a candidate source has added to. `usual` is the
        reason where nothing stands out.
        """
        self._retrieval, self._batch, self._lifts = retrieval, batch, lifts
        self._page, self._nominated, self._usual = page, nominated, usual
        # That of the last pick.
        self.column = 0

    def __iter__(self) -> "BestFirst":
        return self

    def __next__(self) -> Pick:
        chances, chance = self._batch.chances, -1.0
        for column in range(len(chances)):
            if chances[column] > chance:
                self.column, chance = column, chances[column]
        if chance < 0:
            raise StopIteration
        chances[self.column] = -1
        article = self._retrieval.articles[self.column]
        return Pick(article, float(chance), self._reason(article))

    def _reason(self, article: int) -> str:
        """That of the most notable co-visitation feature, or else of the source that brought the article in."""
        batch, reason, greatest = self._batch, "", 0.0
        for index in range(len(self._retrieval.readers)):
            reader = self._retrieval.readers[index]
            strength = batch.inputs[self._lifts + index, self.column] - reader.log_notable
            if strength > greatest and batch.counts[self._lifts + index, self.column + 1] >= _LEAST_COUNT:
                reason, greatest = reader.reason, strength
        if reason:
            return reason.replace("{page}", self._page)
        weight, reason = self._nominated.get(article, (0.0, ""))
        return reason if weight > self._retrieval.score_of(article) / 2 else self._usual
