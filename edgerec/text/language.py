"""Which language a text is in: a best guess for reading it, and a sure one for choosing among articles."""

import re

import pycld2  # type: ignore[import-untyped]

from edgerec.domain.languages import language_code
from edgerec.text.stopwords import STOP_WORDS
from edgerec.text.words import split

UNKNOWN_LANGUAGE = "und"
SAMPLE = 400
# CLD2 is trusted from this many bytes of letters, with this percentage of them in one language.
MIN_BYTES, MIN_PERCENT = 30, 80
# It takes some headlines for a smaller, neighbouring language, so any but these needs a teaser's length.
TEASER_BYTES = 120
_LARGE = frozenset(
    "ar bg bn cs de el en es fa fi fr he hi hu it ja ko nl pl pt ro ru sk sv th tr uk ur vi zh".split()  # noqa: SIM905
)
# Letters that English has only in names.
_has_foreign_word = re.compile(r"\b[a-z]*[\xdf-\xe8\xea-\xf6\xf8-\u024f\u1e00-\u1eff]").search
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")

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


def sure_language(text: str, default: str | None = None) -> str | None:
    """CLD2's answer, unless the text is short or its words speak against it. `default` holds if nothing does."""
    sample = _NOT_TEXT.sub(" ", text[:SAMPLE])
    is_reliable, size, ((_, code, percent, _), *_) = pycld2.detect(sample, isPlainText=True)
    found = language_code(code)
    language = found or default
    if language is None:
        return None
    needed = MIN_BYTES if language in _LARGE else TEASER_BYTES
    is_clear = is_reliable and percent >= MIN_PERCENT and size >= needed
    if language != default and not is_clear:
        return None
    if language == "en" and _has_foreign_word(sample) and size < TEASER_BYTES:
        return None
    if language in _LATIN:
        words = set(split(sample))
        votes = {each: len(STOP_WORDS[each] & words) for each in _LATIN}
        own = votes.pop(language)
        # CLD2 leans to English, so English needs one of its stop words, and more of them than any other language has.
        if own < max(votes.values()) + (language == "en" != default):
            return None
    return language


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
