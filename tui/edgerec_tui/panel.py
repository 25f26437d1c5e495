"""A page is rows of panels, and a panel is a function that draws a frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from edgerec.reports.terminal import printable
from edgerec_tui.drawing import Canvas, Drawing
from edgerec_tui.frames import Calls, Frame, Listed
from edgerec_tui.palette import Palette

Draw = Callable[[Frame, Canvas], Drawing]


@dataclass(frozen=True)
class Row:
    # Classes of monitor.tcss. With "large" a row or panel is shown only on a large terminal.
    classes: str
    panels: tuple[Draw | tuple[Draw, str], ...]


@dataclass(frozen=True)
class Page:
    name: str
    about: str
    rows: tuple[Row, ...]
    # Reports that it needs besides the usual ones.
    extra: Calls = ()
    # The articles that the cursor moves through.
    articles: Callable[[Frame], Sequence[Listed]] = lambda _: []

    def can_draw(self, frame: Frame) -> bool:
        return bool(frame.reports) and all(call in frame.reports for call in self.extra)


class Panel(Widget):
    def __init__(self, draw: Draw, classes: str, palette: Palette) -> None:
        super().__init__(id=draw.__name__, classes=classes)
        self._draw, self._palette = draw, palette
        self._frame: Frame | None = None
        self._body: RenderableType = ""

    def show(self, frame: Frame) -> None:
        self._frame = frame
        self.on_resize()

    def on_resize(self) -> None:
        if self._frame and self.content_size.area:
            drawing = self._draw(self._frame, Canvas(*self.content_size, self._palette))
            self.border_title = Content(printable(drawing.title))
            self._body = drawing.body
            self.refresh()

    def render(self) -> RenderableType:
        return self._body


class PageView(Vertical):
    def __init__(self, page: Page, palette: Palette) -> None:
        super().__init__(id=page.name.lower())
        self._page, self._palette = page, palette

    def compose(self) -> ComposeResult:
        for row in self._page.rows:
            with Horizontal(classes=row.classes):
                for panel in row.panels:
                    draw, classes = panel if isinstance(panel, tuple) else (panel, "")
                    yield Panel(draw, classes, self._palette)

    def show(self, frame: Frame) -> None:
        for panel in self.query(Panel):
            panel.show(frame)
