"""Picks the reader for a file by its first lines."""

import re
from collections.abc import Iterator
from itertools import chain

from edgerec.domain.errors import BadInput, UserError
from edgerec.formats.capture import headers, json_records, logs, traffic
from edgerec.formats.capture.lines import Chunk, read_chunks
from edgerec.formats.capture.reading import Diagnostics, EventBatch, ReadOptions
from edgerec.formats.capture.tables import CsvReader

# How many lines that are not blank may stand above the header or the first record.
MAX_PREAMBLE = 50

_JSON_DOCUMENT = re.compile(r'\s*(\[\s*[{\]]|\{[ \t]*\n\s*")')


def read_any(
    opening: str, pieces: Iterator[str | BadInput], options: ReadOptions, diagnostics: Diagnostics
) -> Iterator[EventBatch]:
    """`opening` is the first of the `pieces` of text."""
    if not _JSON_DOCUMENT.match(opening):
        return _read_lines(read_chunks(pieces, options, diagnostics), options, diagnostics)
    records = json_records.from_array(pieces, options, diagnostics)
    first = next(records, None)
    if first and (views := traffic.from_records(first[1], chain([first], records), options, diagnostics)):
        return views
    if not first and diagnostics.first_problem:
        raise diagnostics.nothing_usable("")
    fix = "convert it with `jq -c '.[]'` for an array, or `jq -c .` for objects"
    raise UserError(f"{diagnostics.file} is a JSON array or indented JSON, not one event a line: {fix}")


def _read_lines(chunks: Iterator[Chunk], options: ReadOptions, diagnostics: Diagnostics) -> Iterator[EventBatch]:
    preamble: list[Chunk] = []
    candidates: list[headers.Header] = []
    for chunk in chunks:
        for index, line in enumerate(chunk.lines):
            if not line.strip():
                continue
            number = chunk.first_line + index
            whole = chain(preamble, [Chunk(number, chunk.lines[index:])], chunks)
            if views := traffic.from_lines(line, whole, options, diagnostics):
                return views
            if logs.is_record(line):
                return logs.read_log(whole, options, diagnostics)
            header = headers.as_header(line, options.columns)
            below = chain([Chunk(number + 1, chunk.lines[index + 1 :])], chunks)
            views = traffic.from_table(header, below, number + 1, options, diagnostics)
            if not views and not header.missing():
                headers.check_header(header, options.columns, diagnostics.file)
                views = CsvReader(header, options, diagnostics).read(below, number + 1)
            if views:
                diagnostics.remark("lines above a table's header that are left out", len(candidates))
                return views
            if line.startswith(("#", "null")):
                continue
            preamble.append(Chunk(number, [line]))
            candidates.append(header)
            if len(candidates) > MAX_PREAMBLE:
                break
        if len(candidates) > MAX_PREAMBLE:
            break
    # An unreadable header is a likelier cause than a missing column.
    if diagnostics.first_problem and (not preamble or diagnostics.first_problem.line < preamble[0].first_line):
        raise diagnostics.nothing_usable("")
    if candidates and options.log_format:
        raise UserError(f"{diagnostics.file}: none of the first lines is in the format that --log-format gives")
    if candidates:
        headers.check_header(max(candidates, key=headers.Header.likelihood), options.columns, diagnostics.file)
    return iter(())
