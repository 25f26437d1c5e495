"""Rules that find names among runs of capitalised words. German capitalises every noun, so it needs more evidence."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from edgerec.text import cues
from edgerec.text.gazetteer import TOKEN, key_of
from edgerec.text.names import GIVEN_NAMES
from edgerec.text.stopwords import STOP_WORDS

MAX_TOKENS = 600
MAX_RUN = 7

_GIVEN = frozenset(map(key_of, GIVEN_NAMES))
_SENTENCE_ENDS = frozenset('.!?:\n"“„«—–―|•')  # noqa: RUF001
_ROMAN = re.compile(r"[IVX]+")
_INFLECTED = re.compile(r"(ig|lich|isch|al|iv|ell|är|bar|sam|end|t|ß|neu|gut|hoh|klein|eigen|lang|stark)e[nmrs]?$")
_ADJECTIVE = re.compile(r"(ig|lich|isch|al|iv|ell|är|bar|sam|end|los)e[nmrs]?$")
# Spellings that German nouns seldom have.
_FOREIGN = re.compile(
    r"(?<![aeo])[aio]$|(son|ton|..ow|[oe]v|ez|ic|eau|ey|ford|ham|shire|stan|[^u]our)$"
    r"|^[^e].*[^e]an$|[áàâçğíñóôşú]|^sh|zh|^kh"
)

Span = tuple[int, int]


class Passage:
    """Words by position. Two line breaks pad the end, so looking just past either edge is safe."""

    def __init__(self, text: str, language: str, surnames: Container[str] = ()) -> None:
        # Match objects are not kept: hundreds of them would set off the collector.
        self.offsets: list[int] = []
        self.words: list[str] = []
        for match in islice(TOKEN.finditer(text), MAX_TOKENS):
            self.offsets.append(match.start())
            self.words.append(match[0])
        self.words += ["\n", "\n"]
        self.lower = [word.lower() for word in self.words]
        self.keys = self.lower if text.isascii() else [key_of(word) for word in self.words]
        self.language = language
        self.stop_words = STOP_WORDS.get(language, frozenset())
        self.capitals = [at for at, word in enumerate(self.words) if word != self.lower[at] and word[0].isalpha()]
        # The names found so far that end in a genitive s.
        self.genitives: set[int] = set()
        self._surnames = surnames
        self._plain = set(self.words)
        self._inner = {self.keys[at] for at in self.capitals if not self.opens_sentence(at)}

    def is_title_case(self) -> bool:
        """Then capitals say nothing."""
        content = [
            word for word in self.words if word.isalpha() and len(word) > 3 and word.lower() not in self.stop_words
        ]
        if self.language == "de":
            return all(word.isupper() for word in content)
        return not any(word.islower() for word in content)

    def opens_sentence(self, at: int) -> bool:
        return self.words[at - 1] in _SENTENCE_ENDS and not self._is_abbreviation(at - 2)

    def names(self, known: dict[int, int]) -> Iterator[Span]:
        """`known` has the end of each gazetteer name by its start."""
        for start, end in self._runs():
            start = self._without_lead(start, end, known)
            if start == end:
                continue
            if self.language == "de":
                yield from self._german(start, end, known)
            elif self.language in ("ru", "uk"):
                yield from self._russian(start, end, known)
            elif known.get(start) == end or self._is_name(start := self._from_given_name(start, end), end):
                yield start, end

    def kind(self, start: int, end: int) -> str:
        words, before = self.lower[start:end], self.lower[start - 1 - (self.words[start - 1] == ".")]
        if head := self.language == "ru" and end - start > 1 and cues.RUSSIAN_HEAD.match(words[-1]):
            return "place" if head[1] else "organisation"
        if not cues.ORGANISATION_HEADS.isdisjoint(words) or self.words[start - 1] == "«":
            return "organisation"
        if len(words) > 1 and not cues.PLACE_HEADS.isdisjoint((words[0], words[-1])):
            return "place"
        if self.keys[start] in _GIVEN or self._is_title(before):
            return "person"
        if len(words) == 1 and self.words[start].isupper():
            return "organisation"
        if self.lower[end] in cues.SPEECH or (before in cues.SPEECH and self.language != "en"):
            return "person"
        # A name with a capital inside it is a product's.
        is_plain = self.words[start].istitle() or "-" in self.words[start]
        return "place" if before in cues.LOCATIVES and is_plain else "other"

    def _is_abbreviation(self, at: int) -> bool:
        word = self.words[at]
        is_short = self.lower[at] in cues.ABBREVIATIONS or (len(word) == 1 and word != "I")
        return is_short and word[0].isupper() and self.words[at + 1] == "."

    def _is_title(self, word: str) -> bool:
        return word in cues.TITLES or (self.language == "de" and bool(cues.GERMAN_TITLE.search(word)))

    def _runs(self) -> Iterator[Span]:
        capitals = {at for at in self.capitals if not self.lower[at].startswith("i'") and self.words[at] != "I"}
        end = 0
        for start in self.capitals:
            if start >= end and start in capitals:
                end = start + 1
                while (step := self._joint(end)) is not None and end + step in capitals and end - start < MAX_RUN:
                    end += step + 1
                yield start, end

    def _joint(self, at: int) -> int | None:
        """How many small words at this place may stand inside a name."""
        word, previous = self.words[at], self.lower[at - 1]
        if word == ".":
            return 1 if self._is_abbreviation(at - 1) else None
        if self.language == "de" and word in ("der", "den", "von"):
            return 1 if word == "von" and self.keys[at - 1] in _GIVEN else None
        if word in cues.PARTICLES:
            return 1
        if word in ("of", "for") and (previous in cues.ORGANISATION_HEADS or previous in cues.PLACE_HEADS | {"house"}):
            return 2 if self.words[at + 1] == "the" else 1
        return 0

    def _without_lead(self, start: int, end: int, known: dict[int, int]) -> int:
        """Passes over an opening word, and over titles."""
        while start < end and start not in known:
            word = self.lower[start]
            is_common = word in self.stop_words or word in cues.OPENERS or word in cues.PARTICLES or word in ("of", ".")
            is_demonym = word in cues.NOT_NAMES and end - start == 3 and self.keys[start + 1] in _GIVEN
            if not is_common and not is_demonym:
                break
            start += 1
        if known.get(start) != end and self.lower[end - 1] not in cues.ORGANISATION_HEADS | cues.PLACE_HEADS:
            for at in range(end - 1, start - 1, -1):
                if self._is_title(self.lower[at]) and (at < end - 1 or at == start or self.lower[at] in cues.TITLES):
                    return min(end, at + 1 + (self.words[at + 1] == "."))
        return start

    def _from_given_name(self, start: int, end: int) -> int:
        """Passes over what describes a person who is named in full: an opening word, or a post."""
        at = end - 2
        is_described = self.opens_sentence(start) or self.words[at - 1].isupper() or at - start > 1
        is_person = at > start and self.keys[at] in _GIVEN and self.keys[start] not in _GIVEN
        is_named_after = self.lower[end - 1] in cues.ORGANISATION_HEADS | cues.PLACE_HEADS
        return at if is_person and is_described and not is_named_after and self.words[at - 1] != "." else start

    def _is_name(self, start: int, end: int) -> bool:
        words = self.lower[start:end]
        parts = [words[0].partition("-")[0], *words[1:]]
        if all(part in cues.NOT_NAMES or part.removesuffix("s") in cues.NOT_NAMES for part in parts):
            return False
        if len(words) > 1:
            return True
        word = self.words[start]
        if len(word) < 2 or _ROMAN.fullmatch(word) or word.partition("-")[2].islower():
            return False
        if not self.opens_sentence(start) or not word[1:].islower():
            return True
        is_subject = self.lower[end] in cues.SPEECH or self.lower[end] == "'s"
        is_shown = is_subject and words[0] not in self._plain and not (words[0][-1] == "s" and self.language == "en")
        return is_shown or self.keys[start] in self._inner or self.keys[start] in _GIVEN

    def _russian(self, start: int, end: int, known: dict[int, int]) -> Iterator[Span]:
        if self.words[start - 1] == "«" and "»" in self.words[end : end + 3]:
            if not self.opens_sentence(start - 1):
                yield start, self.words.index("»", end)
            return
        if cues.RUSSIAN_ADJECTIVE.search(self.lower[end - 1]) and cues.RUSSIAN_HEAD.match(self.lower[end]):
            yield start, end + 1
            return
        if self.opens_sentence(start) and start not in known and self.lower[start] > "\u0400":
            if end - start == 1 and cues.RUSSIAN_SURNAME.search(self.lower[start]):
                yield start, end
                return
            is_first_name = end - start == 2 and start + 1 not in known and self.keys[start + 1] not in _GIVEN
            if end - start > 1 and not is_first_name and not self._is_name(start, start + 1):
                start += self.words[start + 1] != "."
        # "The president of Russia Ivan Petrov" has no word between the two names.
        while known.get(start, end) < end and self.lower[start] > "\u0400":
            yield start, known[start]
            start = known[start]
        if end - start > 2 and self.keys[end - 2] in _GIVEN and self.keys[start] not in _GIVEN:
            yield start, end - 2
            start = end - 2
        if known.get(start) == end or self._is_name(start, end):
            yield start, end

    def _german(self, start: int, end: int, known: dict[int, int]) -> Iterator[Span]:
        for at in range(start, end):
            if self.keys[at] in _GIVEN and self.lower[at] not in cues.GERMAN_NOUNS:
                # A noun may follow the surname with nothing between them.
                yield at, end - (end - at > 2 and self._is_german_noun(end - 1) and self.words[at + 1] != "von")
                return
        before = self.lower[start - 1 - (self.words[start - 1] == ".")]
        if self._is_title(before) and self.words[start - 1] != "\n" and not self.opens_sentence(start):
            yield start, end
            return
        is_noun = before in cues.GERMAN_DETERMINERS or before.isdigit() or bool(_INFLECTED.search(before))
        is_noun = is_noun and before not in cues.SPEECH
        if end - start == 1:
            if self._is_lone_german_name(start, is_noun):
                yield start, end
        elif (self.lower[end - 1] in cues.ORGANISATION_HEADS - {"partei"}) or "of" in self.words[start + 1 : end]:
            yield start, end
        elif not is_noun and self._is_german_genitive(start):
            if start not in known and self.words[start].istitle():
                self.genitives.add(start)
                yield start, start + 1
            if end - start > 2 and not self._is_german_noun(end - 1):
                yield start + 2, end
        elif not is_noun and any(known.get(at) == end for at in range(start + 1, end)):
            # A subject and an object, side by side. The gazetteer reports what it knows of them.
            return
        elif not self._is_german_noun(end - 1):
            yield from self._described_german_name(start, end, start in known)

    def _described_german_name(self, start: int, end: int, is_known: bool) -> Iterator[Span]:
        """A noun before a name says what it is. But two nouns, or an adjective and a noun, stand together too."""
        first, name = self.lower[start], start + 1
        says_kind = bool(cues.GERMAN_KIND.search(first))
        if is_known or not (says_kind or self._is_german_noun(start) or _ADJECTIVE.search(first)):
            yield start, end
        elif end - start > 2 or (self._may_be_name(name) if says_kind else self._is_lone_german_name(name, False)):
            yield name, end

    def _is_lone_german_name(self, at: int, is_noun: bool) -> bool:
        """Mass nouns, plurals and headlines do without an article too, so its absence is not enough."""
        word, before = self.words[at], self.lower[at - 1]
        if not self._may_be_name(at):
            return False
        if not word[1:].islower():
            is_plural = word[:-1].isupper() and word[-1] == "s"
            return not before[-1].isdigit() and not is_plural and self.lower[at] not in cues.ORGANISATION_HEADS
        if is_noun or self._is_german_noun(at):
            return False
        is_speaker = before in cues.SPEECH and not self.words[at + 1].isalpha()
        if self.lower[at + 1] in cues.SPEECH:
            # After an opening adverb the speaker follows the verb.
            is_speaker = self.words[at + 2] not in cues.GERMAN_SUBJECTS and not self.words[at + 2].istitle()
        return is_speaker or before == "in" or bool(_FOREIGN.search(self.lower[at])) or self.keys[at] in self._surnames

    def _may_be_name(self, at: int) -> bool:
        word = self.words[at]
        return "-" not in word and len(word) > 2 and not _ROMAN.fullmatch(word) and self.lower[at] not in cues.NOT_NAMES

    def _is_german_genitive(self, at: int) -> bool:
        """A name with an s, before the noun that it owns."""
        word = self.lower[at]
        is_owner = word[-1] == "s" and word[-2:] not in ("es", "ss", "us", "is") and not self._is_german_noun(at)
        return is_owner and self._may_be_name(at) and self._is_german_noun(at + 1)

    def _is_german_noun(self, at: int) -> bool:
        word = self.lower[at]
        forms = word, word.removesuffix("s"), word.removesuffix("n"), word.removesuffix("e")
        is_listed = not cues.GERMAN_NOUNS.isdisjoint(forms) or word in self.stop_words
        return is_listed or len(word) > 11 or bool(cues.GERMAN_NOUN_ENDING.search(word))
