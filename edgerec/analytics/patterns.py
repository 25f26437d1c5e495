"""A run of hours, read as Yuan, Lommatzsch and Kille do: by how each top six follows from the one before."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from edgerec.analytics.hours import Hours, Measure, Scope
from edgerec.analytics.tally import Tally, jaccard
from edgerec.domain.steps import Steps
from edgerec.domain.times import HOUR

# The hours that an article spent in the top six, and its rank in each.
RankPath = list[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Hour:
    """One hour, and how well each top six of the hour before foretold its own."""

    start: int
    tally: Tally
    continuity: float | None
    from_clicks: float | None
    from_views: float | None
    from_forecast: float | None


def read_hours(hours: Hours, starts: Iterable[int], by: Measure, scope: Scope) -> Steps[list[Hour]]:
    run = []
    for start in starts:
        run.append(_read_hour(hours, start, by, scope))
        yield
    return run


def _read_hour(hours: Hours, start: int, by: Measure, scope: Scope) -> Hour:
    tally, before = hours.tally(start, by, scope), start - HOUR
    top = tally.top_ids()
    from_clicks = jaccard(top, hours.tally(before, "clicks", scope).top_ids())
    from_views = jaccard(top, hours.tally(before, "views", scope).top_ids())
    from_forecast = jaccard(top, hours.tally(before, by, scope).forecast())
    return Hour(start, tally, from_clicks if by == "clicks" else from_views, from_clicks, from_views, from_forecast)


def rank_paths(run: list[Hour]) -> dict[str, RankPath]:
    """By article, the longest stay first."""
    paths = defaultdict[str, RankPath](list)
    for hour in run:
        for rank, article in enumerate(hour.tally.top_ids(), start=1):
            paths[article].append((hour.start, rank))
    return dict(sorted(paths.items(), key=lambda entry: -len(entry[1])))
