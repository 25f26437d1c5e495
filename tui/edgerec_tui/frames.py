"""A frame is all that one redraw needs, as plain data from the API."""

from dataclasses import dataclass
from typing import Any, Protocol

Report = dict[str, Any]
HOURS_SHOWN = 24


class Source(Protocol):
    async def get(self, path: str, **query: str | int) -> Report: ...


@dataclass(frozen=True)
class Frame:
    publishers: list[str]
    publisher: str
    stats: Report
    hours: Report
    contest: Report


async def fetch_frame(source: Source, wanted: str | None) -> Frame | None:
    """None until the server has had an event."""
    names = [entry["name"] for entry in (await source.get("/v1/publishers"))["publishers"]]
    if not names:
        return None
    publisher = wanted or names[0]
    stats = await source.get("/v1/stats", publisher=publisher)
    by = "clicks" if stats["clicks"] else "views"
    hours = await source.get("/v1/hours", publisher=publisher, by=by, last=HOURS_SHOWN)
    return Frame(sorted(names), publisher, stats, hours, await source.get("/v1/contest", publisher=publisher))
