"""Finds articles by the words of their titles.

Titles are folded when a search first needs them, and again where they have changed, so events pay nothing.
"""

# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Iterator
from operator import attrgetter

from edgerec.catalogue.article import Description

BLOCK = 64
# The rest of a title, and of a query, is passed over.
TITLE_LENGTH, MOST_WORDS = 300, 20
# Thai, Lao, Burmese, Korean, Khmer, Japanese and Chinese, as they are once decomposed.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
# Accents, Hebrew's and Arabic's optional vowels, and soft hyphens.
_ACCENTS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f]")
# `\w` leaves out the vowel signs of the Indic scripts.
_WORD = re.compile(f"[{_UNSPACED}]+|(?:[^\\W_{_UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff])+")
_ASCII_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}
# Letters that do not decompose.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_SPECIAL = re.compile(f"[{''.join(_PLAIN)}]")
_is_unspaced = re.compile(f"[{_UNSPACED}]").match
_title_of = attrgetter("title")


def folded(text: str) -> str:
    """Its words in lower case and without accents, each after one space."""
    text = text[:TITLE_LENGTH]
    if text.isascii():
        words = text.lower().translate(_ASCII_BREAKS).split()
    else:
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)[: 3 * TITLE_LENGTH].casefold())
        words = _WORD.findall(_SPECIAL.sub(lambda letter: _PLAIN[letter[0]], text))
    return " ".join(["", *words])


class TitleIndex:
    def __init__(self, descriptions: list[Description]) -> None:
        self._descriptions = descriptions
        # By the first of BLOCK articles: their titles, and those folded, one a line.
        self._blocks: dict[int, tuple[list[str | None], str]] = {}

    def search(self, query: str) -> Iterator[list[tuple[int, bool]]]:
        """For each block, the articles that have every word, and whether the query is their whole title.

        A word matches the start of one in the title, or in a script without spaces any part of it.
        """
        whole = folded(query)
        words = sorted(dict.fromkeys(whole.split()[:MOST_WORDS]), key=len, reverse=True)
        needles = [word if _is_unspaced(word) else f" {word}" for word in words]
        for first in range(0, len(self._descriptions) if needles else 0, BLOCK):
            text, lines = self._text(first), []
            if all(map(text.__contains__, needles)):
                lines = list(enumerate(text.split("\n"), first))
                for needle in needles:
                    lines = [each for each in lines if needle in each[1]]
            yield [(article, line == whole) for article, line in lines]

    def _text(self, first: int) -> str:
        titles = list(map(_title_of, self._descriptions[first : first + BLOCK]))
        block = self._blocks.get(first)
        if block is None or block[0] != titles:
            block = self._blocks[first] = titles, "\n".join([folded(title) if title else "" for title in titles])
        return block[1]
