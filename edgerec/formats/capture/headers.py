"""Finds a table's header: its line, its delimiter, and which column holds which field."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass

from edgerec.domain.errors import UserError, quoted
from edgerec.formats.capture.redaction import is_private
from edgerec.formats.native import EVENT_TYPES

FIELDS = sorted({"type", *(name for kind in EVENT_TYPES.values() for name in kind.__struct_fields__)} - {"strategy"})

_DELIMITERS = ",\t;|"
_MOST_HEADERS_LISTED = 40


@dataclass(frozen=True)
class Header:
    delimiter: str
    names: list[str]
    # Our field -> the columns that claim it.
    places: dict[str, list[int]]

    def missing(self) -> list[str]:
        names_no_article = "type" in self.places and not self.places.keys().isdisjoint(("articles", "tag"))
        required = ("time",) if names_no_article else ("time", "article")
        return [name for name in required if name not in self.places]

    def likelihood(self) -> tuple[bool, int, int]:
        return not self.missing(), len(self.places), sum(map(bool, self.names))


def check_fields(columns: Mapping[str, str]) -> None:
    for name in columns:
        if name not in FIELDS:
            raise UserError(f"--column: there is no field {quoted(name)}; the fields are {', '.join(FIELDS)}")


def as_header(line: str, columns: Mapping[str, str]) -> Header:
    """The line read as a header, with the delimiter that makes most sense of it."""
    return max((_split(line, delimiter, columns) for delimiter in _DELIMITERS), key=Header.likelihood)


def check_header(header: Header, columns: Mapping[str, str], file: str) -> None:
    if is_private(" ".join(header.names)) and (header.missing() or columns.keys() - header.places.keys()):
        fix = "for an access log, give the server's log_format or LogFormat as --log-format; a table needs a header"
        raise UserError(f"{file} is in no format that is known: {fix}")
    listed = ", ".join([quoted(name, 40) for name in header.names if name][:_MOST_HEADERS_LISTED])
    for name, theirs in columns.items():
        if name not in header.places:
            raise UserError(f"{file} has no column {quoted(theirs)} (--column {name}); it has {listed}")
    if missing := header.missing():
        fix = " ".join(f"--column {name}=HEADER" for name in missing)
        raise UserError(f"{file} has no {' or '.join(missing)} column: use {fix}; it has {listed}")
    for name, places in header.places.items():
        if len(places) > 1:
            raise UserError(f"{file} has {len(places)} columns for `{name}`: rename all but one")


def _split(line: str, delimiter: str, columns: Mapping[str, str]) -> Header:
    try:
        names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        names = []
    keys = [header_key(name) for name in names]
    mapped = {name: header_key(theirs) for name, theirs in columns.items()}
    # A column that --column gives to one field no longer stands for the field of its own name.
    wanted = {name: header_key(name) for name in FIELDS if header_key(name) not in mapped.values()} | mapped
    places = {name: [at for at, key in enumerate(keys) if key == want] for name, want in wanted.items()}
    return Header(delimiter, names, {name: found for name, found in places.items() if found})


def header_key(name: str) -> str:
    return re.sub(r"[\s_#.-]+", "", name).casefold()
