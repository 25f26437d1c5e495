"""Undoes what spreadsheets and database exports do to the cells of a table."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import msgspec

from edgerec.domain.errors import BadInput, quoted
from edgerec.formats import values

_PROSE = ("title", "text")
_FRACTIONS = ("seconds", "weight")
_WORDS = ("type", "action")
_LISTS = ("articles", "tags")
# "NA" is not here, as it is also a region.
ABSENT = frozenset(("", "-", "NULL", "null", "\\N", "NaN", "nan", "N/A", "n/a", "#N/A", "None"))
_REWRITTEN_NUMBER = re.compile(
    r"""^(?: (?P<whole>-?[0-9]+)[.,]00?  # Not three zeros, which may be thousands.
           | (?P<grouped>[1-9][0-9]{0,2}(?:[, \xa0\u202f][0-9]{3})+)
           | [0-9](?:[.,][0-9]+)?[Ee]\+[0-9]{1,2} )$""",
    re.VERBOSE,
)
_SPACE_OR_NUMBER_MARK = re.compile(r"[\s.,+]")
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,[0-9]{1,2}")
_LIST_SEPARATOR = re.compile(r"[,;|]")


def read_cell(name: str, cell: str) -> object:
    """The value of a stripped cell as native JSON would hold it, or None for an absent one."""
    if name in _PROSE:
        return cell or None
    if cell in ABSENT:
        return None
    if "\n" in cell:
        raise values.bad_field(name, cell, "on one line (is there a stray quote?)")
    if name in _LISTS:
        return _list(name, cell)
    if name in _WORDS:
        return cell.lower()
    if name in _FRACTIONS:
        return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
    if number := _REWRITTEN_NUMBER.match(cell):
        return re.sub("[^0-9]", "", cell) if number["grouped"] else number["whole"] or _digits(name, cell)
    return cell


def read_distinct(name: str, cells: Sequence[str]) -> dict[str, Any]:
    """`read_cell` for each distinct cell of a column. Ids with no space or mark of a number stay as they are."""
    read: dict[str, Any] = {cell: cell for cell in set(cells)}
    is_plain = name not in (*_LISTS, *_WORDS) and not _SPACE_OR_NUMBER_MARK.search("".join(read))
    return read | {cell: read_cell(name, cell.strip()) for cell in (ABSENT.intersection(read) if is_plain else read)}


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
