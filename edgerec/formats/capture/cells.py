"""Undoes what spreadsheets and database exports do to the cells of a table."""

import re
from collections.abc import Sequence
from decimal import Decimal

import msgspec

from edgerec.domain.errors import BadInput, quoted
from edgerec.formats import values

_PROSE = ("title", "text")
_FRACTIONS = ("seconds", "weight")
_LISTS = ("articles", "tags")
# "NA" is not here, as it is also a region.
_ABSENT = frozenset(("", "-", "NULL", "null", "\\N", "NaN", "nan", "N/A", "n/a", "#N/A", "None"))
_REWRITTEN_NUMBER = re.compile(
    r"""^(?: (?P<whole>-?[0-9]+)[.,]00?  # Not three zeros, which may be thousands.
           | (?P<grouped>[1-9][0-9]{0,2}(?:[, \xa0\u202f][0-9]{3})+)
           | [0-9](?:[.,][0-9]+)?[Ee]\+[0-9]{1,2} )$""",
    re.MULTILINE | re.VERBOSE,
)
_NUMBER_MARKS = ".,+ \xa0\u202f"
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]{1,2}")
_LIST_SEPARATOR = re.compile(r"[,;|]")


def read_cell(name: str, cell: str) -> object:
    """The value of a stripped cell as native JSON would hold it, or None for an absent one."""
    if name in _PROSE:
        return cell or None
    if cell in _ABSENT:
        return None
    if "\n" in cell:
        raise values.bad_field(name, cell, "on one line (is there a stray quote?)")
    if name in _LISTS:
        return _list(name, cell)
    if name in ("type", "action"):
        return cell.lower()
    if name in _FRACTIONS:
        return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
    if number := _REWRITTEN_NUMBER.match(cell):
        return re.sub("[^0-9]", "", cell) if number["grouped"] else number["whole"] or _digits(name, cell)
    return cell


def plain_column(cells: Sequence[str], longest: int) -> list[str | None] | None:
    """What `read_cell` gives for a whole column of ids, or None if a cell needs a closer look.

    Equal cells share one string, which is checked once.
    """
    distinct = set(cells)
    ids = list(map(str.strip, distinct))
    joined = "\n".join(ids)
    if joined.count("\n") >= len(ids) or max(map(len, ids)) > longest:
        return None
    if any(mark in joined for mark in _NUMBER_MARKS) and _REWRITTEN_NUMBER.search(joined):
        return None
    read = dict(zip(distinct, ids, strict=True))
    if not _ABSENT.isdisjoint(ids):
        read = {cell: id for cell, id in read.items() if id not in _ABSENT}
    return list(map(read.get, cells))


def _digits(name: str, cell: str) -> str:
    number = Decimal(cell.replace(",", "."))
    if len(number.as_tuple().digits) <= number.adjusted():
        reason = f"`{name}` is {quoted(cell)}, which a spreadsheet has rounded: export the column as text"
        raise BadInput("rounded number", reason)
    return f"{number.normalize():f}"


def _list(name: str, cell: str) -> object:
    if not cell.startswith("["):
        return [item.strip() for item in _LIST_SEPARATOR.split(cell)]
    try:
        return msgspec.json.decode(cell)
    except (msgspec.DecodeError, RecursionError):
        raise values.bad_field(name, cell, "a JSON array, or items between commas") from None
