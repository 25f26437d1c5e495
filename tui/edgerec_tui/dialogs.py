"""Help, a question of yes or no, and the question of which hour to jump to."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import ClassVar

from rich.table import Column, Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Label, Static

from edgerec.reports.terminal import plain


class Help(ModalScreen[None]):
    AUTO_FOCUS = "*"
    BINDINGS: ClassVar[list[BindingType]] = [("escape,question_mark,q", "dismiss", "Close")]

    def __init__(self, title: str, figures: Mapping[str, str], keys: Mapping[str, str], key_style: str) -> None:
        super().__init__()
        self._title, self._table = title, Table.grid(Column(max_width=18), Column(ratio=1), padding=(0, 2), expand=True)
        for meanings, style in ((figures, "bold"), (keys, key_style)):
            for name, meaning in meanings.items():
                self._table.add_row(Text(name, style), Text(meaning))
            if meanings and meanings is figures:
                self._table.add_row()

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as box:
            box.border_title, box.border_subtitle = f"{self._title}: figures and keys", "↑↓ scroll, esc closes"
            yield Static(self._table)


class Confirm(ModalScreen[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [("enter,y", "dismiss(True)", "Yes"), ("escape,n", "dismiss(False)", "No")]

    def __init__(self, question: str, subject: str) -> None:
        super().__init__()
        self._question, self._subject = question, subject

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = self._question, "enter does it, esc cancels"
            yield Static(plain(self._subject))


class Jump(ModalScreen[datetime | None]):
    AUTO_FOCUS = "*"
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
