"""Makes or lifts rules on one article."""

from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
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
FIELDS = (
    ("end", "Until", "such as 6h or 18:00; empty is until lifted"),
    ("note", "Note", "enter applies the rule"),
)


class RuleChoice(NamedTuple):
    # None lifts the article's rules.
    kind: RuleKind | None
    end: str | None
    note: str | None


class RuleDialog(ModalScreen[RuleChoice | None]):
    """Nothing is done before the last field is entered."""

    AUTO_FOCUS = "*"
    BINDINGS: ClassVar[list[BindingType]] = [
        ("escape", "dismiss", "Cancel"),
        # With priority these act in the order typed, also when they arrive together over a slow line.
        Binding("enter", "go_on", priority=True),
        Binding("up", "move(-1)", priority=True),
        Binding("down", "move(1)", priority=True),
    ]

    def __init__(self, name: str) -> None:
        super().__init__()
        self._title = printable(name)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as box:
            box.border_title, box.border_subtitle = Content(self._title), "enter goes on, esc cancels"
            yield OptionList(*CHOICES.values())
            for id, title, hint in FIELDS:
                field = Input(placeholder=hint, id=id)
                field.border_title = title
                yield field

    def on_option_list_option_selected(self) -> None:
        self.set_focus(self.query_one("#end"))

    def action_move(self, step: int) -> None:
        kinds = self.query_one(OptionList)
        kinds.highlighted = ((kinds.highlighted or 0) + step) % len(CHOICES)

    def action_go_on(self) -> None:
        if self.focused and self.focused.id == "note":
            # After the letters that the field has yet to take.
            self.focused.call_later(self._apply)
        else:
            self.set_focus(self.query_one("#note" if self.focused and self.focused.id == "end" else "#end"))

    def _apply(self) -> None:
        if not self.is_current:
            return
        end, note = (self.query_one(f"#{name}", Input).value.strip() or None for name in ("end", "note"))
        self.dismiss(RuleChoice(list(CHOICES)[self.query_one(OptionList).highlighted or 0], end, note))
