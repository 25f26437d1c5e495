"""Cuts a table's lines into rows, so that a stray quote costs one line and not the ones after it."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from edgerec.domain.errors import BadInput
from edgerec.formats.capture.lines import Chunk
from edgerec.formats.capture.reading import Report

MAX_ROW_LINES = 1000


class Rows(NamedTuple):
    line_numbers: Sequence[int]
    cells: list[list[str]]
    characters: int


class _OutOfLines(Exception):
    """A quoted cell goes on in the next chunk."""


class RowSplitter:
    """`is_row` says whether cells make a row of their own, in which case no quoted cell may swallow them."""

    def __init__(self, delimiter: str, longest: int, is_row: Callable[[list[str]], bool], report: Report) -> None:
        self._delimiter = delimiter
        self._longest = longest
        self._is_row = is_row
        self._report = report
        # The csv module's limit is for the whole process, and is shorter than an article may be.
        csv.field_size_limit(max(csv.field_size_limit(), min(longest, 2**31 - 1)))

    def split(self, chunks: Iterable[Chunk]) -> Iterator[Rows]:
        unfinished = Chunk(0, [])
        for chunk in chain(chunks, [None]):
            lines = unfinished.lines + (chunk.lines if chunk else [])
            whole = Chunk(chunk.first_line if chunk and not unfinished.lines else unfinished.first_line, lines)
            if (cells := self._one_row_a_line(lines)) is not None:
                yield Rows(range(whole.first_line, whole.first_line + len(lines)), cells, whole.characters)
                unfinished = Chunk(0, [])
            else:
                rows, unfinished = self._row_by_row(whole, more_to_come=chunk is not None)
                yield rows

    def _parse(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True, strict=True)

    def _one_row_a_line(self, lines: list[str]) -> list[list[str]] | None:
        try:
            cells = list(self._parse(lines))
        except csv.Error:
            return None
        return cells if len(cells) == len(lines) else None

    def _row_by_row(self, chunk: Chunk, more_to_come: bool) -> tuple[Rows, Chunk]:
        numbers, cells, start = [], [], 0
        while start < len(chunk.lines):
            try:
                row = next(self._parse(self._lines_of_row(chunk.lines, start, more_to_come)))
            except _OutOfLines:
                break
            except csv.Error:
                reason = 'a quoted cell does not end where it should: write a quote inside a cell as ""'
                self._report.bad_line(chunk.first_line + start, BadInput("stray quote", reason))
                start += 1
            else:
                numbers.append(chunk.first_line + start)
                cells.append(row)
                start += 1 + sum(cell.count("\n") for cell in row)
        return Rows(numbers, cells, chunk.characters), Chunk(chunk.first_line + start, chunk.lines[start:])

    def _lines_of_row(self, lines: list[str], start: int, more_to_come: bool) -> Iterator[str]:
        """The parser asks for another line only while a quote is open."""
        length = 0
        for index in range(start, start + MAX_ROW_LINES):
            if index == len(lines):
                if more_to_come:
                    raise _OutOfLines
                return
            length += len(lines[index])
            if index > start and (length > self._longest or self._is_row(lines[index].split(self._delimiter))):
                return
            yield lines[index] + "\n"
