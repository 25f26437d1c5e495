"""Makes or lifts rules on one article."""

from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList

from edgerec.domain.rules import RuleKind
from edgerec.reports.terminal import printable

CHOICES: dict[RuleKind | None, str] = {
    "block": "Block it",
    "pin": "Pin it to the first slot",
    "boost": "Boost it",
    "bury": "Bury it",
    None: "Lift its rules",
}


class RuleChoice(NamedTuple):
    # None lifts the article's rules.
    kind: RuleKind | None
    end: str | None
    note: str | None


class RuleDialog(ModalScreen[RuleChoice | None]):
    """Nothing is done before the last field is entered."""

    AUTO_FOCUS = "*"
    BINDINGS: ClassVar[list[BindingType]] = [("escape", "dismiss", "Cancel")]

    def __init__(self, name: str) -> None:
        super().__init__()
        self._title = printable(name)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = Content(self._title), "enter goes on, esc cancels"
            yield OptionList(*CHOICES.values())
            yield Input(placeholder="For how long, such as 6h; empty is until lifted", id="end")
            yield Input(placeholder="A note; enter applies the rule", id="note")

    def on_option_list_option_selected(self) -> None:
        self.set_focus(self.query_one("#end"))

    def on_input_submitted(self) -> None:
        # Two quick enters may both come from the first field.
        if self.focused is not (last := self.query_one("#note")):
            self.set_focus(last)
            return
        end, note = (self.query_one(f"#{name}", Input).value.strip() or None for name in ("end", "note"))
        self.dismiss(RuleChoice(list(CHOICES)[self.query_one(OptionList).highlighted or 0], end, note))
