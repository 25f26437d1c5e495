"""The signals behind the blend's scores. Summing them is slow, so it waits until an article is asked about."""

from collections import defaultdict
from collections.abc import Iterator

from edgerec.kernels.best_first import BestFirst
from edgerec.kernels.picks import Pick
from edgerec.kernels.rmsprop import Matrix
from edgerec.recommend.blend.click_model import CLICK_INPUTS


class Explanations:
    def __init__(self) -> None:
        # By article: each input's part in each candidate's score, less the average part, and the article's column.
        self._parts: dict[int, tuple[Matrix, int]] = {}

    def noting(self, picks: BestFirst, parts: Matrix) -> Iterator[Pick]:
        centred = parts - parts.mean(axis=1, keepdims=True)
        for pick in picks:
            self._parts.setdefault(pick.article, (centred, picks.column))
            yield pick

    def signals(self, article: int) -> dict[str, float]:
        """How far each feature moves its log-odds from the average candidate's, the largest first."""
        if article not in self._parts:
            return {}
        (parts, column), sums = self._parts[article], defaultdict[str, float](float)
        for feature, part in zip(CLICK_INPUTS.values(), parts[:, column].tolist(), strict=True):
            sums[feature] += part
        largest = sorted(sums.items(), key=lambda entry: -abs(entry[1]))
        return {feature: round(part, 3) for feature, part in largest if abs(part) >= 0.0005}
