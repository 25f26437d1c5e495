"""The dashboard: polls a source, and draws each frame."""

from typing import ClassVar

from rich.table import Table
from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.widgets import Footer, Static

from edgerec.errors import UserError
from edgerec.terminal import percent, plain
from edgerec_tui.frames import Frame, Source, fetch_frame

POLL_SECONDS = 1


class Monitor(App[None]):
    CSS = """
    #status { background: $panel; padding: 0 1; }
    #top, #earlier { border: round $primary; padding: 0 1; }
    #top { height: 8; }
    #earlier { height: 1fr; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [("p", "next_publisher", "Publisher"), ("q", "quit", "Quit")]

    def __init__(self, source: Source, publisher: str | None = None) -> None:
        super().__init__()
        self._source = source
        self._publisher = publisher
        self._publishers: list[str] = []

    def compose(self) -> ComposeResult:
        for name in ("status", "top", "earlier"):
            yield Static(id=name)
        yield Footer()

    async def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self.poll)
        await self.poll()

    async def action_next_publisher(self) -> None:
        later = [name for name in self._publishers if name > (self._publisher or "")]
        self._publisher = next(iter(later or self._publishers), None)
        await self.poll()

    async def poll(self) -> None:
        status = self.query_one("#status", Static)
        try:
            frame = await fetch_frame(self._source, self._publisher)
        except UserError as error:
            status.update(plain(str(error)))
            return
        if frame is None:
            status.update("Waiting for the first event.")
        else:
            self._publishers, self._publisher = frame.publishers, frame.publisher
            self._draw(frame)

    def _draw(self, frame: Frame) -> None:
        hours, by = frame.hours["hours"], frame.hours["by"]
        share = percent(hours[-1]["share"] if hours else None)
        ctr = percent(frame.contest["ctr"], 2)
        notice = "  (no clicks yet: showing views)" if by == "views" else ""
        status = f"{frame.publisher}  {by[:-1]} share {share}  contest CTR {ctr}{notice}"
        self.query_one("#status", Static).update(plain(status))

        top, earlier = Table.grid(padding=(0, 2)), Table.grid(padding=(0, 2))
        for rank, entry in enumerate(hours[-1]["top"] if hours else (), start=1):
            top.add_row(str(rank), f"{entry['count']:>7,}", plain(entry.get("title", entry["id"])))
        for hour in reversed(hours[:-1]):
            ids = plain(" ".join(entry["id"] for entry in hour["top"]))
            earlier.add_row(hour["start"][5:16].replace("T", " "), percent(hour["share"]), ids)
        for name, title, table in (
            ("#top", f"Top 6 by {by}, this hour", top),
            ("#earlier", "Earlier hours", earlier),
        ):
            self.query_one(name, Static).border_title = title
            self.query_one(name, Static).update(table)
