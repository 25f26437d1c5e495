"""One publisher's articles as text. The same calls in the same order give the same results, across a snapshot too."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any
from zlib import crc32

import msgspec
from sortedcontainers import SortedList

from edgerec.domain.languages import language_code
from edgerec.domain.settings import Topic
from edgerec.domain.state import Kept, Stateful
from edgerec.text.boilerplate import Boilerplate, Submission, without_credits
from edgerec.text.categories import Classifier
from edgerec.text.entities import Recogniser
from edgerec.text.graph import Graph
from edgerec.text.headings import heading_of
from edgerec.text.index import Index, Similar
from edgerec.text.language import guess_language, sure_language
from edgerec.text.markup import strip_html
from edgerec.text.stories import Stories
from edgerec.text.terms import MAX_TAGS, Terms, usable_vector
from edgerec.text.topics import Topics
from edgerec.text.words import normalised

MAX_MARKUP = 24_000
MAX_TITLE = 300
MAX_TEXT = 3500
MAX_LANGUAGES = 32
CANDIDATES = 24
# Under this cosine, articles mostly share one incidental word: docs/text.md has the figures.
MIN_SIMILARITY = 0.1
# Two bare headlines on one subject may share only the word for it.
MIN_HEADLINE_SIMILARITY, HEADLINE_TERMS = 0.05, 12

_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Analysis(msgspec.Struct, gc=False):
    keywords: tuple[str, ...]
    entities: tuple[tuple[str, str], ...]
    topics: tuple[str, ...]
    # The SVM's label, for an article that came without one.
    category: str | None
    # It changes in place when stories merge or split.
    story: str
    # The language that it was read in, which may be a doubtful guess.
    language: str
    # The stated language, or a reliable guess.
    sure_language: str | None = None


class Library(Stateful):
    analyses: Kept[dict[str, Analysis]]
    index: Kept[Index]
    graph: Kept[Graph]
    clusters: Kept[Stories]
    classifier: Kept[Classifier]
    # The category that each article has taught the SVM.
    taught: Kept[dict[str, str]]
    # A checksum of each article's terms, to tell an edit from a repeat.
    checksums: Kept[dict[str, int]]
    language_counts: Kept[dict[str, int]]
    boilerplate: Kept[Boilerplate]
    recogniser: Kept[Recogniser]

    def __init__(
        self,
        publish_time: Callable[[str], int],
        gazetteer: Mapping[str, Sequence[str]] = _NOTHING,
        topics: Mapping[str, Topic] = _NOTHING,
        language: str = "",
        capacity: int = 20_000,
    ) -> None:
        """`publish_time` gives an article's date. Call `redate` when that changes."""
        self.analyses = {}
        self.index = Index()
        self.graph = Graph()
        self.clusters = Stories(self.index, publish_time)
        self.classifier = Classifier()
        self.taught = {}
        self.checksums = {}
        self.language_counts = {}
        self.boilerplate = Boilerplate()
        # The other articles that the last `add` analysed again, having learned what is boilerplate in them.
        self.revised: list[str] = []
        self.recogniser = Recogniser(gazetteer)
        self._topics = Topics(topics)
        self._language = language_code(language)
        self._capacity = max(capacity, 1)
        self._publish_time = publish_time
        # The order of eviction, and each article's entry in it.
        self._by_age: SortedList[tuple[int, str]] = SortedList()
        self._age_entries: dict[str, tuple[int, str]] = {}

    @property
    def stories(self) -> Mapping[str, Sequence[str]]:
        return self.clusters.members

    def add(
        self,
        article: str,
        title: str,
        text: str,
        *,
        language: str | None = None,
        category: str | None = None,
        tags: Sequence[str] = (),
        vector: Mapping[str, float] | None = None,
        source: str | None = None,
        author: str | None = None,
    ) -> Analysis:
        """Adds or replaces an article. In a full library the oldest of the others leaves."""
        title, text = _plain(title, MAX_TITLE).replace("\n", " "), _plain(text, MAX_TEXT)
        title, text = without_credits(title, text, author)
        language, sure = self._language_of(f"{title} {text}", language)
        given = Submission(title, text, language, sure, category, tuple(tags[:MAX_TAGS]), usable_vector(vector))
        stale = self.boilerplate.learn(source or "", article, given)
        for other, earlier in stale.items():
            self._analyse(other, source or "", earlier)
        analysis = self._analyse(article, source or "", given)
        self.revised = [other for other in stale if other in self.analyses]
        return analysis

    def _analyse(self, article: str, source: str, given: Submission) -> Analysis:
        (title, text), language = self.boilerplate.cleaned(source, given), given.language
        entities = self.recogniser.entities(title, text, language)
        terms = Terms(title, text, language, given.tags, given.vector)
        if article not in self.analyses and len(self.analyses) >= self._capacity:
            self.remove(self._by_age[0][1])
        is_redated = self._index_age(article)

        heading = heading_of(terms, entities, language)
        checksum = crc32(terms.weights.tobytes(), crc32(terms.ids.tobytes()))
        is_changed = self.checksums.get(article) != checksum
        moved: Sequence[str] = ()
        if is_changed or is_redated or heading != self.clusters.reports[article]:
            self.checksums[article] = checksum
            self.index.put(article, terms.ids, terms.weights)
            similar = self.index.similar(article, CANDIDATES)
            self.graph.unlink(article)
            self.graph.link(article, self.on_its_subject(article, similar))
            moved = self.clusters.place(article, heading, [other for other, _ in similar])

        analysis = self.analyses[article] = Analysis(
            keywords=terms.keywords(self.index.terms(article)[1], [name for name, _ in entities]),
            entities=entities,
            topics=self._topics.of(terms.words, language),
            category=self._categorise(article, given.category, is_changed),
            story=self.clusters.story_of[article],
            language=language,
            sure_language=given.sure_language,
        )
        for other in moved:
            self.analyses[other].story = self.clusters.story_of[other]
        return analysis

    def remove(self, article: str) -> None:
        """What it taught the SVM stays."""
        if self.analyses.pop(article, None):
            self._by_age.remove(self._age_entries.pop(article))
            self.clusters.remove(article)
            self.graph.unlink(article)
            self.index.discard(article)
            self.taught.pop(article, None)
            self.boilerplate.forget(article)
            del self.checksums[article]

    def redate(self, article: str) -> None:
        if article in self.analyses:
            self._index_age(article)

    def similar(self, article: str, limit: int) -> Sequence[tuple[str, float]]:
        """Others by falling tf-idf cosine. It changes no state."""
        return list(self.index.similar(article, limit))

    def fairly_similar(self, article: str, limit: int) -> Similar:
        """`similar`, without those whose cosine alone rules out that they are on its subject."""
        return self.index.similar(article, limit, self._least_cosine(article))

    def on_its_subject(self, article: str, similar: Similar) -> Similar:
        """Those of its similar articles that are alike enough to be called so."""
        is_near_headline = (similar.term_counts <= HEADLINE_TERMS) & (similar.cosines >= self._least_cosine(article))
        return similar[is_near_headline | (similar.cosines >= MIN_SIMILARITY)]

    def neighbours(self, article: str) -> Sequence[tuple[str, float]]:
        """O(1). The most similar articles known, earlier or later, best first."""
        return self.graph.nearest.get(article, ())

    def restored(self) -> None:
        self._age_entries = {article: (self._publish_time(article), article) for article in self.analyses}
        self._by_age = SortedList(self._age_entries.values())
        while len(self._by_age) > self._capacity:
            self.remove(self._by_age[0][1])

    def _language_of(self, text: str, given: str | None) -> tuple[str, str | None]:
        """The language to read it in, and its sure language."""
        counts = self.language_counts
        usual = max(counts, key=counts.__getitem__, default="")
        stated = language_code(given)
        sure = stated or sure_language(text, self._language)
        language = stated or self._language or sure or guess_language(text, usual)
        if text.strip() and (language in counts or len(counts) < MAX_LANGUAGES):
            counts[language] = counts.get(language, 0) + 1
        return language, sure

    def _least_cosine(self, article: str) -> float:
        return MIN_HEADLINE_SIMILARITY if self.index.term_count(article) <= HEADLINE_TERMS else MIN_SIMILARITY

    def _index_age(self, article: str) -> bool:
        """Says whether its place has changed."""
        old, new = self._age_entries.get(article), (self._publish_time(article), article)
        if old:
            self._by_age.remove(old)
        self._by_age.add(new)
        self._age_entries[article] = new
        return new != old

    def _categorise(self, article: str, category: str | None, is_changed: bool) -> str | None:
        ids, weights = self.index.terms(article)
        if not len(ids):
            return None
        if not category:
            return self.classifier.label(ids, weights)
        if self.taught.get(article) != category or (is_changed and self.classifier.remembers(article)):
            self.classifier.learn(article, ids, weights, category)
            self.taught[article] = category
        return None


def _plain(markup: str, limit: int) -> str:
    text = strip_html(markup[: min(MAX_MARKUP, 8 * limit)])
    if len(text) > limit:
        # At a space if one is near, so that half a word does not become a keyword.
        text = text[: max(text.rfind(" ", 0, limit + 1), limit - 40)]
    return normalised(text)
