"""Tells words that can name a subject from verbs, adverbs and numerals, by their spelling."""

# ruff: noqa: SIM905

import re

_ENDINGS = {
    "en": re.compile(r"..[^e]ed$|(al|ful|ous|ive|ent|ant|ing|ed|ate|ab|ib|[^i]t|[dkrs])ly$"),
    "ru": re.compile(r"...(ил|ял|овал|азал|звал|ывал)[аио]?$|..([аяие]ть|ет|ют|ит|[аяие]л)ся$|..[аяи]ть$|л[аои]сь$"),
}
_NUMERALS = frozenset(
    """two three four five six seven eight nine ten first second third last next new zwei drei vier fünf sechs sieben
    acht neun zehn два две три двух трех""".split()
)


def can_be_subject(word: str, written: str, language: str) -> bool:
    """`word` is in lower case, and `written` is the text that it is from."""
    if word in _NUMERALS:
        return False
    # German writes nouns and names with a capital, so one use without it shows that the word is neither.
    is_doubtful = language == "de" or (language in _ENDINGS and _ENDINGS[language].search(word))
    if not is_doubtful or word not in written or written.islower():
        return True
    start = written.find(word)
    while start >= 0:
        if not written[start - 1 : start].isalpha() and not written[start + len(word) :][:1].isalpha():
            return False
        start = written.find(word, start + 1)
    return True
