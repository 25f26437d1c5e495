"""How the server itself is doing, and who its publishers are."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, field

from edgerec.domain.settings import Clock
from edgerec.reports.calls import Call, Reply

if TYPE_CHECKING:
    from edgerec.engine import Engine

SECONDS_KEPT = 300


class FeedStatus(Reply):
    publisher: str
    # Without credentials or a query, which may hold a key.
    address: str
    problem: str | None
    failures: int
    entries: int
    last_read: str | None


class InputAlarm(Reply, kw_only=True):
    """A share of the last few minutes' events does not count as it should."""

    publisher: str
    share: float
    # Such as "events are refused (too old)".
    cause: str
    example: str

    def in_brief(self) -> str:
        return f"{self.share:.0%} of recent {self.cause}"

    def in_full(self) -> str:
        return f"{self.publisher and f'{self.publisher}: '}{self.in_brief()}, for example: {self.example}"


class HealthReport(Reply):
    status: Literal["ok", "degraded"]
    problems: list[str]
    # The rest is only for the API token, as it tells who the publishers are.
    stale: list[str] = field(default_factory=list)
    feeds: list[FeedStatus] = field(default_factory=list)
    alarms: list[InputAlarm] = field(default_factory=list)
    # In the last few minutes. An old article with no date may pass for new.
    unknown_views: int = 0
    undated_views: int = 0


class GetHealth(Call[HealthReport], frozen=True):
    """Whether input and storage are in order. The status is 200 either way, as lookups go on."""

    ROUTE = "GET /healthz"


class Readiness(Reply):
    status: Literal["ready"]


class GetReady(Call[Readiness], frozen=True):
    """Status 200 once the engine holds all that the log does."""

    ROUTE = "GET /readyz"


class ServerSecond(Reply, gc=False):
    events: int
    requests: int
    p50_ms: float | None
    p99_ms: float | None
    loop_lag_ms: float
    # 1 is one core, all the time.
    cpu: float
    memory_bytes: int


class ServerReport(Reply):
    version: str
    clock: Clock
    is_replica: bool
    uptime_seconds: int
    events_per_second: float
    requests_per_second: float
    p50_ms: float | None
    p90_ms: float | None
    p99_ms: float | None
    loop_lag_ms: float
    journal_position: int
    journal_lag_ms: float
    dropped_answers: int
    snapshots: int
    snapshot_pause_ms: float
    feeds: list[FeedStatus]
    rejected: dict[str, int]
    alarms: list[InputAlarm]
    problems: list[str]
    # The last `seconds`, oldest first.
    history: list[ServerSecond] = field(default_factory=list)


class GetServer(Call[ServerReport], frozen=True):
    """The server's rates, latency and storage over the last few seconds."""

    ROUTE = "GET /v1/server"
    seconds: Annotated[int, Meta(ge=0, le=SECONDS_KEPT, description=f"a whole number from 0 to {SECONDS_KEPT}")] = 0


class PlaybackStatus(Reply):
    """What a capture's playback has in place of a server's report."""

    events: int
    skipped: dict[str, int]


class PublisherRow(Reply):
    name: str
    views: int
    # A capture's playback has neither.
    silent_seconds: float | None = None
    stale: bool | None = None


class PublishersReport(Reply):
    publishers: list[PublisherRow]


class GetPublishers(Call[PublishersReport], frozen=True):
    """The publishers, the busiest first, and whether each one's input is still coming."""

    ROUTE = "GET /v1/publishers"

    def answer(self, engine: "Engine") -> PublishersReport:
        rows = [PublisherRow(name, each.totals.counts["views"]) for name, each in engine.publishers.items()]
        return PublishersReport(sorted(rows, key=lambda row: -row.views))
