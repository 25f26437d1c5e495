"""The row filter: conditions on fields, which come from `--where` and from the mapping of a source."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from edgerec.domain.errors import UserError, quoted


class Condition(NamedTuple):
    field: str
    pattern: re.Pattern[str]
    # Whether a row must match, or must not.
    must_match: bool
    # What the rows that fail are called in the note that counts them.
    failing: str

    @classmethod
    def parse(cls, text: str, must_match: bool = True) -> "Condition":
        option = "--where" if must_match else "--where-not"
        field, equals, pattern = text.partition("=")
        if not equals or not field.strip() or field.endswith("!"):
            raise UserError(f"--where and --where-not take FIELD=REGEX, as in path=^/news/, not {quoted(text)}")
        try:
            compiled = re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise UserError(f"{option} {field}: the pattern is not a regular expression: {error}") from None
        # The pattern may be a network address, so the note does not repeat it.
        return cls(field.strip(), compiled, must_match, f"rows that fail {option} {field.strip()}")

    def holds(self, text: str) -> bool:
        return (self.pattern.search(text) is not None) is self.must_match


def first_failure(conditions: Iterable[Condition], text_of: Callable[[str], str | None]) -> str | None:
    """What the row is called if it is left out. `text_of` gives None for a field that is absent."""
    for condition in conditions:
        text = text_of(condition.field)
        if not condition.holds(text or ""):
            return condition.failing if text is not None else f"{condition.failing} as they have no such field"
    return None


def no_such_field(condition: Condition, file: str, fields: Iterable[str]) -> UserError:
    listed = ", ".join(list(dict.fromkeys(filter(None, fields)))[:60])
    return UserError(f"{file} has no field {quoted(condition.field)} to filter by; it has {listed}")
