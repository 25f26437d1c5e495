"""Trend scores: for each article, for the page as a whole, and each widget's position curve."""

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import NDArray

from edgerec.domain.times import HOUR, iso
from edgerec.engine.publisher import Publisher
from edgerec.features.position_bias import MAX_SCORES, trend, trend_interval
from edgerec.features.position_bias.exposure import BANDS, Entries
from edgerec.features.position_bias.fitting import Fit, Reals, most_of
from edgerec.reports.calls import Count, Interval, Reply, ReportCall, Time, title_of

NO_DATA = "no data: trend scores need `shown` events, and `click` events on the same teasers"
LISTED = 8
# With fewer new events than this share, the engine's own fit is good enough.
_STILL_GOOD = 0.01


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


class GetTrends(ReportCall[TrendsReport], frozen=True, kw_only=True):
    """Articles by their clicks against what an average one would get in their positions, best first."""

    ROUTE = "GET /v1/trends"
    widget: str | None = None
    device: str | None = None
    limit: Count = 100

    def answer(self, publisher: Publisher, now: int) -> TrendsReport:
        return _trends(publisher, now, self.widget, self.device, self.limit)


def _trends(publisher: Publisher, now: int, widget: str | None, device: str | None, limit: int) -> TrendsReport:
    model = publisher.features.position_bias
    first_hour, fitted = model.first_hour(now), model.fit
    if any(new > _STILL_GOOD * old for new, old in zip(model.unfitted, model.fitted_on, strict=True)):
        fitted = model.fresh_fit(model.exposure.entries(first_hour))
    entries, k = model.exposure.entries(0), model.k_of(fitted)
    placements = [
        bool(key) and widget in (None, key and key[0]) and device in (None, key and key[1])
        for key in model.exposure.placements
    ]
    is_chosen = np.array(placements, np.bool_)[entries.cell // len(BANDS)]
    in_window = is_chosen & (entries.hour >= first_hour)
    if not (entries.shown * in_window).any():
        return TrendsReport(articles=[], hidden_gems=[], over_promoted=[], page=None, curves=[], note=NO_DATA)

    hours, hour_index = np.unique(entries.hour, return_inverse=True)
    where, shape = entries.article * len(hours) + hour_index, (len(entries.ids), len(hours))
    columns = (entries.clicks, fitted.expected(entries, model.flags(entries)), entries.shown)
    # By measure, article and hour.
    sums: Reals = np.array(
        [np.bincount(where, column * is_chosen, shape[0] * shape[1]).reshape(shape) for column in columns]
    )
    totals = sums[:, :, hours >= first_hour].sum(axis=2)
    sums *= (sums[2].sum(axis=1) > 0)[:, None]
    starts = [iso(hour * HOUR, publisher.zone) for hour in hours.tolist()]

    def history(by_hour: Reals) -> list[TrendHour]:
        return [
            TrendHour(start, round(clicks), expected, trend(clicks, expected, k))
            for start, (clicks, expected, shown) in zip(starts, by_hour.T.tolist(), strict=True)
            if shown
        ]

    ids, best_known = entries.ids, most_of((totals[0] + totals[1] + 1) * (totals[2] > 0), MAX_SCORES)
    scored = {
        number: ArticleTrend(id=ids[number], title=title_of(publisher, ids[number]), **asdict(_score(figures, k)))
        for number, figures in zip(best_known.tolist(), totals.T[best_known].tolist(), strict=True)
        if figures[2]
    }
    order = sorted(scored, key=lambda number: (-scored[number].trend, scored[number].id))
    rows = [scored[number] for number in order]
    page, latest = sums.sum(axis=1), sums[2].sum(axis=0).nonzero()[0][-1]
    # A gem is surely better than average yet is not among the most promoted; the over-promoted are the reverse.
    much = float(np.sort(totals[1])[-min(6, len(rows) // 2 + 1) :][0]) if len(rows) > 1 else 0
    gems = [row for row in rows if row.interval and row.interval[0] > 0 and row.expected < much]
    below = [row for row in rows if row.interval and row.interval[1] < 0]
    return TrendsReport(
        k=k,
        articles=[replace(scored[number], history=history(sums[:, number])) for number in order[:limit]],
        hidden_gems=gems[:LISTED],
        over_promoted=sorted(below, key=lambda row: row.clicks - row.expected)[:LISTED],
        page=replace(_score(page[:, latest].tolist(), k), history=history(page)),
        effects=Effects(fitted.premium - 1, fitted.video - 1),
        curves=_curves(publisher, entries, in_window, fitted),
    )


def _score(figures: list[float], k: float) -> TrendScore:
    clicks, expected, shown = figures
    score, interval = trend(clicks, expected, k), trend_interval(clicks, expected, k)
    return TrendScore(clicks=round(clicks), expected=expected, trend=score, interval=interval, shown=round(shown))


def _curves(publisher: Publisher, entries: Entries, chosen: NDArray[np.bool_], fitted: Fit) -> list[PositionCurve]:
    shown, clicks = (np.bincount(entries.cell, column * chosen) for column in (entries.shown, entries.clicks))
    curves: dict[tuple[str, str], list[PositionRate]] = {}
    for cell in shown.nonzero()[0].tolist():
        rate, raw_rate = fitted.rates.get(cell, fitted.usual_rate), float(clicks[cell] / shown[cell])
        placement = publisher.features.position_bias.exposure.names(cell)
        curves.setdefault(placement, []).append(PositionRate(BANDS[cell % len(BANDS)], rate, raw_rate))
    return [PositionCurve(widget or None, device or None, rates) for (widget, device), rates in sorted(curves.items())]
