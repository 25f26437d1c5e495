"""A frame is all that one redraw needs: what the user has chosen, and plain replies from the API."""

from dataclasses import dataclass, field
from typing import Any, Protocol

Report = dict[str, Any]
# Enough hours to fill the widest chart.
HOURS_SHOWN = 72
ROWS_SHOWN = 30


class Source(Protocol):
    """A server or a replay. Raises UserError, with words for the banner, when it cannot answer."""

    async def get(self, path: str, **query: str | int) -> Report: ...


class Player(Protocol):
    """The controls of a replay."""

    now: int
    speed: float
    is_paused: bool

    @property
    def has_ended(self) -> bool: ...

    @property
    def is_seeking(self) -> bool: ...

    def jump(self, time: int) -> None: ...

    def step(self) -> None: ...

    async def run(self) -> None: ...


@dataclass(frozen=True)
class Choice:
    publisher: str | None = None
    scope: str = "all"
    # None is clicks, or views for a publisher that has no clicks.
    measure: str | None = None
    # The start of the hour in view; None follows the present.
    hour: str | None = None
    row: int = 0
    # The article whose own page is open.
    article: str | None = None


@dataclass(frozen=True)
class Frame:
    choice: Choice
    publishers: list[Report]
    server: Report
    publisher: Report = field(default_factory=dict)
    # By the last part of their path: stats, hours, contest and so on.
    reports: dict[str, Report] = field(default_factory=dict)

    @property
    def by(self) -> str:
        return str(self.reports["hours"]["by"])

    @property
    def lacks_clicks(self) -> bool:
        return not self.reports["stats"]["clicks"]

    @property
    def all_hours(self) -> list[Report]:
        return list(self.reports["hours"]["hours"])

    @property
    def hours(self) -> list[Report]:
        """Up to the one in view."""
        starts = [hour["start"] for hour in self.all_hours]
        return self.all_hours[: starts.index(self.choice.hour) + 1 if self.choice.hour in starts else None]

    @property
    def top(self) -> list[Report]:
        return self.hours[-1]["top"] if self.hours else []


async def fetch_frame(source: Source, choice: Choice, extra: tuple[str, ...]) -> Frame:
    """`extra` names the reports that only some pages need."""
    publishers = (await source.get("/v1/publishers"))["publishers"]
    frame = Frame(choice, publishers, await source.get("/v1/server"))
    wanted = [entry for entry in publishers if choice.publisher in (None, entry["name"])]
    if not wanted:
        return frame
    frame.publisher.update(wanted[0])
    query: dict[str, str | int] = {"publisher": wanted[0]["name"], "scope": choice.scope}
    frame.reports["stats"] = await source.get("/v1/stats", **query)
    query["by"] = choice.measure or ("views" if frame.lacks_clicks else "clicks")
    frame.reports["hours"] = await source.get("/v1/hours", **query, last="" if choice.hour else HOURS_SHOWN)
    for name in dict.fromkeys(("contest", *extra)):
        frame.reports[name] = await source.get(f"/v1/{name}", **query, limit=ROWS_SHOWN)
    if choice.article:
        frame.reports["article"] = await source.get("/v1/articles/{id}", **query, id=choice.article)
        frame.reports["why"] = await source.get("/v1/why/{id}", **query, id=choice.article)
    return frame
