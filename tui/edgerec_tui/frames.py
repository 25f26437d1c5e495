"""A frame is all that one redraw needs: what the user has chosen, and the API's replies."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from math import ceil
from typing import Any, Protocol

from edgerec.analytics.hours import Measure, Scope
from edgerec.reports.access import Me
from edgerec.reports.audience import GetAudience, Period
from edgerec.reports.calls import Call, R
from edgerec.reports.contest import GetContest
from edgerec.reports.hours import GetHours, HourRow, TopArticle, leading_measure
from edgerec.reports.operations import PlaybackStatus, PublisherRow, ServerReport
from edgerec.reports.stats import GetStats

Calls = tuple[type[Call[Any]], ...]


class Source(Protocol):
    """A server or a replay. Raises UserError, with words for the banner, when it cannot answer."""

    async def call(self, call: Call[R]) -> R: ...


class Player(Protocol):
    """The controls of a replay."""

    now: int
    speed: float
    is_paused: bool

    @property
    def has_ended(self) -> bool: ...

    @property
    def is_seeking(self) -> bool: ...

    def status(self) -> PlaybackStatus: ...

    def jump(self, time: int) -> None: ...

    def step(self) -> None: ...

    async def run(self) -> None: ...


@dataclass(frozen=True)
class Choice:
    publisher: str | None = None
    scope: Scope = "all"
    # None is clicks, or views where clicks are few.
    measure: Measure | None = None
    # The start of the hour in view; None follows the present.
    hour: str | None = None
    period: Period = "live"
    # The words searched for.
    query: str = ""
    # The article whose own page is open.
    article: str | None = None


@dataclass(frozen=True)
class Frame:
    choice: Choice
    # None in a replay.
    me: Me | None
    publishers: list[PublisherRow]
    # None with a publisher's key.
    server: ServerReport | PlaybackStatus | None
    # None, and no reports, until the chosen one has an event.
    publisher: PublisherRow | None
    reports: dict[type, Any] = field(default_factory=dict)

    def __getitem__(self, call: type[Call[R]]) -> R:
        reply: R = self.reports[call]
        return reply

    def has(self, *calls: type[Call[Any]]) -> bool:
        return all(call in self.reports for call in calls)

    def without_article(self) -> "Frame":
        """An article's page has the audience of that article alone."""
        if not self.choice.article:
            return self
        reports = {call: reply for call, reply in self.reports.items() if call is not GetAudience}
        return replace(self, choice=replace(self.choice, article=None), reports=reports)

    @property
    def name(self) -> str:
        return self.publisher.name if self.publisher else ""

    @property
    def by(self) -> Measure:
        stats = self[GetStats]
        spans = (datetime.fromisoformat(each.end) - datetime.fromisoformat(each.start) for each in stats.periods)
        hours = ceil(sum(spans, timedelta()) / timedelta(hours=1))
        return self.choice.measure or leading_measure(stats.views, stats.clicks, hours)

    @property
    def has_contest(self) -> bool:
        """Whether a rival team has been seen, or we have answered as a team."""
        return any(not row.ours or (row.team and row.out_of) for row in self[GetContest].teams)

    @property
    def all_hours(self) -> list[HourRow]:
        return self[GetHours].hours if self.has(GetHours) else []

    @property
    def hours(self) -> list[HourRow]:
        """Up to the one in view."""
        starts = [hour.start for hour in self.all_hours]
        return self.all_hours[: starts.index(self.choice.hour) + 1 if self.choice.hour in starts else None]

    @property
    def top(self) -> list[TopArticle]:
        return self.hours[-1].top if self.hours else []
