"""What each article is about: its analysis, its labels, and the newest articles under each label.

An article's labels are News360's tags: the editors' own, entities, topics, its best keywords and its
category. They are compared without regard to letter case.
"""

from bisect import insort
from collections.abc import Mapping, Sequence

from edgerec.config import PublisherSettings
from edgerec.signals.article import Article
from edgerec.state import Kept, Stateful
from edgerec.text import Library

KEYWORD_LABELS = 3
NEWEST_PER_LABEL = 200


class Content(Stateful):
    library: Kept[Library]
    # By label, the newest first.
    labelled: Kept[dict[str, list[str]]]

    def __init__(self, settings: PublisherSettings, articles: Mapping[str, Article]) -> None:
        gazetteer = {str(kind): names for kind, names in settings.gazetteer.items()}
        self.library = Library(gazetteer, settings.topics, settings.language, settings.max_analysed)
        self.labelled = {}
        self._articles = articles
        self._shared = dict[str, str]()

    def restored(self) -> None:
        self._shared = {label: label for label in self.labelled}
        for article in self._articles.values():
            article.labels = tuple([self._shared.get(label, label) for label in article.labels])

    def analyse(self, article: Article, text: str | None, vector: Mapping[str, float] | None) -> None:
        """`text` is the whole text if it has just come; the article holds only its lead."""
        given = None if article.category_is_guessed else article.category
        if article.title or article.text or article.tags or vector:
            analysis = self.library.add(
                article.id,
                article.born,
                article.title or "",
                text or article.text or "",
                language=article.language,
                category=given,
                tags=article.tags,
                vector=vector,
            )
            if given is None:
                article.category, article.category_is_guessed = analysis.category, analysis.category is not None
        self.relabel(article)

    def relabel(self, article: Article) -> None:
        self._unlist(article)
        labels = [article.category or "", *article.tags]
        if analysis := self.library.analyses.get(article.id):
            labels += [*(name for name, _ in analysis.entities), *analysis.topics, *analysis.keywords[:KEYWORD_LABELS]]
        folded = dict.fromkeys(label.casefold() for label in labels if label)
        article.labels = tuple([self._shared.setdefault(label, label) for label in folded])
        for label in article.labels:
            newest = self.labelled.setdefault(label, [])
            if not newest or article.born >= self._articles[newest[0]].born:
                newest.insert(0, article.id)
            else:
                insort(newest, article.id, key=lambda id: -self._articles[id].born)
            del newest[NEWEST_PER_LABEL:]

    def forget(self, article: Article) -> None:
        self._unlist(article)
        self.library.remove(article.id)

    def story_of(self, article: str) -> str:
        analysis = self.library.analyses.get(article)
        return analysis.story if analysis else article

    def story_mates(self, article: str) -> Sequence[str]:
        """The articles of its story, itself included."""
        analysis = self.library.analyses.get(article)
        return self.library.stories[analysis.story] if analysis else (article,)

    def _unlist(self, article: Article) -> None:
        for label in article.labels:
            newest = self.labelled.get(label, [])
            if article.id in newest:
                newest.remove(article.id)
                if not newest:
                    del self.labelled[label]
                    self._shared.pop(label, None)
