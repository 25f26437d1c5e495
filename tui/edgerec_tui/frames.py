"""A frame is all that one redraw needs: what the user has chosen, and the API's replies."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from edgerec.analytics.hours import Measure, Scope
from edgerec.reports.articles import GetArticle, GetStories
from edgerec.reports.calls import MOST, Call, R
from edgerec.reports.contest import GetContest
from edgerec.reports.experiments import GetExperiments
from edgerec.reports.hours import GetHours, HourRow, TopArticle
from edgerec.reports.operations import GetPublishers, GetServer, PlaybackStatus, PublisherRow, ServerReport
from edgerec.reports.patterns import GetPatterns
from edgerec.reports.rules import GetWhy
from edgerec.reports.stats import GetStats
from edgerec.reports.trends import GetTrends

# Enough hours to fill the widest chart.
HOURS_SHOWN = 72
ROWS_SHOWN = 30
Calls = tuple[type[Call[Any]], ...]


class Listed(Protocol):
    """An article in any report."""

    id: str
    title: str | None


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
    # None is clicks, or views for a publisher that has no clicks.
    measure: Measure | None = None
    # The start of the hour in view; None follows the present.
    hour: str | None = None
    row: int = 0
    # The article whose own page is open.
    article: str | None = None


@dataclass(frozen=True)
class Frame:
    choice: Choice
    publishers: list[PublisherRow]
    server: ServerReport | PlaybackStatus
    # None, and no reports, until the chosen one has an event.
    publisher: PublisherRow | None
    reports: dict[type, Any] = field(default_factory=dict)

    def __getitem__(self, call: type[Call[R]]) -> R:
        reply: R = self.reports[call]
        return reply

    @property
    def name(self) -> str:
        return self.publisher.name if self.publisher else ""

    @property
    def by(self) -> Measure:
        return self[GetHours].by

    @property
    def lacks_clicks(self) -> bool:
        return not self[GetStats].clicks

    @property
    def all_hours(self) -> list[HourRow]:
        return self[GetHours].hours

    @property
    def hours(self) -> list[HourRow]:
        """Up to the one in view."""
        starts = [hour.start for hour in self.all_hours]
        return self.all_hours[: starts.index(self.choice.hour) + 1 if self.choice.hour in starts else None]

    @property
    def top(self) -> list[TopArticle]:
        return self.hours[-1].top if self.hours else []


async def fetch_frame(source: Source, player: Player | None, choice: Choice, extra: Calls) -> Frame:
    """`extra` are the reports that only some pages need."""
    publishers = (await source.call(GetPublishers())).publishers
    chosen = next((row for row in publishers if choice.publisher in (None, row.name)), None)
    frame = Frame(choice, publishers, player.status() if player else await source.call(GetServer()), chosen)
    if not chosen:
        return frame
    name, scope = chosen.name, choice.scope
    frame.reports[GetStats] = await source.call(GetStats(publisher=name))
    by: Measure = choice.measure or ("views" if frame.lacks_clicks else "clicks")
    optional: list[Call[Any]] = [
        GetExperiments(publisher=name),
        GetPatterns(publisher=name, by=by, scope=scope),
        GetTrends(publisher=name, limit=ROWS_SHOWN),
        GetStories(publisher=name, limit=ROWS_SHOWN),
    ]
    calls = [call for call in optional if type(call) in extra]
    calls += (
        GetHours(publisher=name, by=by, scope=scope, last=MOST if choice.hour else HOURS_SHOWN),
        GetContest(publisher=name),
    )
    if choice.article:
        calls += GetArticle(publisher=name, id=choice.article, scope=scope), GetWhy(publisher=name, id=choice.article)
    for call in calls:
        frame.reports[type(call)] = await source.call(call)
    return frame
