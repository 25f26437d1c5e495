"""The one parser of query strings. An empty parameter counts as absent, so a template may leave it blank."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Generic
from urllib.parse import unquote_plus

import msgspec
from msgspec.structs import force_setattr
from yarl import query_to_pairs

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.requests import Request
from edgerec.domain.settings import Limits
from edgerec.formats.validation import S, validator


class QueryParser(Generic[S]):
    """Fills a struct from parameters. If it has a `request`, the parameters that are not its own fill that."""

    def __init__(self, kind: type[S], limits: Limits) -> None:
        self._own = validator(kind, limits)
        self._request = validator(Request, limits) if "request" in kind.__struct_fields__ else None
        self.parameters = {**self._own.fields, **(self._request.fields if self._request else {})}
        self.required = self._own.required
        self._remembered = lru_cache(maxsize=256)(self.parse)

    def parse_recurring(self, query: str, from_path: Mapping[str, str] | None = None) -> S:
        return self.parse(query, from_path) if from_path else self._remembered(query)

    def parse(self, query: str, from_path: Mapping[str, str] | None = None) -> S:
        """A repeated parameter's first value counts, but for `exclude`."""
        pairs = query_to_pairs(query)
        given: dict[str, Any] = dict(pairs)
        if len(given) < len(pairs) or "" in given.values():
            given = {name: value for name, value in reversed(pairs) if value}
        if "exclude" in given:
            given["exclude"] = _excluded(query)
        if from_path:
            given |= from_path
        if not self._request:
            # A client may name its publisher on every call.
            refuse_unknown(sorted(given.keys() - {"publisher"}), self.parameters)
            return self._own.parse(given)
        own = {}
        for name in self._own.fields:
            if name in given:
                own[name] = given.pop(name)
        try:
            parsed, request = self._own.convert(own), self._request.convert(given)
        except msgspec.ValidationError:
            refuse_unknown(given, self.parameters)
            parsed, request = self._own.parse(own), self._request.parse(given)
        force_setattr(parsed, "request", request)
        return parsed


def refuse_unknown(names: Collection[str], known: Collection[str]) -> None:
    """A name that starts with `_` is the sender's own, such as a cache buster."""
    for name in names:
        if name not in known and not name.startswith("_"):
            nearest = get_close_matches(name[:40].lower(), known, n=1, cutoff=0.4)
            advice = f"this route takes {', '.join(known) or 'none'}" + (
                f"; the nearest is `{nearest[0]}`" if nearest else ""
            )
            raise BadInput("unknown parameter", f"there is no parameter {quoted(name)}: {advice}")


def _excluded(query: str) -> list[str]:
    """Split before it is decoded, so that %2C can be a comma in an id as well as between two."""
    listed = [id for pair in query.split("&") if pair.startswith("exclude=") for id in pair[8:].split(",")]
    decoded = list(map(unquote_plus, listed))
    return list(dict.fromkeys([*(part for id in decoded for part in id.split(",")), *decoded]))
