"""Means over an evaluation's cases, with intervals. One reader's cases are alike, so whole readers are resampled."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 500


class Sample:
    """Whose each case was."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str | None], int] = {}
        self._readers = array("L")

    def add(self, publisher: str, reader: str | None) -> None:
        self._readers.append(self._numbers.setdefault((publisher, reader), len(self._numbers)))

    @property
    def cases(self) -> int:
        return len(self._readers)

    @property
    def readers(self) -> int:
        return len(self._numbers)

    def means_with_intervals(self, measures: dict[str, NDArray[np.float64]]) -> dict[str, Any]:
        """Each measure has a value for each case, of which there must be at least one."""
        readers = np.array(self._readers, np.intp)
        sums = np.array([np.bincount(readers), *(np.bincount(readers, values) for values in measures.values())])
        count, rng = sums.shape[1], np.random.default_rng(0)
        draws = np.array(
            [sums @ np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(RESAMPLES)]
        )
        intervals = np.quantile(draws[:, 1:] / draws[:, :1], [0.025, 0.975], axis=0).T
        figures: dict[str, Any] = {}
        for (name, values), interval in zip(measures.items(), intervals, strict=True):
            figures |= {name: float(values.mean()), f"{name}_interval": interval.tolist() if count > 1 else None}
        return figures
