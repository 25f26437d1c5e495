"""Fits what an average article gets in each cell, together with each article's own appeal.

    clicks ~ Poisson(shown x rate of the cell x effect of premium and of video x appeal)

Editors put good articles on top, so a position's raw CTR overstates it. Here appeal has a gamma prior
of mean 1, and is integrated out; Newton's method then finds the rates. Their logarithms
have a Gaussian prior that ties each cell to a power-law curve of its widget, which smooths thin cells.
"""

from dataclasses import replace

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from edgerec.domain.steps import Steps
from edgerec.features.position_bias.exposure import BANDS, Entries, Integers, Reals

FIRST_K, LEAST_K, MOST_K = 5.0, 0.3, 15.0
# Rates are fitted with a looser prior on appeal, so that they do not soak up one outstanding article.
LOOSE_K = 2.0
# A fit holds the loop, so it takes only the most shown cells and articles, and fewer steps the more there are.
# The next fit goes on from where this one stops.
MOST_CELLS, MOST_PAIRS = 200, 60_000
LEAST_STEPS, MOST_STEPS, WORK_FOR_STEPS = 2, 12, 40_000_000
# Prior standard deviations of a log rate: for the site, a widget, a device in it, and a single cell.
SITE, WIDGET, PLACEMENT, CELL = 2.0, 1.0, 0.5, 0.2
# And of the slope against log position, for a widget and for a device in it, and of premium or video.
WIDGET_SLOPE, PLACEMENT_SLOPE, FLAG = 0.6, 0.2, 3.0


class Fit(Struct):
    # Clicks for each showing of an average article, by cell, and in a cell not seen before.
    rates: dict[int, float] = {}
    usual_rate: float = 0.0
    premium: float = 1.0
    video: float = 1.0
    k: float = FIRST_K

    def expected(self, entries: Entries) -> Reals:
        """Clicks, for each entry."""
        rates = np.full(max([entries.cell.max(initial=0), *self.rates]) + 1, self.usual_rate)
        rates[list(self.rates)] = list(self.rates.values())
        expected: Reals = entries.shown * rates[entries.cell]
        for effect, flags in zip((self.premium, self.video), entries.flags.T, strict=True):
            if effect != 1:
                expected[flags[entries.article] != 0] *= effect
        return expected


def distinct(numbers: Integers) -> tuple[Integers, Integers]:
    """As `np.unique` with `return_inverse`, for small numbers, without a sort."""
    is_present = np.bincount(numbers) > 0
    return np.flatnonzero(is_present), (np.cumsum(is_present) - 1)[numbers]


def most_of(amounts: Reals, count: int) -> Integers:
    """The places of the greatest, in order of place. Of equal ones, the earlier are taken."""
    if len(amounts) <= count:
        return np.arange(len(amounts))
    least = np.partition(amounts, -count)[-count]
    is_taken = amounts > least
    is_taken[np.flatnonzero(amounts == least)[: count - is_taken.sum()]] = True
    return np.flatnonzero(is_taken)


def fit(entries: Entries, widgets: Integers, start: Fit) -> Steps[Fit]:
    """`widgets` gives each placement's widget as a number."""
    shown = np.bincount(entries.cell, entries.shown).astype(np.float64)
    yield
    clicks = np.bincount(entries.cell, entries.clicks)
    if not shown.any():
        return Fit(k=start.k)
    cells, count = np.flatnonzero(shown + clicks), len(entries.flags)
    yield
    if len(cells) <= MOST_CELLS and len(cells) * count <= MOST_PAIRS:
        return (yield from _fit(entries, widgets, start))
    in_cells = _is_among(cells[most_of(shown[cells], MOST_CELLS)], len(shown))[entries.cell]
    yield
    showings = np.bincount(entries.article, entries.shown * in_cells).astype(np.float64)
    yield
    articles = most_of(showings, MOST_PAIRS // min(len(cells), MOST_CELLS))
    sample = entries.part(np.flatnonzero(in_cells & _is_among(articles, count)[entries.article]))
    yield
    articles, article = distinct(sample.article)
    fitted = yield from _fit(replace(sample, article=article, flags=entries.flags[articles]), widgets, start)
    if clicks.any():
        usual = fitted.usual_rate = fitted.usual_rate or float(clicks.sum() / shown.sum())
        # A cell that was left out has its own click rate, drawn towards the usual one.
        own = (clicks[cells] + LOOSE_K) / (shown[cells] + LOOSE_K / usual)
        fitted.rates = dict(zip(cells.tolist(), own.tolist(), strict=True)) | fitted.rates
    return fitted


def _is_among(numbers: Integers, size: int) -> NDArray[np.bool_]:
    table = np.zeros(size, np.bool_)
    table[numbers] = True
    return table


def _fit(entries: Entries, widgets: Integers, start: Fit) -> Steps[Fit]:
    flags, (cells, cell_index) = entries.flags, distinct(entries.cell)
    size, where = len(cells), entries.article * len(cells) + cell_index
    shown = np.bincount(where, entries.shown, len(flags) * size).reshape(-1, size).astype(np.float64)
    # A click in a cell where its article was not shown says nothing of a rate.
    clicks = np.bincount(where, entries.clicks, shown.size).reshape(shown.shape) * (shown > 0)
    if not clicks.any():
        return Fit(k=start.k)
    usual_rate, own_clicks, k = clicks.sum() / shown.sum(), clicks.sum(axis=1), start.k
    observed = np.concatenate([clicks.sum(axis=0), own_clicks @ flags])
    yield
    precision, prior_mean = _prior(cells, widgets), np.array([*[np.log(usual_rate)] * size, 0, 0])
    logs = np.log([*(start.rates.get(cell, usual_rate) for cell in cells.tolist()), start.premium, start.video])

    for _ in range(min(max(WORK_FOR_STEPS // (size**2 * (len(flags) + size)), LEAST_STEPS), MOST_STEPS)):
        yield
        average = shown * np.exp(logs[:size]) * np.exp(flags @ logs[size:])[:, None]
        own_expected = average.sum(axis=1)
        means = average * ((own_clicks + LOOSE_K) / (own_expected + LOOSE_K))[:, None]
        by_article = np.hstack([means, means.sum(axis=1, keepdims=True) * flags])
        curvature = np.diag(by_article.sum(axis=0))
        curvature[:, size:] = by_article.T @ flags
        curvature[size:, :] = curvature[:, size:].T
        curvature -= (by_article.T / (own_clicks + LOOSE_K)) @ by_article
        slope = observed - by_article.sum(axis=0) - precision @ (logs - prior_mean)
        step = np.linalg.solve(curvature + precision, slope)
        largest = np.abs(step).max()
        logs += step / max(largest, 1)
        if largest < 0.003:
            break
    for _ in range(3):
        k = fitted_k(own_clicks, own_expected, k)
    if not np.isfinite(logs).all():
        return Fit(usual_rate=float(usual_rate))
    *rates, premium, video = np.exp(logs).tolist()
    return Fit(dict(zip(cells.tolist(), rates, strict=True)), float(usual_rate), premium, video, k)


def fitted_k(clicks: Reals, expected: Reals, k: float) -> float:
    """1 / K is the variance of appeal: what is left of the scatter once chance's part is taken off.

    Each article weighs by how much it can tell, and FIRST_K counts as one well-known article.
    """
    weights = (1 / (1 + expected / k)) ** 2
    scatter = weights @ ((clicks - expected) ** 2 - clicks) + k**2 / FIRST_K / 4
    variance = scatter / (weights @ expected**2 + k**2 / 4)
    return float(1 / np.clip(variance, 1 / MOST_K, 1 / LEAST_K))


def _prior(cells: Integers, widgets: Integers) -> Reals:
    placement = cells // len(BANDS)
    same_placement = placement[:, None] == placement
    same_widget = widgets[placement][:, None] == widgets[placement]
    depth = np.log(np.take(BANDS, cells % len(BANDS))) - 1
    depths = np.outer(depth, depth)
    covariance = np.diag([*[CELL**2] * len(cells), FLAG**2, FLAG**2])
    covariance[: len(cells), : len(cells)] += (
        SITE**2
        + same_widget * (WIDGET**2 + WIDGET_SLOPE**2 * depths)
        + same_placement * (PLACEMENT**2 + PLACEMENT_SLOPE**2 * depths)
    )
    return np.linalg.inv(covariance).astype(np.float64)
