"""What a source says in most of its articles, such as "Read more" or its name after each title.

A phrase is three tokens in a row near the start or end of a text, or the last part of a title. It is boilerplate
when most of the source's latest articles have it. Words that an article's title has are its subject, and do not count.
"""

import re
from collections import Counter
from collections.abc import Iterator

import msgspec

from edgerec.domain.state import Kept, Stateful
from edgerec.text.stopwords import STOP_WORDS

MAX_SOURCES = 64
WINDOW = 20
# A phrase becomes boilerplate in this many articles and this share of the window, and stays so down to half of that.
MIN_ARTICLES, MIN_SHARE = 4, 0.6
# Characters at each end of a text.
HEAD, TAIL = 150, 500

_TOKEN = re.compile(r"\w+|\S|\n")
_DIGITS = re.compile(r"\d+")
_TITLE_END = re.compile(r"\s[-|–—·»]\s[^-|–—·»]{1,60}$")  # noqa: RUF001
_WEB_ADDRESS = re.compile(r"\b(?:https?://|www\.|[a-z0-9-]{1,40}(?:\.[a-z0-9-]{2,40}){1,3}/)\S*")


class Submission(msgspec.Struct, array_like=True, gc=False):
    """An article as it was added, kept for a while so that it can be analysed again."""

    title: str
    text: str
    language: str
    sure_language: str | None
    category: str | None
    tags: tuple[str, ...]
    vector: dict[str, float]
    # One a line.
    phrases: str = ""


class Source(msgspec.Struct, array_like=True, gc=False):
    latest: dict[str, Submission] = {}
    boilerplate: list[str] = []


class Boilerplate(Stateful):
    # The one that sent an article longest ago comes first.
    sources: Kept[dict[str, Source]]

    def __init__(self) -> None:
        self.sources = {}
        self._counts: dict[str, Counter[str]] = {}

    def learn(self, source: str, article: str, given: Submission) -> dict[str, Submission]:
        """Returns the source's other recent articles that now read differently."""
        self.forget(article, but_in=source)
        state = self.sources[source] = self.sources.pop(source) if source in self.sources else Source()
        counts = self._counts.setdefault(source, Counter())
        if len(self.sources) > MAX_SOURCES:
            oldest = next(iter(self.sources))
            del self.sources[oldest], self._counts[oldest]
        if article in state.latest:
            _subtract(counts, state.latest[article])
        elif len(state.latest) == WINDOW:
            _subtract(counts, state.latest.pop(next(iter(state.latest))))
        phrases = _phrases(given)
        given.phrases = "\n".join(phrases)
        state.latest[article] = given
        counts.update(phrases)

        needed = max(MIN_ARTICLES, MIN_SHARE * len(state.latest))
        now = {phrase for phrase in phrases if counts[phrase] >= needed}
        now.update(phrase for phrase in state.boilerplate if 2 * counts[phrase] >= needed)
        changed = now.symmetric_difference(state.boilerplate)
        if not changed:
            return {}
        before = {other: self.cleaned(source, each) for other, each in state.latest.items() if other != article}
        state.boilerplate = sorted(now)
        return {
            other: state.latest[other] for other in before if before[other] != self.cleaned(source, state.latest[other])
        }

    def cleaned(self, source: str, given: Submission) -> tuple[str, str]:
        """Its title and text, with a line break in place of boilerplate."""
        title, text = given.title, given.text
        if known := set(self.sources[source].boilerplate):
            if (end := _TITLE_END.search(title)) and end[0].lower() in known:
                title = title[: end.start()]
            for start, stop in reversed(_zones(text)):
                text = (
                    text[:start] + _without(text[start:stop], known, start == 0, stop == len(given.text)) + text[stop:]
                )
        return title, text.strip()

    def forget(self, article: str, but_in: str | None = None) -> None:
        for name, source in self.sources.items():
            if article in source.latest and name != but_in:
                _subtract(self._counts[name], source.latest.pop(article))

    def restored(self) -> None:
        self._counts = {
            name: Counter(phrase for each in source.latest.values() for phrase in each.phrases.splitlines())
            for name, source in self.sources.items()
        }


def without_credits(title: str, text: str, author: str | None) -> tuple[str, str]:
    """Without web addresses, and without the author's name where it stands as a by-line."""
    if "/" in text or "www." in text:
        text = _WEB_ADDRESS.sub("", text)
    if author and (author in title or author in text):
        name = re.escape(author)
        title = re.sub(rf"\s[-|–—]\s{name}$", "", title)  # noqa: RUF001
        text = re.sub(rf"(?m)^(?i:by|von|par|por|door):? {name}\b|^{name}$|\({name}\)", "", text)
    return title, text


def _zones(text: str) -> list[tuple[int, int]]:
    if len(text) <= HEAD + TAIL:
        return [(0, len(text))] if text else []
    return [(0, HEAD), (len(text) - TAIL, len(text))]


def _tokens(zone: str, is_first: bool, is_last: bool) -> list[str]:
    """An end of the text is a line break, and all numbers are alike."""
    tokens = _TOKEN.findall(_DIGITS.sub("0", zone.replace("İ", "I").lower().replace("\n", "¶")))
    return ["¶" if is_first else "", *tokens, "¶" if is_last else ""]


def _triples(tokens: list[str]) -> Iterator[tuple[str, str, str]]:
    return zip(tokens, tokens[1:], tokens[2:], strict=False)


def _phrases(given: Submission) -> list[str]:
    phrases = [end[0].lower()] if (end := _TITLE_END.search(given.title)) else []
    stop_words = STOP_WORDS.get(given.language, frozenset())
    subject = {word for word in _tokens(given.title[: end.start() if end else None], False, False) if word.isalpha()}
    subject -= stop_words
    for start, stop in _zones(given.text):
        tokens = _tokens(given.text[start:stop], start == 0, stop == len(given.text))
        for at in [at for at, token in enumerate(tokens) if token in subject and tokens[at - 1].isalpha()]:
            # A title gives a surname, and the text has the given name before it.
            tokens[at - 1] = tokens[at]
        phrases += map(" ".join, filter(subject.isdisjoint, _triples(tokens)))
    return list(dict.fromkeys(phrases))


def _without(zone: str, known: set[str], is_first: bool, is_last: bool) -> str:
    triples = map(" ".join, _triples(_tokens(zone, is_first, is_last)))
    # The triple at a place has that token of the zone in its middle.
    covered = {at + step for at, triple in enumerate(triples) if triple in known for step in (-1, 0, 1)}
    if not covered:
        return zone
    for at, token in reversed(list(enumerate(_TOKEN.finditer(zone)))):
        if at in covered:
            zone = f"{zone[: token.start()]}\n{zone[token.end() :]}"
    return re.sub(r"\s*\n\s*", "\n", zone)


def _subtract(counts: Counter[str], given: Submission) -> None:
    for phrase in given.phrases.splitlines():
        if (left := counts.pop(phrase) - 1) > 0:
            counts[phrase] = left
