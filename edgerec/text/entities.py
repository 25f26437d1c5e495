"""Named entities. The publisher's gazetteer comes first, then the grammar rules, then the built-in gazetteer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from edgerec.domain.state import Kept, Stateful
from edgerec.text.gazetteer import Gazetteer, Known
from edgerec.text.grammar import Passage
from edgerec.text.names import BUILT_IN

MAX_ENTITIES = 10
MAX_NAME = 80
TITLE_SALIENCE = 2
MAX_SURNAMES = 2000

_BUILT_IN = Gazetteer(BUILT_IN)


class Mention(NamedTuple):
    start: int
    end: int
    name: str
    kind: str
    # The name without capitals and case endings.
    key: str


class Recogniser(Stateful):
    # Of people whom German articles have named in full, the latest last. Alone, a surname looks like any noun.
    surnames: Kept[dict[str, None]]

    def __init__(self, gazetteer: Mapping[str, Sequence[str]]) -> None:
        self._own = Gazetteer(gazetteer)
        self.surnames = {}

    def entities(self, title: str, text: str, language: str) -> tuple[tuple[str, str], ...]:
        """By falling salience: mentions, those of the title counting more, and then the order of the text."""
        mentions = self.mentions(text, language) + self.mentions(title, language, is_title=True)
        if language == "de":
            self._learn_surnames(mentions)
        # A surname alone means the person who is named in full.
        full_names = {
            mention.key.rpartition(" ")[2]: mention.key
            for mention in reversed(mentions)
            if " " in mention.key and mention.kind in ("person", "other")
        }
        salience: Counter[str] = Counter()
        names: dict[str, str] = {}
        kinds: dict[str, str] = {}
        for mention in mentions:
            key = full_names.get(mention.key, mention.key) if mention.kind in ("person", "other") else mention.key
            salience[key] += 1
            if key == mention.key:
                names.setdefault(key, mention.name)
            if kinds.get(key, "other") == "other":
                kinds[key] = mention.kind
        lowered = title.lower()
        for key, name in names.items():
            if name.rpartition(" ")[2].lower() in lowered:
                salience[key] += TITLE_SALIENCE
        return tuple((names[key], kinds[key]) for key, _ in salience.most_common(MAX_ENTITIES))

    def _learn_surnames(self, mentions: list[Mention]) -> None:
        for mention in mentions:
            if mention.kind == "person" and " " in mention.key:
                surname = mention.key.rpartition(" ")[2]
                self.surnames[surname] = self.surnames.pop(surname, None)
                if len(self.surnames) > MAX_SURNAMES:
                    del self.surnames[next(iter(self.surnames))]

    def mentions(self, text: str, language: str, is_title: bool = False) -> list[Mention]:
        if not text:
            return []
        passage = Passage(text, language, self.surnames)
        is_caseless = len(passage.capitals) == 0
        own = _lookups(self._own, passage, range(len(passage.offsets)), is_caseless) if self._own.paths else {}
        known = _lookups(_BUILT_IN, passage, passage.capitals, is_caseless=False)
        spans = [(start, end, entry) for start, (end, entry) in own.items()]
        found: list[tuple[int, int, Known | None]] = [*spans]
        if not (is_title and passage.is_title_case()):
            for start, end in passage.names({start: end for start, (end, _) in known.items()}):
                if known.get(start, (0,))[0] < end:
                    found.append((start, end, None))
        found += [(start, end, entry) for start, (end, entry) in known.items()]

        taken: set[int] = set()
        mentions = []
        for start, end, entry in found:
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                first, last = passage.offsets[start], passage.offsets[end - 1] + len(passage.words[end - 1])
                if entry:
                    mentions.append(Mention(first, last, entry.name, entry.kind, entry.name.lower()))
                else:
                    name, key = text[first:last][:MAX_NAME], " ".join(passage.keys[start:end])
                    if start in passage.genitives:
                        name, key = name[:-1], key[:-1]
                    mentions.append(Mention(first, last, name, passage.kind(start, end), key))
        return sorted(mentions)


def _lookups(
    gazetteer: Gazetteer, passage: Passage, starts: Sequence[int], is_caseless: bool
) -> dict[int, tuple[int, Known]]:
    """Capitals tell "Apple" from "apple" and "WHO" from "Who", unless the text has none or the name is long."""
    found, has_genitive = {}, passage.language == "de"
    for start in starts:
        if match := gazetteer.longest(passage.keys, start, has_genitive):
            end, entry = match
            word, spelling = passage.words[start], entry.spelling
            is_spelled = word.isupper() if spelling.isupper() else not word.islower() or not spelling[0].isupper()
            if is_spelled or end - start > 1 or (is_caseless and passage.lower[start] not in passage.stop_words):
                found[start] = match
    return found
