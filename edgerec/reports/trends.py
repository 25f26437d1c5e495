"""Trend scores: for each article, for the page as a whole, and each widget's position curve."""

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import NDArray

from edgerec.domain.steps import Steps
from edgerec.domain.times import HOUR, iso
from edgerec.engine.publisher import Publisher
from edgerec.features.position_bias import MAX_SCORES, trend, trend_interval
from edgerec.features.position_bias.exposure import BANDS, OTHER, History, Integers, Reals
from edgerec.features.position_bias.fitting import Fit, most_of
from edgerec.reports.calls import Count, Interval, Reply, SteppedCall, Time, title_of
from edgerec.reports.marks import marks_of

NO_DATA = "no data: trend scores need `shown` events, and `click` events on the same teasers"
LISTED = 8
# With fewer new events than this share, the engine's own fit is good enough.
_STILL_GOOD = 0.01
_ROWS_AT_ONCE = 100


class TrendHour(Reply):
    start: Time
    clicks: int
    expected: float
    trend: float


class TrendScore(Reply, kw_only=True):
    """`trend` is clicks over expected clicks, less 1, shrunk toward zero by the prior `k`."""

    clicks: int
    expected: float
    trend: float
    interval: Interval | None
    shown: int
    history: list[TrendHour] | None = None


class ArticleTrend(TrendScore, kw_only=True):
    id: str
    title: str | None = None
    # Only among the hidden gems and the over-promoted.
    blocked: bool = False
    pinned: bool = False


class PositionRate(Reply):
    position: int
    ctr: float
    raw_ctr: float


class PositionCurve(Reply):
    widget: str | None
    device: str | None
    positions: list[PositionRate]


class Effects(Reply):
    premium: float
    video: float


class TrendsReport(Reply, kw_only=True):
    k: float | None = None
    articles: list[ArticleTrend]
    hidden_gems: list[ArticleTrend]
    over_promoted: list[ArticleTrend]
    page: TrendScore | None
    effects: Effects | None = None
    curves: list[PositionCurve]
    note: str | None = None


class GetTrends(SteppedCall[TrendsReport], frozen=True, kw_only=True):
    """Articles by their clicks against what an average one would get in their positions, best first."""

    ROUTE = "GET /v1/trends"
    widget: str | None = None
    device: str | None = None
    limit: Count = 100

    def steps(self, publisher: Publisher, now: int) -> Steps[TrendsReport]:
        model = publisher.features.position_bias
        first_hour, fitted = model.first_hour(now), model.fit
        if any(new > _STILL_GOOD * old for new, old in zip(model.unfitted, model.fitted_on, strict=True)):
            window = yield from model.history(first_hour)
            fitted = yield from model.fresh_fit(window.entries)
        history = yield from model.history(0)
        placements = list(model.exposure.placements)
        is_chosen = [
            bool(key and self.widget in (None, key[0]) and self.device in (None, key[1])) for key in placements
        ]
        sums = _Sums(history, fitted, np.array(is_chosen, np.bool_).repeat(len(BANDS)))
        yield from sums.add_up(first_hour)
        if not sums.in_window[2].any():
            return TrendsReport(articles=[], hidden_gems=[], over_promoted=[], page=None, curves=[], note=NO_DATA)
        return (yield from _report(publisher, sums, placements, self.limit, now))


class _Sums:
    """Clicks, expected clicks and showings in the chosen cells, which are the first axis of each array."""

    def __init__(self, history: History, fitted: Fit, is_chosen: NDArray[np.bool_]) -> None:
        self.history, self.fitted, self._is_chosen = history, fitted, is_chosen
        # By article, and by cell.
        self.in_window, self.in_cells = np.zeros((3, len(history.numbers))), np.zeros((3, len(is_chosen)))
        self._is_shown = np.zeros(len(history.numbers), np.bool_)
        self._hours: list[tuple[Integers, Reals]] = []

    def add_up(self, first_hour: int) -> Steps[None]:
        for hour, places in self.history.hours.items():
            yield
            entries = self.history.entries.part(places)
            entries = entries.part(np.flatnonzero(self._is_chosen[entries.cell]))
            figures = np.array([entries.clicks, self.fitted.expected(entries), entries.shown])
            self._hours.append((entries.article, figures))
            self._is_shown[entries.article[entries.shown > 0]] = True
            yield
            if hour >= first_hour:
                _add_at(self.in_window, entries.article, figures)
                _add_at(self.in_cells, entries.cell, figures)

    def by_hour(self, listed: Integers) -> Steps[tuple[Reals, Reals]]:
        """By hour: those of each of these articles, and those of all that were ever shown."""
        # Place 0 takes the rest.
        places = np.zeros(len(self._is_shown), np.intp)
        places[listed] = np.arange(len(listed)) + 1
        own, page = np.zeros((3, len(self._hours), len(listed) + 1)), np.zeros((3, len(self._hours)))
        for hour, (articles, figures) in enumerate(self._hours):
            yield
            _add_at(own[:, hour], places[articles], figures)
            page[:, hour] = (figures * self._is_shown[articles]).sum(axis=1)
        return own[:, :, 1:], page


def _add_at(sums: Reals, places: Integers, figures: Reals) -> None:
    for row, amounts in zip(sums, figures, strict=True):
        np.add.at(row, places, amounts)


def _report(
    publisher: Publisher, sums: _Sums, placements: list[tuple[str, str] | None], limit: int, now: int
) -> Steps[TrendsReport]:
    totals, fitted = sums.in_window, sums.fitted
    k = publisher.features.position_bias.k_of(fitted)
    starts = [iso(hour * HOUR, publisher.zone) for hour in sums.history.hours]

    def history(by_hour: Reals) -> list[TrendHour]:
        return [
            TrendHour(start, round(clicks), expected, trend(clicks, expected, k))
            for start, (clicks, expected, shown) in zip(starts, by_hour.T.tolist(), strict=True)
            if shown
        ]

    def marked(rows: list[ArticleTrend]) -> list[ArticleTrend]:
        find = publisher.catalogue.find
        return [replace(row, **marks_of(publisher, find(row.id), now)._asdict()) for row in rows[:LISTED]]

    yield
    best_known = most_of((totals[0] + totals[1] + 1) * (totals[2] > 0), MAX_SCORES)
    best_known, rows = best_known[totals[2, best_known] > 0], list[ArticleTrend]()
    for start in range(0, len(best_known), _ROWS_AT_ONCE):
        yield
        part = best_known[start : start + _ROWS_AT_ONCE]
        for id, figures in zip(sums.history.ids(part), totals.T[part].tolist(), strict=True):
            rows.append(ArticleTrend(id=id, title=title_of(publisher, id), **asdict(_score(figures, k))))
    yield
    order = sorted(range(len(rows)), key=[row.id for row in rows].__getitem__)
    yield
    order.sort(key=[-row.trend for row in rows].__getitem__)
    rows = [rows[place] for place in order]
    own, page = yield from sums.by_hour(best_known[order[:limit]])
    articles = []
    for place, row in enumerate(rows[:limit]):
        yield
        articles.append(replace(row, history=history(own[:, :, place])))
    # A gem is surely better than average yet is not among the most promoted; the over-promoted are the reverse.
    much = float(totals[1, most_of(totals[1], min(6, len(rows) // 2 + 1))].min()) if len(rows) > 1 else 0
    yield
    gems = [row for row in rows if row.interval and row.interval[0] > 0 and row.expected < much]
    below = [row for row in rows if row.interval and row.interval[1] < 0]
    yield
    return TrendsReport(
        k=k,
        articles=articles,
        hidden_gems=marked(gems),
        over_promoted=marked(sorted(below, key=lambda row: row.clicks - row.expected)),
        page=replace(_score(page[:, page[2].nonzero()[0][-1]].tolist(), k), history=history(page)),
        effects=Effects(fitted.premium - 1, fitted.video - 1),
        curves=_curves(sums, placements),
    )


def _score(figures: list[float], k: float) -> TrendScore:
    clicks, expected, shown = figures
    score, interval = trend(clicks, expected, k), trend_interval(clicks, expected, k)
    return TrendScore(clicks=round(clicks), expected=expected, trend=score, interval=interval, shown=round(shown))


def _curves(sums: _Sums, placements: list[tuple[str, str] | None]) -> list[PositionCurve]:
    (clicks, _, shown), fitted = sums.in_cells, sums.fitted
    curves: dict[tuple[str, str], list[PositionRate]] = {}
    for cell in shown.nonzero()[0].tolist():
        rate, raw_rate = fitted.rates.get(cell, fitted.usual_rate), float(clicks[cell] / shown[cell])
        placement = placements[cell // len(BANDS)] or OTHER
        curves.setdefault(placement, []).append(PositionRate(BANDS[cell % len(BANDS)], rate, raw_rate))
    return [PositionCurve(widget or None, device or None, rates) for (widget, device), rates in sorted(curves.items())]
