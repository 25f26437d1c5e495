"""A publisher's running totals."""

from typing import TYPE_CHECKING

from edgerec.domain.times import iso
from edgerec.reports.calls import Reply, ReportCall, Time

if TYPE_CHECKING:
    from edgerec.engine.publisher import Publisher


class Period(Reply):
    """A stretch of time that holds traffic."""

    start: Time
    end: Time


class StatsReport(Reply, kw_only=True):
    views: int
    clicks: int
    shown: int
    engagements: int
    interests: int
    merges: int
    article_updates: int
    articles_added: int
    articles_merged: int
    requests: int
    slots: int
    filler_slots: int
    duplicates: int
    unknown_views: int
    undated_views: int
    filler_share: float | None
    articles: int
    readers: int
    evictions: dict[str, int]
    last_event: Time | None
    periods: list[Period]


class GetStats(ReportCall[StatsReport], frozen=True):
    """Totals that survive restarts."""

    ROUTE = "GET /v1/stats"

    def answer(self, publisher: "Publisher", now: int) -> StatsReport:
        return stats_of(publisher)


def stats_of(publisher: "Publisher") -> StatsReport:
    counts, zone = publisher.totals.counts, publisher.zone
    return StatsReport(
        **counts,
        filler_share=counts["filler_slots"] / counts["slots"] if counts["slots"] else None,
        articles=len(publisher.catalogue),
        readers=len(publisher.readers),
        evictions=publisher.evictions(),
        last_event=iso(publisher.last_event, zone) if publisher.last_event else None,
        periods=[Period(iso(start, zone), iso(end, zone)) for start, end in publisher.totals.periods],
    )
