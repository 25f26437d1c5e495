"""A text file of readers' ids, one a line."""

import re
from collections.abc import Callable
from pathlib import Path

from edgerec.domain.errors import UserError, quoted

_has_table_marks = re.compile(r"""[,;\t"\0]|^[\[{']""").search


def read_ids(path: Path, is_known: Callable[[str], bool]) -> set[str]:
    """A table's row would match no reader and so erase none. It stops the reading, unless it is a known id."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text: save it as UTF-8, with one reader id a line") from None
    ids = set[str]()
    for number, line in enumerate(lines, start=1):
        id = line if is_known(line) else line.strip()
        if _has_table_marks(id) and not is_known(id):
            raise UserError(f"{path}, line {number}: {quoted(id)} is no bare id: write one a line, with no quotes")
        ids.add(id)
    return ids - {""}
