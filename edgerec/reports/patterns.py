"""The click-pattern analysis of Yuan, Lommatzsch and Kille, and two questions that they left open: how long
articles stay on top, and whether the next hour's top six can be forecast."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import tzinfo
from itertools import groupby, islice
from math import sqrt
from statistics import fmean, median, stdev
from typing import Literal

from edgerec.analytics.hours import Measure, Scope, series_name
from edgerec.analytics.patterns import Hour, RankPath, rank_paths
from edgerec.domain.steps import Steps
from edgerec.domain.times import HOUR, iso, to_datetime
from edgerec.engine.publisher import Publisher
from edgerec.experiments.statistics import Z95
from edgerec.reports.calls import Headline, Interval, Reply, Time, title_of
from edgerec.reports.hours import HourlyCall

STAYERS = 12
SHARED_TERMS = 8
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
TIMES_OF_DAY = ("0-8", "8-16", "16-24")


class Continuity(Reply):
    """The mean Jaccard similarity of adjacent hours' top sixes. A pair belongs to the later one's time and day."""

    pairs: int
    overall: float | None
    by_time_of_day: dict[str, float | None]
    by_weekday: dict[str, float | None]


class PredictingAbility(Reply):
    from_clicks: float | None
    from_views: float | None


class ForecastScore(Reply):
    """It wins or loses only if the interval of its gain over "same as last hour" leaves out zero."""

    hours: int
    jaccard: float | None
    same_as_last_hour: float | None
    gain_interval: Interval | None
    verdict: Literal["wins", "loses", "too close to call", "too few hours to call"]


class SpellCount(Reply):
    hours: int
    spells: int


class TimeOnTop(Reply):
    """The lengths of unbroken spells in the top six. Those that are still going on are left out."""

    spells: int
    median_hours: float | None
    mean_hours: float | None
    longest_hours: int | None
    lengths: list[SpellCount]


class Stayer(Headline, kw_only=True):
    hours: int
    first_hour: Time
    last_hour: Time
    ranks: list[int]
    created: Time | None


class AgeBand(Reply):
    from_hours: int
    to_hours: int | None
    pages: int
    count: int
    share: float | None


class PatternsReport(Reply, kw_only=True):
    by: Measure
    scope: Scope
    total: int
    share: float | None
    zipf: float | None
    continuity: Continuity
    predicting: PredictingAbility
    forecast: ForecastScore
    time_on_top: TimeOnTop
    stayers: list[Stayer]
    shared_terms: list[str]
    ages: list[AgeBand]


class GetPatterns(HourlyCall[PatternsReport], frozen=True, kw_only=True):
    """Continuity, predicting ability, stayers, time on top, the forecast's score and the age table."""

    ROUTE = "GET /v1/patterns"

    def steps(self, publisher: Publisher, now: int) -> Steps[PatternsReport]:
        run = yield from self._read(publisher, now)
        paths = rank_paths(run)
        yield
        continuity = _continuity(run, publisher.zone)
        yield
        forecast = _forecast_score(run)
        yield
        time_on_top = _time_on_top(paths.values(), run[-1].start if run else 0)
        yield
        stayers = [_stayer(publisher, id, path) for id, path in islice(paths.items(), STAYERS) if len(path) > 1]
        return PatternsReport(
            by=self.by,
            scope=self.scope,
            total=sum(hour.tally.total for hour in run),
            share=_mean(hour.tally.share() for hour in run),
            zipf=_mean(hour.tally.summary().zipf for hour in run),
            continuity=continuity,
            predicting=PredictingAbility(_mean(h.from_clicks for h in run), _mean(h.from_views for h in run)),
            forecast=forecast,
            time_on_top=time_on_top,
            stayers=stayers,
            shared_terms=_shared_terms(publisher, [stayer.id for stayer in stayers]),
            ages=_ages(publisher, series_name(self.by, self.scope)),
        )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _continuity(run: list[Hour], zone: tzinfo) -> Continuity:
    groups = defaultdict[str, list[float]](list)
    for hour in run:
        if hour.continuity is not None:
            moment = to_datetime(hour.start, zone)
            for group in ("all", TIMES_OF_DAY[moment.hour // 8], WEEKDAYS[moment.weekday()]):
                groups[group].append(hour.continuity)
    by_time, by_day = ({group: _mean(groups[group]) for group in names} for names in (TIMES_OF_DAY, WEEKDAYS))
    return Continuity(len(groups["all"]), _mean(groups["all"]), by_time, by_day)


def _forecast_score(run: list[Hour]) -> ForecastScore:
    pairs = [(h.from_forecast, h.continuity) for h in run if h.from_forecast is not None and h.continuity is not None]
    score = ForecastScore(
        len(pairs), _mean(ours for ours, _ in pairs), _mean(naive for _, naive in pairs), None, "too few hours to call"
    )
    if len(gains := [ours - naive for ours, naive in pairs]) >= 10:
        margin = Z95 * stdev(gains) / sqrt(len(gains))
        score.gain_interval = low, high = [fmean(gains) - margin, fmean(gains) + margin]
        score.verdict = "wins" if low > 0 else "loses" if high < 0 else "too close to call"
    return score


def _time_on_top(paths: Iterable[RankPath], last_start: int) -> TimeOnTop:
    lengths = []
    for path in paths:
        for _, steps in groupby(enumerate(path), key=lambda step: step[1][0] - step[0] * HOUR):
            spell = list(steps)
            if spell[-1][1][0] != last_start:
                lengths.append(len(spell))
    counts = [SpellCount(*each) for each in sorted(Counter(lengths).items())]
    return TimeOnTop(
        len(lengths), median(lengths) if lengths else None, _mean(lengths), max(lengths, default=None), counts
    )


def _stayer(publisher: Publisher, article_id: str, path: RankPath) -> Stayer:
    known, zone = publisher.catalogue.get(article_id), publisher.zone
    return Stayer(
        id=article_id,
        title=title_of(publisher, article_id),
        hours=len(path),
        first_hour=iso(path[0][0], zone),
        last_hour=iso(path[-1][0], zone),
        ranks=[rank for _, rank in path],
        created=iso(known.publish_time, zone) if known else None,
    )


def _shared_terms(publisher: Publisher, articles: list[str]) -> list[str]:
    terms = Counter[str]()
    for analysis in filter(None, map(publisher.features.content.library.analyses.get, articles)):
        own = (*(name for name, _ in analysis.entities), *analysis.keywords)
        terms.update(list(dict.fromkeys(term.casefold() for term in own)))
    return [term for term, count in terms.most_common(SHARED_TERMS) if count > 1]


def _ages(publisher: Publisher, series: str) -> list[AgeBand]:
    counts, pages = publisher.ages.counts[series], publisher.ages.pages[series]
    ends = [*range(24, 24 * len(counts), 24), None]
    return [
        AgeBand(day * 24, ends[day], pages[day], count, count / sum(counts) if any(counts) else None)
        for day, count in enumerate(counts)
    ]
