"""Which panel has the cursor, and which row it is on in each."""

from collections.abc import Sequence

from edgerec_tui.panel import Panel
from edgerec_tui.tables import Target


class Cursor:
    def __init__(self) -> None:
        self.rows: dict[Panel, int] = {}
        # The first row in view.
        self.tops: dict[Panel, int] = {}
        # The panels on the screen that can take it, and their rows.
        self.stops: dict[Panel, Sequence[Target]] = {}
        # What it was put on in each.
        self._held: dict[Panel, Target] = {}
        # The panels that it has been in, the latest last. Each page so keeps its place.
        self._visited: list[Panel] = []

    @property
    def panel(self) -> Panel | None:
        return next((each for each in (*reversed(self._visited), *self.stops) if each in self.stops), None)

    @property
    def target(self) -> Target:
        return self.stops[panel][self.row_in(panel, len(self.stops[panel]))] if (panel := self.panel) else Target()

    def row_in(self, panel: Panel, count: int) -> int:
        return max(min(self.rows.get(panel, 0), count - 1), 0)

    def put(self, panel: Panel, row: int) -> None:
        self._visited = [*(each for each in self._visited if each is not panel), panel]
        self.rows[panel] = row = max(min(row, len(self.stops[panel]) - 1), 0)
        self._held[panel] = self.stops[panel][row]

    def follow(self, panel: Panel, targets: Sequence[Target]) -> None:
        """Stays on what it was put on while the rows change places, so that a key acts on the article meant."""
        if rows := [row for row, target in enumerate(targets) if target == self._held.get(panel)]:
            self.rows[panel] = min(rows, key=lambda row: abs(row - self.rows[panel]))

    def move(self, step: int, leaves: bool) -> None:
        """If it `leaves`, a step past a table's end goes on into the next one."""
        if not (panel := self.panel):
            return
        count = len(self.stops[panel])
        row = self.row_in(panel, count) + step
        if leaves and not 0 <= row < count:
            panel = self._neighbour(panel, step)
            self.put(panel, 0 if step > 0 else len(self.stops[panel]) - 1)
        else:
            self.put(panel, row)

    def to_next_panel(self) -> None:
        if self.panel:
            panel = self._neighbour(self.panel, 1)
            self.put(panel, self.rows.get(panel, 0))

    def _neighbour(self, panel: Panel, step: int) -> Panel:
        panels = list(self.stops)
        return panels[(panels.index(panel) + step) % len(panels)]
