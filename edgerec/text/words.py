"""Text to words and stems. Scripts written without spaces are cut into overlapping pairs of characters."""

# ruff: noqa: RUF001, SIM905

import re
import unicodedata
from functools import cache

import Stemmer  # type: ignore[import-not-found]

from edgerec.text.stopwords import STOP_WORDS

UNKNOWN_LANGUAGE = "und"
MAX_WORDS = 700

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Vowel signs of Hebrew, Arabic and the Indic scripts, which `\w` leaves out.
_MARKS = "\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(rf"[\w{_MARKS}]{{1,40}}(?:'\w{{1,20}})?|[.,;:!?()|\n]")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_INITIALS = re.compile(r"\b([A-Za-z])\.([A-Za-z])\.(?:([A-Za-z])\.)?")
_BREAKS = frozenset(".,;:!?()|\n")
_SCRIPTS = {
    "ru": "\u0400-\u04ff",
    "ja": "\u3040-\u30ff",
    "zh": "\u3400-\u9fff",
    "ko": "\uac00-\ud7af",
    "ar": "\u0600-\u06ff",
    "he": "\u0590-\u05ff",
    "el": "\u0370-\u03ff",
    "hi": "\u0900-\u097f",
    "th": "\u0e00-\u0e7f",
}
_LETTERS = {language: re.compile(f"[{letters}]") for language, letters in _SCRIPTS.items()}
_CYRILLIC = ("ru", "uk")
_LATIN = tuple(language for language in STOP_WORDS if language not in _CYRILLIC)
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


def language_code(tag: str) -> str:
    """`de` from `de-AT` or `DE_at`."""
    return re.split(r"[-_]", tag[:12].strip().lower())[0]


def guess_language(text: str, usual: str) -> str:
    """By script, then by stop words. Headlines have few of those, so `usual` wins unless it is clearly beaten."""
    sample = text[:400]
    choices = _LATIN
    if not sample.isascii():
        counts = {language: len(letters.findall(sample)) for language, letters in _LETTERS.items()}
        script = max(counts, key=counts.__getitem__)
        if counts[script] * 4 > len(sample):
            if script != "ru":
                return "ja" if counts["ja"] else script
            choices = _CYRILLIC
    words = split(sample)
    if not words:
        return usual or UNKNOWN_LANGUAGE
    votes = {language: float(len(STOP_WORDS[language].intersection(words))) for language in choices}
    if usual in votes:
        votes[usual] += 1.5
    best = max(votes, key=votes.__getitem__)
    # A long text with hardly any known stop word is in some other language.
    return best if len(words) < 40 or votes[best] >= 3 else UNKNOWN_LANGUAGE
