"""Each hour's top six, and a forecast of the next hour's."""

from edgerec.analytics.hours import Measure, Scope
from edgerec.analytics.patterns import Hour, read_hours
from edgerec.domain.steps import Steps
from edgerec.domain.times import iso
from edgerec.engine.publisher import Publisher
from edgerec.reports.calls import MOST, Count, Headline, R, Reply, SteppedCall, Time, title_of

# With fewer in the average hour, a top six is mostly chance.
LEAST_PER_HOUR = 20


def is_enough(count: int, hours: int) -> bool:
    """Whether this many views or clicks, over this many hours with traffic, can rank articles."""
    return count >= LEAST_PER_HOUR * max(hours, 1)


def leading_measure(views: int, clicks: int, hours: int) -> Measure:
    """Clicks, unless they are few and there are more views."""
    return "clicks" if clicks > views or is_enough(clicks, hours) else "views"


class TopArticle(Headline, kw_only=True):
    count: int


class HourRow(Reply, kw_only=True):
    start: Time
    total: int
    top: list[TopArticle]
    share: float | None
    # The Jaccard similarity of its top six to the last hour's, and to each predictor's.
    jaccard: float | None
    from_clicks: float | None
    from_views: float | None
    from_forecast: float | None
    zipf: float | None
    # The highest counts, only for the day that a capture's report draws.
    curve: list[int] | None = None


class HoursReport(Reply):
    by: Measure
    scope: Scope
    hours: list[HourRow]
    forecast: list[Headline]


class HourlyCall(SteppedCall[R], frozen=True, kw_only=True):
    """A report on one series of the hours."""

    by: Measure = "clicks"
    scope: Scope = "all"

    def _read(self, publisher: Publisher, now: int, last: int = MOST) -> Steps[list[Hour]]:
        for _ in publisher.hours.summaries():
            yield
        return (yield from read_hours(publisher.hours, publisher.hours.starts(now)[-last:], self.by, self.scope))


class GetHours(HourlyCall[HoursReport], frozen=True, kw_only=True):
    """The top six of each hour, oldest first, and a forecast of the next."""

    ROUTE = "GET /v1/hours"
    last: Count = MOST

    def steps(self, publisher: Publisher, now: int) -> Steps[HoursReport]:
        run, rows = (yield from self._read(publisher, now, self.last)), []
        for hour in run:
            rows.append(_row(publisher, hour))
            yield
        forecast = run[-1].tally.forecast() if run else []
        return HoursReport(
            self.by, self.scope, rows, [Headline(id=id, title=title_of(publisher, id)) for id in forecast]
        )


def _row(publisher: Publisher, hour: Hour) -> HourRow:
    return HourRow(
        start=iso(hour.start, publisher.zone),
        total=hour.tally.total,
        top=[TopArticle(id=id, title=title_of(publisher, id), count=n) for id, n in hour.tally.summary().top],
        share=hour.tally.share(),
        jaccard=hour.continuity,
        from_clicks=hour.from_clicks,
        from_views=hour.from_views,
        from_forecast=hour.from_forecast,
        zipf=hour.tally.summary().zipf,
    )
