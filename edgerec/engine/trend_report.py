"""Trend scores as plain data: for each article, for the page as a whole, and each widget's position curve."""

import numpy as np
from numpy.typing import NDArray

from edgerec.analytics.patterns import Report
from edgerec.domain.times import HOUR, iso
from edgerec.engine.publisher import Publisher
from edgerec.engine.reports import headline
from edgerec.features.position_bias import trend, trend_interval
from edgerec.features.position_bias.exposure import BANDS, Entries
from edgerec.features.position_bias.fitting import Fit, Reals

NO_DATA = "no data: trend scores need `shown` events, and `click` events on the same teasers"
LISTED = 8
# With fewer new events than this share, the engine's own fit is good enough.
_STILL_GOOD = 0.01


def trends(publisher: Publisher, now: int, widget: str | None, device: str | None, limit: int) -> Report:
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
        return {"articles": [], "hidden_gems": [], "over_promoted": [], "page": None, "curves": [], "note": NO_DATA}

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

    def history(by_hour: Reals) -> list[Report]:
        return [
            {"start": start, "clicks": round(clicks), "expected": expected, "trend": trend(clicks, expected, k)}
            for start, (clicks, expected, shown) in zip(starts, by_hour.T.tolist(), strict=True)
            if shown
        ]

    scores = {number: _score(figures, k) for number, figures in enumerate(totals.T.tolist()) if figures[2]}
    order = sorted(scores, key=lambda number: (-scores[number]["trend"], entries.ids[number]))
    rows = [headline(publisher, entries.ids[number]) | scores[number] for number in order]
    page, latest = sums.sum(axis=1), sums[2].sum(axis=0).nonzero()[0][-1]
    # A gem is surely better than average yet is not among the most promoted; the over-promoted are the reverse.
    much = float(np.sort(totals[1])[-min(6, len(rows) // 2 + 1) :][0]) if len(rows) > 1 else 0
    return {
        "k": k,
        "articles": [
            row | {"history": history(sums[:, number])} for row, number in zip(rows[:limit], order, strict=False)
        ],
        "hidden_gems": [row for row in rows if row["interval"] and row["interval"][0] > 0 and row["expected"] < much][
            :LISTED
        ],
        "over_promoted": sorted(
            (row for row in rows if row["interval"] and row["interval"][1] < 0),
            key=lambda row: row["clicks"] - row["expected"],
        )[:LISTED],
        "page": _score(page[:, latest].tolist(), k) | {"history": history(page)},
        "effects": {"premium": fitted.premium - 1, "video": fitted.video - 1},
        "curves": _curves(publisher, entries, in_window, fitted),
    }


def _score(figures: list[float], k: float) -> Report:
    clicks, expected, shown = figures
    return {
        "clicks": round(clicks),
        "expected": expected,
        "trend": trend(clicks, expected, k),
        "interval": trend_interval(clicks, expected, k),
        "shown": round(shown),
    }


def _curves(publisher: Publisher, entries: Entries, chosen: NDArray[np.bool_], fitted: Fit) -> list[Report]:
    shown, clicks = (np.bincount(entries.cell, column * chosen) for column in (entries.shown, entries.clicks))
    curves: dict[tuple[str, str], list[Report]] = {}
    for cell in shown.nonzero()[0].tolist():
        point = {
            "position": BANDS[cell % len(BANDS)],
            "ctr": fitted.rates.get(cell, fitted.usual_rate),
            "raw_ctr": float(clicks[cell] / shown[cell]),
        }
        curves.setdefault(publisher.features.position_bias.exposure.names(cell), []).append(point)
    return [
        {"widget": widget or None, "device": device or None, "positions": points}
        for (widget, device), points in sorted(curves.items())
    ]
