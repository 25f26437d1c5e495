"""The click patterns of Yuan, Lommatzsch and Kille, read from a run of hours, and two that they left open:
how long articles stay on top, and whether the next hour's top six can be forecast."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from math import sqrt
from statistics import fmean, median, stdev
from typing import Any

from edgerec.analytics.hours import Hours, Measure, Scope
from edgerec.analytics.tally import Tally, jaccard
from edgerec.domain.times import HOUR, to_datetime

Report = dict[str, Any]
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
TIMES_OF_DAY = ("0-8", "8-16", "16-24")
Z95 = 1.96


@dataclass(frozen=True, slots=True)
class Hour:
    """One hour, and how well each top six of the hour before foretold its own."""

    start: int
    tally: Tally
    continuity: float | None
    from_clicks: float | None
    from_views: float | None
    from_forecast: float | None


def read_hour(hours: Hours, start: int, by: Measure, scope: Scope) -> Hour:
    tally, before = hours.tally(start, by, scope), start - HOUR
    top = tally.top_ids()
    from_clicks = jaccard(top, hours.tally(before, "clicks", scope).top_ids())
    from_views = jaccard(top, hours.tally(before, "views", scope).top_ids())
    from_forecast = jaccard(top, hours.tally(before, by, scope).forecast())
    return Hour(start, tally, from_clicks if by == "clicks" else from_views, from_clicks, from_views, from_forecast)


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def continuity(run: list[Hour], hours: Hours) -> Report:
    """A pair of hours belongs to the time of day, and the weekday, of the later one."""
    groups = defaultdict[str, list[float]](list)
    for hour in run:
        if hour.continuity is not None:
            moment = to_datetime(hour.start, hours.zone)
            for group in ("all", TIMES_OF_DAY[moment.hour // 8], WEEKDAYS[moment.weekday()]):
                groups[group].append(hour.continuity)
    return {
        "pairs": len(groups["all"]),
        "overall": mean(groups["all"]),
        "by_time_of_day": {group: mean(groups[group]) for group in TIMES_OF_DAY},
        "by_weekday": {group: mean(groups[group]) for group in WEEKDAYS},
    }


def forecast_score(run: list[Hour]) -> Report:
    """It wins or loses only if the 95 % interval of the paired difference leaves out zero."""
    pairs = [
        (hour.from_forecast, hour.continuity)
        for hour in run
        if hour.from_forecast is not None and hour.continuity is not None
    ]
    gains = [ours - naive for ours, naive in pairs]
    interval, verdict = None, "too close to call" if len(gains) >= 10 else "too few hours to call"
    if len(gains) >= 10:
        margin = Z95 * stdev(gains) / sqrt(len(gains))
        interval = [fmean(gains) - margin, fmean(gains) + margin]
        verdict = "wins" if interval[0] > 0 else "loses" if interval[1] < 0 else verdict
    return {
        "hours": len(pairs),
        "jaccard": mean(ours for ours, _ in pairs),
        "same_as_last_hour": mean(naive for _, naive in pairs),
        "gain_interval": interval,
        "verdict": verdict,
    }


def rank_paths(run: list[Hour]) -> dict[str, list[tuple[int, int]]]:
    """For each article, the hours that it spent in the top six and its rank in each. The longest stay is first."""
    paths = defaultdict[str, list[tuple[int, int]]](list)
    for hour in run:
        for rank, article in enumerate(hour.tally.top_ids(), start=1):
            paths[article].append((hour.start, rank))
    return dict(sorted(paths.items(), key=lambda entry: -len(entry[1])))


def time_on_top(paths: dict[str, list[tuple[int, int]]], last_start: int) -> Report:
    """The lengths of unbroken spells in the top six. Those that are still going on are left out."""
    lengths = []
    for path in paths.values():
        for _, steps in groupby(enumerate(path), key=lambda step: step[1][0] - step[0] * HOUR):
            spell = list(steps)
            if spell[-1][1][0] != last_start:
                lengths.append(len(spell))
    return {
        "spells": len(lengths),
        "median_hours": median(lengths) if lengths else None,
        "mean_hours": mean(lengths),
        "longest_hours": max(lengths, default=None),
        "lengths": [{"hours": hours, "spells": count} for hours, count in sorted(Counter(lengths).items())],
    }


def wilson_interval(successes: int, trials: int) -> list[float] | None:
    """The 95 % interval of a proportion. There is none without trials, or with more successes than trials."""
    if not trials or successes > trials:
        return None
    middle, width = successes + Z95**2 / 2, Z95 * sqrt(successes * (1 - successes / trials) + Z95**2 / 4)
    return [max(middle - width, 0) / (trials + Z95**2), min((middle + width) / (trials + Z95**2), 1)]
