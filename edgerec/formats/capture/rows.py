"""Cuts the lines of a table into rows of cells."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from edgerec.domain.errors import BadInput
from edgerec.domain.settings import Limits
from edgerec.formats.capture.lines import Chunk
from edgerec.formats.capture.reading import Diagnostics

# Each row's cells, by the number of its first line.
Rows = dict[int, list[str]]


def read_rows(
    chunks: Iterable[Chunk],
    first_line: int,
    delimiter: str,
    holds_several_rows: Callable[[list[str]], bool],
    limits: Limits,
    diagnostics: Diagnostics,
) -> Iterator[tuple[Rows, int]]:
    """The rows that begin in each chunk, and the chunk's size. `chunks` start at `first_line`."""
    # The csv module's limit is for the whole process, and is shorter than an article may be.
    csv.field_size_limit(max(csv.field_size_limit(), min(limits.body_bytes, 2**31 - 1)))
    begun: deque[tuple[int, int]] = deque()

    def begin(chunk: Chunk) -> list[str]:
        begun.append((chunk.first_line + len(chunk.lines), chunk.characters))
        return [line + "\n" for line in chunk.lines]

    lines = chain.from_iterable(map(begin, chunks))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: Rows = {}
    start = first_line
    while True:
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error:
            row = None
        end = first_line + reader.line_num
        if row is None or (end > start + 1 and holds_several_rows(row)):
            extent = f", so lines {start} to {end - 1} are skipped" if end > start + 1 else ""
            reason = f'a quoted cell does not end where it should{extent}: write a quote inside a cell as ""'
            diagnostics.bad_line(start, BadInput("stray quote", reason), end - start)
        elif row:
            rows[start] = row
        start = end
        while begun and end >= begun[0][0]:
            yield rows, begun.popleft()[1]
            rows = {}
