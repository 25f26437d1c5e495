"""Narrow topics, by rules over stemmed words and phrases."""

from collections.abc import Mapping

from edgerec.domain.settings import Topic
from edgerec.text.words import split, stem

MAX_LANGUAGES = 32

_Phrases = list[tuple[str, str]]


class Topics:
    """An article needs one of `any`, each of `all` and nothing of `none`. With neither of the first two, none fits."""

    def __init__(self, rules: Mapping[str, Topic]) -> None:
        self._rules = {topic: rule for topic, rule in rules.items() if rule.any or rule.all}
        self._stemmed: dict[str, dict[str, list[_Phrases]]] = {}

    def of(self, words: list[str], language: str) -> tuple[str, ...]:
        if not self._rules:
            return ()
        stems = stem(words, language)
        present, text = set(stems), _line(stems)

        def occurs(phrase: tuple[str, str]) -> bool:
            return phrase[0] in present and phrase[1] in text

        return tuple(
            topic
            for topic, (one_of, each_of, none_of) in self._rules_in(language).items()
            if (not one_of or any(map(occurs, one_of))) and all(map(occurs, each_of)) and not any(map(occurs, none_of))
        )

    def _rules_in(self, language: str) -> dict[str, list[_Phrases]]:
        if language not in self._stemmed:
            if len(self._stemmed) >= MAX_LANGUAGES:
                self._stemmed.clear()
            self._stemmed[language] = {
                topic: [[_phrase(phrase, language) for phrase in part] for part in (rule.any, rule.all, rule.none)]
                for topic, rule in self._rules.items()
            }
        return self._stemmed[language]


def _phrase(phrase: str, language: str) -> tuple[str, str]:
    """Its first stem, which rules out most articles at once, and the whole of it."""
    stems = stem(split(phrase), language)
    return stems[0] if stems else "", _line(stems)


def _line(stems: list[str]) -> str:
    return f" {' '.join(stems)} "
