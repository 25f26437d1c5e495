"""What each article is about: its analysis, its labels, and the newest articles under each label.

An article's labels are News360's tags: the editors' own, entities, topics, its best keywords and its
category. They are compared without regard to letter case.
"""

from bisect import insort
from collections.abc import Mapping, Sequence

from edgerec.catalogue import Catalogue
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.kernels.keys import context_key
from edgerec.text import Library, language_code

KEYWORD_LABELS = 3
NEWEST_PER_LABEL = 200


class Content(Stateful):
    library: Kept[Library]
    # By label, the newest first.
    labelled: Kept[dict[str, list[int]]]

    def __init__(self, settings: PublisherSettings, catalogue: Catalogue) -> None:
        gazetteer = {str(kind): names for kind, names in settings.gazetteer.items()}
        self.library = Library(
            catalogue.publish_time_of, gazetteer, settings.topics, settings.language, settings.max_analysed
        )
        self.labelled = {}
        self._catalogue = catalogue
        self._shared = dict[str, str]()

    def restored(self) -> None:
        self._shared = {label: label for label in self.labelled}
        for article, known in enumerate(self._catalogue.descriptions):
            self._catalogue.edit(article, labels=tuple([self._shared.get(label, label) for label in known.labels]))

    def analyse(self, article: int, text: str | None, vector: Mapping[str, float] | None) -> None:
        """`text` is the whole text if it has just come; the table holds only its lead."""
        known = self._catalogue.descriptions[article]
        given = None if known.category_is_guessed else known.category
        if known.title or known.text or known.tags or vector:
            analysis = self.library.add(
                self._catalogue.ids[article],
                known.title or "",
                text or known.text or "",
                language=known.language,
                category=given,
                tags=known.tags,
                vector=vector,
                source=known.source,
                author=known.author,
            )
            if given is None:
                self._catalogue.categorise(article, analysis.category, is_guessed=analysis.category is not None)
            for revised in self.library.revised:
                self._label(self._catalogue.numbers[revised])
        self._label(article)

    def _label(self, article: int) -> None:
        known = self._catalogue.descriptions[article]
        self._unlist(article)
        labels = [known.category or "", *known.tags]
        if understood := self.library.analyses.get(self._catalogue.ids[article]):
            labels += [name for name, _ in understood.entities]
            labels += [*understood.topics, *understood.keywords[:KEYWORD_LABELS]]
        folded = dict.fromkeys(label.casefold() for label in labels if label)
        self._catalogue.label(article, tuple([self._shared.setdefault(label, label) for label in folded]))
        self.mark(article)
        self._list(article)

    def mark(self, article: int) -> None:
        """Writes its language into the article table."""
        analysis = self.library.analyses.get(self._catalogue.ids[article])
        language = language_code(self._catalogue.descriptions[article].language) or (
            analysis and analysis.sure_language
        )
        self._catalogue.columns.languages[article] = context_key(language or None)

    def redate(self, articles: Sequence[int]) -> None:
        """Follows a change of their publish times."""
        catalogue = self._catalogue
        for article in articles:
            self.library.redate(catalogue.ids[article])
            self._unlist(article)
        for article in dict.fromkeys(articles):
            self._list(article)

    def forget(self, article: int) -> None:
        self._unlist(article)
        self.library.remove(self._catalogue.ids[article])

    def neighbours(self, article: int) -> list[tuple[int, float]]:
        """O(1). The most similar articles known, best first."""
        numbers = self._catalogue.numbers
        return [(numbers[id], similarity) for id, similarity in self.library.neighbours(self._catalogue.ids[article])]

    def story_of(self, article_id: str) -> str:
        analysis = self.library.analyses.get(article_id)
        return analysis.story if analysis else article_id

    def story_mates(self, article_id: str) -> Sequence[str]:
        """The articles of its story, itself included."""
        analysis = self.library.analyses.get(article_id)
        return self.library.stories[analysis.story] if analysis else (article_id,)

    def _list(self, article: int) -> None:
        publish_time = self._catalogue.columns.publish_time
        for label in self._catalogue.descriptions[article].labels:
            newest = self.labelled.setdefault(label, [])
            if not newest or publish_time(article) >= publish_time(newest[0]):
                newest.insert(0, article)
            else:
                insort(newest, article, key=lambda other: -publish_time(other))
            del newest[NEWEST_PER_LABEL:]

    def _unlist(self, article: int) -> None:
        for label in self._catalogue.descriptions[article].labels:
            newest = self.labelled.get(label, [])
            if article in newest:
                newest.remove(article)
                if not newest:
                    del self.labelled[label]
                    self._shared.pop(label, None)
