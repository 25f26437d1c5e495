"""A page is rows of panels. A panel is a function that draws a frame, with the reports that it needs and its help."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from rich.console import Console
from rich.text import Text

from edgerec.reports.calls import Call
from edgerec.reports.marked import MarksReport
from edgerec.reports.terminal import plain
from edgerec_tui.frames import Calls, Frame
from edgerec_tui.palette import Palette
from edgerec_tui.tables import Table, Target

BLOCKED, PINNED = "✗ blocked", "◆ pinned"
MARKS_EXPLAINED = {
    BLOCKED: "A rule keeps the article out of our lists. Readers can still open it by other links.",
    PINNED: "A rule holds the article in a fixed slot.",
}
# Draws itself in this many lines.
Chart = Callable[[int], list[Text]]
_CONSOLE = Console()


class Listed(Protocol):
    """An article in any report."""

    @property
    def id(self) -> str: ...

    @property
    def title(self) -> str | None: ...


@dataclass(frozen=True)
class Canvas:
    """What a panel draws with."""

    width: int
    palette: Palette
    marks: MarksReport
    # The panel's own cursor, and what the cursor of each panel before it is on.
    row: int
    chosen: Mapping["Panel", Target]
    # Gathers the articles on the page, whose marks are then asked for.
    named: set[str]

    def name(self, article: Listed, style: str = "") -> Text:
        """The one way to write an article's name, so that its mark is always with it."""
        self.named.add(article.id)
        name = plain(article.title or article.id, style)
        if article.id in self.marks.blocked:
            return Text.assemble((BLOCKED, f"bold {self.palette.bad}"), " ", name)
        if article.id in self.marks.pinned:
            return Text.assemble((PINNED, f"bold {self.palette.accent}"), " ", name)
        return name

    def muted(self, text: str) -> Text:
        return plain(text, self.palette.muted)

    def prose(self, text: str, style: str = "") -> list[Text]:
        return list(plain(text, style).wrap(_CONSOLE, self.width))

    def note(self, text: str) -> list[Text]:
        return self.prose(text, self.palette.muted)


@dataclass(frozen=True)
class Drawing:
    title: str
    body: Table | Chart | list[Text]
    # What the cursor moves through, where the body is no table.
    targets: Sequence[Target] = ()


Draw = Callable[[Frame, Canvas], Drawing]


@dataclass(frozen=True, eq=False)
class Panel:
    draw: Draw
    needs: Calls
    # What `?` says: each figure's name, and its meaning.
    explains: Mapping[str, str]
    # Only tables stay on the page during a search.
    is_table: bool


def panel(
    *needs: type[Call[Any]], explains: Mapping[str, str] | None = None, is_table: bool = False
) -> Callable[[Draw], Panel]:
    """The totals, GetStats and GetContest, are in every frame."""
    return lambda draw: Panel(draw, needs, explains or {}, is_table)


@dataclass(frozen=True)
class Row:
    # Each with its share of the width.
    panels: Mapping[Panel, int]
    # Its share of the lines that are left. With none, it is as tall as what it holds.
    weight: int = 0
    # The fewest and the most lines inside the borders of a row with no weight. A chart takes the most.
    least: int = 1
    most: int = 99


@dataclass(frozen=True)
class Page:
    name: str
    # Takes the frame, and whether the terminal is large.
    layout: Callable[[Frame, bool], list[Row]]
    # For a narrow terminal's line of pages.
    short_name: str = ""


def panels_of(rows: list[Row]) -> list[Panel]:
    return [each for row in rows for each in row.panels]


def needs_of(rows: list[Row]) -> Calls:
    return tuple(dict.fromkeys(call for each in panels_of(rows) for call in each.needs))


def tile(title: str, figure: str, detail: str, canvas: Canvas) -> Drawing:
    """One figure, with its detail if there is room."""
    text = Text.assemble((figure, "bold"))
    if len(figure) + len(detail) < canvas.width:
        text.append(f" {detail}", canvas.palette.muted)
    return Drawing(title, [text])


def target_of(article: Listed) -> Target:
    return Target(article.id, article.title)


def day_and_time(time: str | None) -> str:
    """Month, day, hour and minute of an ISO 8601 time."""
    return (time or "")[5:16].replace("T", " ")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
