"""The position-bias model, and Axel Springer's trend score: an article's clicks against an average one's in its place.

The rates are fitted again whenever the events say that it is due. In between, each event updates its
article's score with the rates in hand, so a list reflects it at once.
"""

from collections.abc import Iterable, Iterator
from math import sqrt
from operator import add

import numpy as np

from edgerec.catalogue import Catalogue
from edgerec.domain.events import Click, Shown
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.steps import Steps, finish
from edgerec.domain.times import HOUR, MINUTE
from edgerec.features.position_bias.exposure import BANDS, Entries, Exposure, History, cell_of, cells_of
from edgerec.features.position_bias.fitting import Fit, distinct, fit, most_of
from edgerec.kernels.keys import context_key
from edgerec.kernels.ranking import Ranking
from edgerec.kernels.trends import add_to_scores, trend

__all__ = ["PositionBias", "trend", "trend_interval"]

# A fit is due once the lists shown, or the clicks, have grown by this share; or after this time and
# number of events. Either way its cost is spread over many events.
REFIT_GROWTH = 0.05
REFIT_AFTER, REFIT_EVENTS = 5 * MINUTE, 200
ALL_DEVICES = ""
# Pairs of device and article that a fit scores.
MAX_SCORES = 4000
UNKNOWN_RATE = 0.03
_NO_SCORE = (0.0, 0.0)


def trend_interval(clicks: float, expected: float, k: float) -> list[float] | None:
    """The middle 95 % of the gamma posterior, by Wilson and Hilferty's approximation."""
    shape = clicks + k
    if not shape or not expected + k:
        return None
    cubes = (max(1 - 1 / (9 * shape) + z / sqrt(9 * shape), 0) ** 3 for z in (-1.96, 1.96))
    return [cube * shape / (expected + k) - 1 for cube in cubes]


class PositionBias(Stateful):
    exposure: Kept[Exposure]
    fit: Kept[Fit]
    # By device and article: clicks and expected clicks within the window.
    scores: Kept[dict[str, dict[str, list[float]]]]
    newest: Kept[int]
    fitted_at: Kept[int]
    # Slots shown and clicks: how many the fit stands on, and how many have come since.
    fitted_on: Kept[list[float]]
    unfitted: Kept[list[float]]
    events_since_fit: Kept[int]

    def __init__(self, settings: PublisherSettings, catalogue: Catalogue) -> None:
        self.exposure = Exposure(settings.max_widgets)
        self.fit, self.scores = Fit(), {}
        self.newest = self.fitted_at = self.events_since_fit = 0
        self.fitted_on, self.unfitted = [0, 0], [0, 0]
        self._settings, self._catalogue = settings, catalogue
        # By the device's key.
        self._rankings: dict[int, Ranking] = {}
        # By placement and length of list, until the next fit.
        self._rates: dict[tuple[int, int], list[float]] = {}

    def restored(self) -> None:
        self._rates = {}
        emptied, numbers, k = self._rankings, self._catalogue.numbers, self.k_of(self.fit)
        for ranking in emptied.values():
            ranking.clear()
        self._rankings = {}
        for device, scores in self.scores.items():
            key = context_key(device)
            ranking = self._rankings[key] = emptied.get(key) or Ranking(self._catalogue.columns)
            for article_id, (clicks, expected) in scores.items():
                if expected and article_id in numbers:
                    ranking.put(numbers[article_id], trend(clicks, expected, k))

    def k_of(self, fitted: Fit) -> float:
        return fitted.k if self._settings.trend_k == "fitted" else self._settings.trend_k

    def first_hour(self, now: int) -> int:
        return (now - self._settings.trend_window) // HOUR

    def on_shown(self, shown: Shown, articles: list[int]) -> None:
        placement = self.exposure.placement(shown.widget, shown.device, shown.time)
        cells, rates = cells_of(placement, len(articles)), self._rates_of(placement, len(articles))
        self._add(list(shown.articles), articles, cells, rates, shown.time, is_click=False)
        self._refit_if_due(shown.time)

    def on_click(self, click: Click) -> None:
        """A click on a teaser that is not known to have been shown has nothing to be set against."""
        cell = self.exposure.likeliest_cell(click.article, click.time, click.widget, click.device, click.position)
        if cell is None and click.position and self.exposure.hours:
            cell = cell_of(self.exposure.placement(click.widget, click.device, click.time), click.position)
        if cell is not None:
            self._add(
                [click.article], [self._catalogue.numbers[click.article]], [cell], [0.0], click.time, is_click=True
            )
            self._refit_if_due(click.time)

    def merge(self, old: int, new: int) -> None:
        old_id, new_id = self._catalogue.ids[old], self._catalogue.ids[new]
        self.exposure.merge(old_id, new_id)
        for device, scores in self.scores.items():
            if score := scores.pop(old_id, None):
                clicks, expected = scores[new_id] = list(map(add, score, scores.get(new_id, (0, 0))))
                self._rankings[context_key(device)].discard(old)
                if expected:
                    self._rankings[context_key(device)].put(new, trend(clicks, expected, self.k_of(self.fit)))

    def trends(self, device_key: int, now: int) -> Ranking | None:
        """This device's, or that of all if it has no data. None once the window has passed every event."""
        if self._rankings and self.newest // HOUR >= self.first_hour(now):
            for ranking in (self._rankings.get(device_key), self._rankings.get(context_key(ALL_DEVICES))):
                if ranking and ranking.size:
                    return ranking
        return None

    def untried(self, articles: Iterable[int], enough: float) -> Iterator[int]:
        """Those in whose places an average article would not have got `enough` clicks, within the window."""
        scores, ids = self.scores.get(ALL_DEVICES, {}), self._catalogue.ids
        return (article for article in articles if scores.get(ids[article], _NO_SCORE)[1] < enough)

    def position_rates(self, shown: Shown) -> list[float]:
        """All alike, while nothing is known."""
        rates = self._rates_of(self.exposure.number_of(shown.widget, shown.device), len(shown.articles))
        return rates if self.fit.usual_rate else [UNKNOWN_RATE] * len(rates)

    def history(self, since_hour: int) -> Steps[History]:
        return self.exposure.history(since_hour, self._catalogue)

    def fresh_fit(self, entries: Entries) -> Steps[Fit]:
        """Changes nothing."""
        widgets = np.unique([key[0] if key else "" for key in self.exposure.placements], return_inverse=True)[1]
        return fit(entries, widgets, self.fit)

    def _rates_of(self, placement: int, length: int) -> list[float]:
        if (rates := self._rates.get((placement, length))) is None:
            cells = cells_of(placement, length)
            rates = self._rates[placement, length] = [self.fit.rates.get(cell, self.fit.usual_rate) for cell in cells]
        return rates

    def _add(
        self, ids: list[str], articles: list[int], cells: list[int], rates: list[float], time: int, is_click: bool
    ) -> None:
        if refused := self.exposure.add(ids, cells, time, is_click):
            kept = sorted({*range(len(ids))} - {*refused})
            articles, rates = [articles[place] for place in kept], [rates[place] for place in kept]
        if not articles or time // HOUR < self.first_hour(self.newest):
            return
        self.unfitted[is_click] += len(articles)
        fitted, k = self.fit, self.k_of(self.fit)
        for device in {ALL_DEVICES, self.exposure.names(cells[0])[1]}:
            if device not in self.scores:
                self.scores[device], self._rankings[context_key(device)] = {}, Ranking(self._catalogue.columns)
            ranking = self._rankings[context_key(device)]
            add_to_scores(self.scores[device], ranking, articles, rates, is_click, fitted.premium, fitted.video, k)

    def _refit_if_due(self, time: int) -> None:
        self.newest = max(self.newest, time)
        self.events_since_fit += 1
        has_grown = self.unfitted[0] > REFIT_GROWTH * self.fitted_on[0] or (
            self.unfitted[1] > REFIT_GROWTH * self.fitted_on[1] + 0.5
        )
        waited = self.newest - self.fitted_at
        if has_grown or waited >= HOUR or (waited >= REFIT_AFTER and self.events_since_fit >= REFIT_EVENTS):
            self._refit()

    def _refit(self) -> None:
        history = finish(self.history(self.first_hour(self.newest)))
        entries = history.entries
        self.fit = finish(self.fresh_fit(entries))
        self.scores = self._scores(history)
        self.fitted_on, self.unfitted = [float(entries.shown.sum()), float(entries.clicks.sum())], [0, 0]
        self.fitted_at, self.events_since_fit = self.newest, 0
        self.restored()

    def _scores(self, history: History) -> dict[str, dict[str, list[float]]]:
        """Past the bound, it leaves out the pairs of device and article of which least is known."""
        of_placements = [key[1] if key else "" for key in self.exposure.placements]
        devices, entries, count = sorted({ALL_DEVICES, *of_placements}), history.entries, len(history.numbers)
        # Every entry counts for all devices, which sort first, and for its own.
        device = np.array(list(map(devices.index, of_placements)), np.intp).repeat(len(BANDS))[entries.cell]
        own = np.flatnonzero(device)
        pairs, pair = distinct(device[own] * count + entries.article[own])
        keys = np.concatenate([np.arange(count), pairs])
        clicks, expected = (
            np.concatenate([np.bincount(entries.article, each, count), np.bincount(pair, each[own], len(pairs))])
            for each in (entries.clicks, self.fit.expected(entries))
        )
        kept = most_of(clicks + expected, MAX_SCORES)
        kept = kept[((clicks + expected)[kept] > 0) & (history.numbers[keys[kept] % count] > 0)]
        scores: dict[str, dict[str, list[float]]] = {name: {} for name in devices}
        figures = np.stack([clicks[kept], expected[kept]], axis=1).tolist()
        for place, id, score in zip(
            (keys[kept] // count).tolist(), history.ids(keys[kept] % count), figures, strict=True
        ):
            scores[devices[place]][id] = score
        return scores
