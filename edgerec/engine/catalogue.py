"""One publisher's articles.

Past `max_articles` the one longest unseen is evicted. What decides whether it may be offered, such as
its first sight, is remembered for 90 days more, so that it cannot come back as new.
"""

from collections import OrderedDict
from collections.abc import Container
from itertools import takewhile

from msgspec.structs import replace

from edgerec.config import PublisherSettings
from edgerec.events import ArticleUpdate, Event
from edgerec.signals.article import Article
from edgerec.signals.ranking import Ranking
from edgerec.state import Kept, Stateful
from edgerec.times import DAY, MAX_SKEW
from edgerec.urls import url_key

REMEMBER_FOR = 90 * DAY
REMEMBERED_PER_ARTICLE = 5
# The journal has the whole text; memory holds the lead.
LEAD_LENGTH = 2000
_DESCRIPTION = [
    name
    for name in ArticleUpdate.__struct_fields__
    if name not in (*Event.__struct_fields__, "article", "seen_at", "is_provisional")
]


class Catalogue(Stateful):
    # Both are in order of last sight.
    articles: Kept[OrderedDict[str, Article]]
    remembered: Kept[OrderedDict[str, Article]]
    evictions: Kept[int]

    def __init__(self, settings: PublisherSettings) -> None:
        self.articles = OrderedDict()
        self.remembered = OrderedDict()
        self.evictions = 0
        # Withdrawn and expired articles leave this index, so that no lookup has to step over them.
        self.births = Ranking(self.category_of)
        self._expiries = Ranking()
        self._by_url: dict[str, str] = {}
        self._size = settings.max_articles

    def restored(self) -> None:
        for article in self.articles.values():
            self._index(article)
            if article.url:
                self._by_url[url_key(article.url)] = article.id

    def __contains__(self, article_id: object) -> bool:
        return article_id in self.articles or article_id in self.remembered

    def category_of(self, article_id: str) -> str | None:
        article = self.articles.get(article_id)
        return article.category if article else None

    def described_at(self, article_id: str) -> int:
        article = self.articles.get(article_id) or self.remembered.get(article_id)
        return article.described_at if article else 0

    def see(self, article_id: str, time: int) -> Article:
        """The article that an event names, added if it is new."""
        article = self.articles.get(article_id)
        if article is None:
            article = self.remembered.pop(article_id, None) or Article(article_id, time, time)
            self.articles[article.id] = article
            self._index(article)
        else:
            self.articles.move_to_end(article_id)
        if time > article.last_seen:
            article.last_seen = time
        elif time < article.first_seen:
            article.first_seen = time
            self._index(article)
        return article

    def describe(self, update: ArticleUpdate) -> Article:
        article = self.see(update.article, update.time)
        if update.time < article.described_at:
            # It is late, so it may only fill in what the newer ones left out.
            update = replace(update, **{name: None for name in _DESCRIPTION if _is_stated(article, name)})
        article.described_at = max(article.described_at, update.time)
        if update.url:
            self._forget_url(article)
            self._by_url[url_key(update.url)] = article.id
        for name in _DESCRIPTION:
            value = getattr(update, name)
            if value is not None:
                setattr(article, name, value)
            if isinstance(value, bool) and name not in article.stated_flags:
                article.stated_flags += (name,)
        if update.text is not None:
            article.text, article.length = update.text[:LEAD_LENGTH], len(update.text)
        if update.seen_at is not None:
            article.first_seen = min(article.first_seen, update.seen_at)
        article.category_is_guessed &= update.category is None
        self._index(article)
        return article

    def backdate(self, time: int) -> None:
        for article in list(self.articles.values()):
            self.see(article.id, time).described_at = min(article.described_at, time)

    def categorise(self, article: Article, category: str) -> None:
        article.category, article.category_is_guessed = category, False
        self.births.regroup(article.id)

    def identify(self, id_or_url: str) -> str:
        """A page knows its address, and seldom its id."""
        return id_or_url if id_or_url in self.articles else self._by_url.get(url_key(id_or_url), id_or_url)

    def evict_surplus(self, spared: Container[str | None]) -> list[Article]:
        evicted = []
        for _ in range(len(self.articles) - self._size):
            _, old = self.articles.popitem(last=False)
            if old.id in spared:
                self.articles[old.id] = old
                continue
            self._forget_url(old)
            self.remembered[old.id] = replace(old, title=None, text=None, url=None, image=None)
            if len(self.remembered) > self._size * REMEMBERED_PER_ARTICLE:
                self.remembered.popitem(last=False)
            self._unindex(old.id)
            self.evictions += 1
            evicted.append(old)
        return evicted

    def sweep(self, now: int) -> None:
        while self.remembered and next(iter(self.remembered.values())).last_seen < now - REMEMBER_FOR:
            self.remembered.popitem(last=False)
        for article_id, _ in list(takewhile(lambda due: -due[1] < now - MAX_SKEW, self._expiries.best())):
            self._unindex(article_id)

    def _forget_url(self, article: Article) -> None:
        if article.url and self._by_url.get(url_key(article.url)) == article.id:
            del self._by_url[url_key(article.url)]

    def _index(self, article: Article) -> None:
        self._unindex(article.id)
        expires_at = article.expires_at
        if article.recommendable and (expires_at is None or expires_at > article.last_seen - MAX_SKEW):
            self.births.put(article.id, article.born)
            if expires_at is not None:
                self._expiries.put(article.id, -expires_at)

    def _unindex(self, article_id: str) -> None:
        self.births.discard(article_id)
        self._expiries.discard(article_id)


def _is_stated(article: Article, name: str) -> bool:
    value = getattr(article, name)
    if isinstance(value, bool):
        return name in article.stated_flags
    return value not in (None, ()) and not (name == "category" and article.category_is_guessed)


def is_up_to_date(article: Article, update: ArticleUpdate) -> bool:
    """Whether the update would change nothing."""
    lead = replace(update, text=update.text and update.text[:LEAD_LENGTH])
    is_alike = all(getattr(lead, name) in (None, getattr(article, name)) for name in _DESCRIPTION)
    return is_alike and article.described_at > 0 and article.first_seen <= (update.seen_at or article.first_seen)
