"""Text to words and stems. Scripts written without spaces are cut into overlapping pairs of characters."""

# ruff: noqa: RUF001, SIM905

import re
import unicodedata
from functools import cache

import Stemmer  # type: ignore[import-not-found]

from edgerec.text.stopwords import STOP_WORDS

MAX_WORDS = 700

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Vowel signs of Hebrew, Arabic and the Indic scripts, which `\w` leaves out.
_MARKS = "\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(rf"[\w{_MARKS}]{{1,40}}(?:'\w{{1,20}})?|[.,;:!?()|\n]")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_INITIALS = re.compile(r"\b([A-Za-z])\.([A-Za-z])\.(?:([A-Za-z])\.)?")
_BREAKS = frozenset(".,;:!?()|\n")
_STEMMED = frozenset(
    "ar ca da de el en es eu fi fr ga hi hu hy id it lt ne nl no pt ro ru sr sv ta tr yi".split(),
)


def normalised(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\u2019", "'")


def split(text: str) -> list[str]:
    """Lower-case words, and the punctuation that ends a phrase."""
    text = _INITIALS.sub(r"\1\2\3", text).lower()
    if not text.isascii():
        text = _UNSPACED_RUN.sub(_pairs, text).replace("ё", "е")
    return _TOKEN.findall(text)[:MAX_WORDS]


def _pairs(run: re.Match[str]) -> str:
    letters = run[0][:MAX_WORDS]
    return " " + " ".join(letters[at : at + 2] for at in range(max(len(letters) - 1, 1))) + " "


def stem(words: list[str], language: str) -> list[str]:
    if language not in _STEMMED:
        return words
    stems: list[str] = _stemmer(language).stemWords(words)
    return stems


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    # Its own cache costs more than it saves, and stalls when it is purged.
    return Stemmer.Stemmer(language, 0)


def content_stems(words: list[str], language: str) -> list[str]:
    """A stem for each word, or "" for a stop word, a single letter or punctuation."""
    skipped = _skipped(language if language in STOP_WORDS else "")
    kept = [word for word in dict.fromkeys(words) if word not in skipped and (len(word) > 1 or word > "\u0e00")]
    stems = dict(zip(kept, stem(kept, language), strict=True))
    return [stems.get(word, "") for word in words]


@cache
def _skipped(language: str) -> frozenset[str]:
    return _BREAKS | STOP_WORDS.get(language, frozenset())
