"""Known names, in a trie over words. A match takes time by its own length, whatever the number of names."""

# ruff: noqa: RUF001

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from edgerec.text.words import UNSPACED, normalised

MAX_NAME_WORDS = 12

# Names keep their hyphens and initials. A script without spaces is read a character at a time.
TOKEN = re.compile(
    rf"[{UNSPACED}]|(?:[A-Z]\.){{2,4}}|[^\W{UNSPACED}]{{1,40}}(?:(?:[-&]|'(?!s\b))\w{{1,40}}){{0,3}}|'s|\S|\n"
)
_RUSSIAN_ENDING = re.compile(
    r"(?<=...)(ами|ями|ого|ому|его|ией|ыми|[оеиы]й|[оеы]м|[аяыи]х|ую|ая|[иы][еяию]|ью|[аяуюыиеоьй])$"
)


class Known(NamedTuple):
    name: str
    kind: str
    spelling: str


def key_of(word: str) -> str:
    """A word without its capitals and, in Russian, its case ending. Snowball cuts names too unevenly."""
    word = word.lower()
    return _RUSSIAN_ENDING.sub("", word.replace("ё", "е")) if "\u0430" <= word[0] <= "\u0451" else word


class Gazetteer:
    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        # A beginning of a longer name maps to None.
        self.paths: dict[str, Known | None] = {}
        for kind, entries in names.items():
            for entry in entries:
                spellings = [spelling.strip() for spelling in normalised(entry).split("|") if spelling.strip()]
                for spelling in spellings:
                    keys = [key_of(word) for word in TOKEN.findall(spelling)][:MAX_NAME_WORDS]
                    for length in range(1, len(keys)):
                        self.paths.setdefault(" ".join(keys[:length]), None)
                    self.paths[" ".join(keys)] = Known(spellings[0], kind, spelling)

    def longest(self, keys: Sequence[str], start: int, has_genitive: bool) -> tuple[int, Known] | None:
        """The end and entry of the longest name from `start`. `has_genitive` lets its last word end in an extra s."""
        found, path = None, ""
        for at in range(start, len(keys)):
            path = f"{path} {keys[at]}" if path else keys[at]
            if known := self.paths.get(path) or (has_genitive and path[-1] == "s" and self.paths.get(path[:-1])):
                found = at + 1, known
            if path not in self.paths:
                break
        return found
