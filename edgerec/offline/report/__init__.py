"""The click-pattern analysis of a whole capture, from the same reports that a server gives."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date

from edgerec.analytics.hours import SCOPES, Measure
from edgerec.analytics.patterns import Report
from edgerec.analytics.tally import leaders
from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent
from edgerec.domain.settings import Config, overridden
from edgerec.domain.times import DAY, Span, to_datetime
from edgerec.engine import Engine, reports
from edgerec.engine.admission import Admission
from edgerec.engine.publisher import Publisher

LONGEST = Span(400 * DAY)
# How many of an hour's counts are given for drawing its curve.
CURVE = 30


def fold(
    events: Iterable[AnyEvent],
    config: Config,
    on_refusal: Callable[[BadInput], None],
    on_progress: Callable[[int], None],
) -> Engine:
    engine = Engine(overridden(config, analytics_for=LONGEST), "reports")
    admission, wall = Admission(engine, "events"), wall_time()
    for number, event in enumerate(events):
        try:
            engine.apply(admission.admit(event, wall))
        except BadInput as error:
            on_refusal(error)
        if number % 1000 == 0:
            on_progress(number)
    return engine


def analyse(name: str, publisher: Publisher, measure: Measure | None, day: date | None) -> Report:
    """With no measure it is clicks, or views where there are none. With no day it is the busiest."""
    stats, now = reports.stats(publisher), publisher.now
    by: Measure = measure or ("clicks" if stats["clicks"] else "views")
    days = {start: to_datetime(start, publisher.zone).date() for start in publisher.hours.starts(now)}
    traffic = Counter[date]()
    for start, its_day in days.items():
        traffic[its_day] += publisher.hours.tally(start, by, "all").total
    day = day or max(traffic, key=traffic.__getitem__, default=None)
    scopes = {}
    for scope in SCOPES:
        hours = reports.hours(publisher, now, by, scope)
        for start, hour in zip(days, hours["hours"], strict=True):
            if days[start] == day:
                hour["curve"] = [count for _, count in leaders(publisher.hours.tally(start, by, scope).counts, CURVE)]
        scopes[scope] = reports.patterns(publisher, now, by, scope) | {"hours": hours["hours"]}
    return {
        "publisher": name,
        "by": by,
        "timezone": publisher.settings.timezone,
        "day": day and day.isoformat(),
        "stats": {key: stats[key] for key in ("views", "clicks", "requests", "articles", "periods")},
        "scopes": scopes,
        "contest": reports.contest(publisher),
    }
