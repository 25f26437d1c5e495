"""Lays a page's rows out in the room there is, and draws them as lines. It keeps no size from the time before."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

from rich.style import Style
from rich.text import Text

from edgerec.reports.marked import MarksReport
from edgerec.reports.terminal import plain
from edgerec_tui.cursor import Cursor
from edgerec_tui.frames import Frame
from edgerec_tui.palette import Palette
from edgerec_tui.panel import Canvas, Drawing, Panel, Row
from edgerec_tui.tables import Table, Target

# Across, a border and a space on each side; down, a border.
_EDGES_ACROSS, _EDGES_DOWN = 4, 2
_LEAST_HEIGHT = 3


@dataclass
class _Box:
    panel: Panel
    canvas: Canvas
    drawing: Drawing
    targets: Sequence[Target]

    def lines_wanted(self, most: int) -> int:
        body = self.drawing.body
        if isinstance(body, Table):
            return len(body.entries) + body.has_header if body.entries else len(self.canvas.note(body.empty))
        return most if callable(body) else len(body)


class Sheet:
    def __init__(self, frame: Frame, palette: Palette, marks: MarksReport, cursor: Cursor, query: str) -> None:
        self._frame, self._palette, self._marks, self._cursor, self._query = frame, palette, marks, cursor, query
        self._chosen: dict[Panel, Target] = {}
        # The articles on the page.
        self.named: set[str] = set()

    def draw(self, rows: list[Row], width: int, height: int) -> list[Text]:
        """Also tells the cursor where it can stop."""
        boxes = [
            [self._box(each, room) for each, room in zip(row.panels, _shares(width, row.panels.values()), strict=True)]
            for row in rows
        ]
        if self._query:
            # A row of tables with no match gives its room to the others. The catalogue's is no such table.
            kept = [any(box.targets or not box.panel.is_table for box in own) for own in boxes]
            rows, boxes = list(compress(rows, kept)), list(compress(boxes, kept))
        shown = [(own, tall) for own, tall in zip(boxes, _heights(rows, boxes, height), strict=True) if tall]
        self._cursor.stops = {
            box.panel: box.targets
            for own, tall in shown
            for box in own
            if box.targets and (box.targets[0] != Target() or box.lines_wanted(0) > tall - _EDGES_DOWN)
        }
        return [
            Text().join(parts)
            for own, tall in shown
            for parts in zip(*(self._framed(box, tall - _EDGES_DOWN) for box in own), strict=True)
        ]

    def _box(self, panel: Panel, width: int) -> _Box:
        room, row = max(width - _EDGES_ACROSS, 1), self._cursor.rows.get(panel, 0)
        canvas = Canvas(room, self._palette, self._marks, row, self._chosen, self.named)
        drawing = panel.draw(self._frame, canvas) if self._frame.has(*panel.needs) else Drawing("", canvas.note("…"))
        targets = drawing.targets
        if isinstance(table := drawing.body, Table):
            if self._query and panel.is_table:
                table.keep_matches(self._query)
            targets = [entry.target for entry in table.entries]
            self._cursor.follow(panel, targets)
        if targets:
            self._chosen[panel] = targets[self._cursor.row_in(panel, len(targets))]
        return _Box(panel, canvas, drawing, targets)

    def _framed(self, box: _Box, height: int) -> list[Text]:
        body, width, palette, place = box.drawing.body, box.canvas.width, self._palette, ""
        edge = palette.primary if box.panel is self._cursor.panel else palette.faint
        if isinstance(body, Table) and body.entries:
            lines, place = self._rows_in_view(box, body, height)
        else:
            texts = box.canvas.note(body.empty) if isinstance(body, Table) else body(height) if callable(body) else body
            lines = [_padded(text, width) for text in texts[:height]]
        lines += [_padded(Text(), width)] * (height - len(lines))
        title = plain(box.drawing.title, f"bold {palette.primary}")
        title.truncate(max(width - 1, 1), overflow="ellipsis")
        title.pad(1 if title.plain and width > 1 else 0)
        place = place if len(place) < width else ""
        return [
            Text.assemble(("╭─", edge), title, ("─" * (width + 1 - title.cell_len) + "╮", edge)),
            *(Text.assemble(("│", edge), line, ("│", edge)) for line in lines),
            Text.assemble(("╰" + "─" * (width + 1 - len(place)), edge), (place, palette.muted), ("─╯", edge)),
        ]

    def _rows_in_view(self, box: _Box, table: Table, height: int) -> tuple[list[Text], str]:
        """Scrolls no further than it must to show the cursor. Also says which rows these are, if not all."""
        cursor, width, count = self._cursor, box.canvas.width, len(table.entries)
        room, row = max(height - table.has_header, 1), cursor.row_in(box.panel, count)
        top = cursor.tops[box.panel] = max(min(cursor.tops.get(box.panel, 0), row, count - room), row - room + 1, 0)
        texts, lines = table.lines(table.entries[top : top + room], width, self._palette.muted), []
        for number, text in enumerate(texts, start=top - table.has_header):
            is_chosen = number == row and box.panel is cursor.panel
            line = _padded(text, width, "▸" if is_chosen else " ")
            if is_chosen:
                line.stylize_before(self._palette.chosen)
            if number >= top and box.panel in cursor.stops:
                line.stylize(Style.from_meta({"stop": list(cursor.stops).index(box.panel), "row": number}))
            lines.append(line)
        return lines[-height:], f" {top + 1}-{top + room} of {count} " if count > room else ""


def _padded(text: Text, width: int, pointer: str = " ") -> Text:
    line = Text.assemble(pointer, text)
    line.truncate(width + 1, overflow="ellipsis", pad=True)
    return line.append(" ")


def _shares(whole: int, weights: Iterable[int]) -> list[int]:
    shares, weights = list[int](), list(weights)
    for index, weight in enumerate(weights):
        shares.append((whole - sum(shares)) * weight // sum(weights[index:]))
    return shares


def _heights(rows: list[Row], boxes: list[list[_Box]], height: int) -> list[int]:
    """They add up to the height. Where room is short the last rows get none, and what nobody wants goes to the last."""
    heights = [
        _LEAST_HEIGHT
        if row.weight
        else max(min(max(box.lines_wanted(row.most) for box in own), row.most), row.least) + _EDGES_DOWN
        for row, own in zip(rows, boxes, strict=True)
    ]
    for index in reversed(range(len(rows))):
        if sum(heights) > height:
            left = height - sum(heights[:index])
            heights[index] = left if left >= _LEAST_HEIGHT else 0
    shown = [index for index, tall in enumerate(heights) if tall]
    wanted = {
        index: max(box.lines_wanted(height) for box in boxes[index]) + _EDGES_DOWN
        for index in shown
        if rows[index].weight
    }
    for _ in range(height - sum(heights) if shown else 0):
        short = [index for index in wanted if heights[index] < wanted[index]]
        last = max(wanted or shown)
        heights[min(short, key=lambda index: heights[index] / rows[index].weight, default=last)] += 1
    return heights
