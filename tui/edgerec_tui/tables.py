"""Tables that take the room they are given: cells never wrap, and lesser columns give way to the titles."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.text import Text

from edgerec.reports.rules import RuleRow
from edgerec.reports.terminal import plain

# A function draws itself at the column's width.
Cell = str | Text | Callable[[int], Text]
Cells = list[Text | Callable[[int], Text]]
_WIDEST_FIXED, _WIDEST_PADDED, _ROOM_FOR_A_TITLE = 48, 64, 38


@dataclass(frozen=True)
class Target:
    """What the keys act on while the cursor is on a row."""

    article: str | None = None
    title: str | None = None
    rule: RuleRow | None = None
    experiment: str | None = None


class Entry(NamedTuple):
    cells: Cells
    target: Target


class Table:
    def __init__(self, *columns: str, empty: str = "", has_header: bool = True) -> None:
        """A column's name may end in signs: > sets it right, * gives it the slack, # holds bars, and ? may be left out.

        `empty` is said in place of no rows.
        """
        self.empty, self.has_header = empty, has_header
        self.entries: list[Entry] = []
        self._names = [name.rstrip(">*#?") for name in columns]
        self._signs = [column.removeprefix(name) for column, name in zip(columns, self._names, strict=True)]

    def add(self, *cells: Cell, target: Target | None = None) -> None:
        self.entries.append(
            Entry([plain(cell) if isinstance(cell, str) else cell for cell in cells], target or Target())
        )

    def keep_matches(self, query: str) -> None:
        """Keeps the rows that hold every word, in a cell or in their article's id."""
        words = query.casefold().split()

        def matches(entry: Entry) -> bool:
            texts = [cell.plain for cell in entry.cells if isinstance(cell, Text)]
            whole = " ".join([*texts, entry.target.article or ""]).casefold()
            return all(word in whole for word in words)

        self.entries, self.empty = list(filter(matches, self.entries)), "No match."

    def lines(self, entries: Sequence[Entry], width: int, header_style: str) -> list[Text]:
        """The header, if it has one, and a line for each of these entries."""
        # A wide gap must cost no column, and no letter of a title.
        tight, roomy = self._widths(width, 1), self._widths(width, 2)
        is_roomy = all(roomy.get(column, 0) >= min(room, self._full_width(column)) for column, room in tight.items())
        gap, widths = (2, roomy) if is_roomy and roomy.keys() == tight.keys() else (1, tight)
        header: list[Cells] = [[Text(name, header_style) for name in self._names]] if self.has_header else []
        return [
            Text(" " * gap).join(self._fitted(cells[column], column, room) for column, room in widths.items())
            for cells in (*header, *(entry.cells for entry in entries))
        ]

    def _full_width(self, column: int) -> int:
        """A column that may be left out, and has nothing in it, has none."""
        cells = [entry.cells[column] for entry in self.entries]
        if "?" in self._signs[column] and not any(cells):
            return 0
        name = self._names[column] * self.has_header
        return max([len(name), *(cell.cell_len for cell in cells if isinstance(cell, Text))])

    def _fitted(self, cell: Text | Callable[[int], Text], column: int, room: int) -> Text:
        text = cell.copy() if isinstance(cell, Text) else cell(room)
        text.truncate(room, overflow="ellipsis")
        space = " " * (room - text.cell_len)
        return Text.assemble(space, text) if ">" in self._signs[column] else Text.assemble(text, space)

    def _widths(self, width: int, gap: int) -> dict[int, int]:
        """By column, for those that are shown."""
        signs, widths, wanted = self._signs, {}, {}
        for column in range(len(signs)):
            full = self._full_width(column)
            if "#" in signs[column]:
                widths[column] = max(width // 9, full, 4)
            elif "*" in signs[column] and full:
                widths[column], wanted[column] = 0, full
            elif full:
                widths[column] = min(full, _WIDEST_FIXED)

        def slack() -> int:
            return width - sum(widths.values()) - gap * (len(widths) - 1)

        for column in reversed(list(widths)):
            if "?" in signs[column] and slack() < sum(min(full, _ROOM_FOR_A_TITLE) for full in wanted.values()):
                del widths[column]
                wanted.pop(column, None)
        bars = [column for column in widths if "#" in signs[column]]
        # The shortest text is served first, and leaves what it does not need to the others.
        for served, column in enumerate(sorted(wanted, key=wanted.__getitem__)):
            # Rounding up keeps the columns still while titles come and go.
            widths[column] = max(min(-(-wanted[column] // 8) * 8, slack() // (len(wanted) - served)), 1)
        takers, spare = bars or list(wanted), max(slack(), 0)
        for column in takers:
            # Figures stay near their titles, however wide the terminal is.
            most = width if bars else max(widths[column], _WIDEST_PADDED)
            widths[column] = min(widths[column] + spare // len(takers), most)
        return widths
