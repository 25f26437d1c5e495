"""The click-pattern analysis of a whole capture, from the same reports that a server gives."""

from collections import Counter
from datetime import date

from msgspec import convert
from msgspec.structs import asdict

from edgerec.analytics.hours import SCOPES, Measure, Scope
from edgerec.analytics.tally import leaders
from edgerec.domain.times import to_datetime
from edgerec.engine.publisher import Publisher
from edgerec.reports.calls import Reply
from edgerec.reports.contest import ContestReport, GetContest
from edgerec.reports.hours import GetHours, HourRow, leading_measure
from edgerec.reports.patterns import GetPatterns, PatternsReport
from edgerec.reports.stats import Period, stats_of

# How many of an hour's counts are given for drawing its curve.
CURVE = 30


class CaptureTotals(Reply):
    views: int
    clicks: int
    requests: int
    articles: int
    periods: list[Period]


class ScopeAnalysis(PatternsReport, kw_only=True):
    hours: list[HourRow]


class PublisherAnalysis(Reply, kw_only=True):
    publisher: str
    by: Measure
    timezone: str
    # The day that is drawn.
    day: date | None
    stats: CaptureTotals
    scopes: dict[Scope, ScopeAnalysis]
    contest: ContestReport


class CaptureReport(Reply):
    publishers: list[PublisherAnalysis]


def analyse(name: str, publisher: Publisher, measure: Measure | None, day: date | None) -> PublisherAnalysis:
    """With no measure it is clicks, or views where those are few. With no day it is the busiest."""
    stats, now = convert(stats_of(publisher), CaptureTotals, from_attributes=True), publisher.last_event
    by = measure or leading_measure(stats.views, stats.clicks, len(publisher.hours.tallies))
    days = {start: to_datetime(start, publisher.zone).date() for start in publisher.hours.starts(now)}
    traffic = Counter[date]()
    for start, its_day in days.items():
        traffic[its_day] += publisher.hours.tally(start, by, "all").total
    day = day or max(traffic, key=traffic.__getitem__, default=None)
    scopes = {}
    for scope in SCOPES:
        hours = GetHours(publisher=name, by=by, scope=scope).answer(publisher, now).hours
        for start, hour in zip(days, hours, strict=True):
            if days[start] == day:
                hour.curve = [count for _, count in leaders(publisher.hours.tally(start, by, scope).counts, CURVE)]
        patterns = GetPatterns(publisher=name, by=by, scope=scope).answer(publisher, now)
        scopes[scope] = ScopeAnalysis(**asdict(patterns), hours=hours)
    contest, zone = GetContest(publisher=name).answer(publisher, now), publisher.settings.timezone
    return PublisherAnalysis(publisher=name, by=by, timezone=zone, day=day, stats=stats, scopes=scopes, contest=contest)
