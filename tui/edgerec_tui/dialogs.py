"""Help, and the question of which hour to jump to."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import ClassVar

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Label, Static

from edgerec_tui.panel import Page


class Help(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape,question_mark,q", "dismiss", "Close")]

    def __init__(self, page: Page, keys: Iterable[tuple[str, str]]) -> None:
        super().__init__()
        table = Table.grid("", "", padding=(0, 2))
        for key, meaning in keys:
            table.add_row(Text(key, "bold"), meaning)
        self._title, self._body = page.name, Group(page.about, "", table)

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = self._title, "esc closes"
            yield Static(self._body)


class Jump(ModalScreen[datetime | None]):
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss", "Cancel")]

    def __init__(self, now: datetime) -> None:
        super().__init__()
        self._now = now

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = "Jump to the end of an hour", "esc cancels"
            yield Label(f"An hour of this day (14), hours from here (+6, -2), or {self._now:%Y-%m-%d} 14")
            yield Input()

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        try:
            self.dismiss(parse_hour(submitted.value.strip(), self._now))
        except (ValueError, OverflowError):
            submitted.input.border_title = "That is not an hour"


def parse_hour(text: str, now: datetime) -> datetime:
    start = now.replace(minute=0, second=0, microsecond=0)
    if text.startswith(("+", "-")):
        return start + timedelta(hours=int(text))
    if len(text) <= len("14:00"):
        return start.replace(hour=int(text.partition(":")[0]))
    moment = datetime.fromisoformat(text).replace(minute=0, second=0, microsecond=0)
    return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
