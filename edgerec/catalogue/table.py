"""One publisher's article table. An article gets a number at its first mention, and all else refers to it by that.

Past `max_articles` the one longest unseen is evicted. What decides whether it may be offered, such as its first
sight, is remembered for 90 days more, so that it cannot come back as new. Its number then goes to another article,
once no history or counter names it.
"""

import re
from collections.abc import Container, Iterator

from msgspec.structs import astuple, replace

from edgerec.catalogue.addresses import url_key
from edgerec.catalogue.article import Article, Description
from edgerec.catalogue.recency import RecencyIndex
from edgerec.domain.events import ArticleUpdate, Event
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY, MAX_SKEW
from edgerec.kernels.articles import NEVER, ArticleColumns
from edgerec.kernels.keys import context_key, key_of, label_key, section_key
from edgerec.kernels.lru import LruOrder

REMEMBER_FOR = 90 * DAY
REMEMBERED_PER_ARTICLE = 5
# The journal has the whole text; memory holds the lead.
LEAD_LENGTH = 2000
# Bounds the pause when many are due to be forgotten at once.
_FORGOTTEN_PER_SWEEP = 200
_STATED = [
    name
    for name in ArticleUpdate.__struct_fields__
    if name not in (*Event.__struct_fields__, "article", "aliases", "seen_at", "is_provisional")
]
_is_web_address = re.compile(r"https?://|/", re.I).match
# What survives ORP's round trip through a 64-bit integer.
_is_orp_id = re.compile(r"[1-9][0-9]{0,17}").fullmatch


class Catalogue(Stateful):
    # By number. Row 0 is no article, and a free row has an empty id.
    ids: Kept[list[str]]
    descriptions: Kept[list[Description]]
    columns: Kept[ArticleColumns]
    # The evicted, in order of last sight.
    remembered: Kept[LruOrder]
    free_numbers: Kept[list[int]]
    evictions: Kept[int]
    # Articles that expired before this have left the recency index.
    expired_until: Kept[int]

    def __init__(self, settings: PublisherSettings) -> None:
        self.ids, self.descriptions = [""], [Description()]
        self.columns, self.remembered = ArticleColumns(self.ids), LruOrder()
        self.free_numbers = []
        self.evictions = self.expired_until = 0
        # By id, the remembered too.
        self.numbers: dict[str, int] = {}
        self.recency = RecencyIndex(self.columns)
        # Those with a new publish time, or back from eviction, until the indexes by that time have been told.
        self.redated: list[int] = []
        self._by_url: dict[str, int] = {}
        self._size = settings.max_articles

    def restored(self) -> None:
        self.numbers = {id: article for article, id in enumerate(self.ids) if id}
        for article in self.columns.held.members():
            self._index(article)
            if url := self.descriptions[article].url:
                self._by_url[url_key(url)] = article

    def __len__(self) -> int:
        return self.columns.held.size

    def __iter__(self) -> Iterator[str]:
        """The ids, in order of last sight."""
        return map(self.ids.__getitem__, self.columns.held.members())

    def __contains__(self, article_id: str) -> bool:
        return self.columns.held.has(self.numbers.get(article_id, 0))

    def get(self, article_id: str) -> Article | None:
        return self.article(self.numbers[article_id]) if article_id in self else None

    def article(self, article: int) -> Article:
        columns = self.columns
        published, expiry = columns.publish_time(article), columns.expiry_times[article]
        return Article(
            *astuple(self.descriptions[article]),
            id=self.ids[article],
            number=article,
            publish_time=published,
            first_seen=columns.first_seen[article],
            published_at=published if columns.is_dated[article] else None,
            expires_at=None if expiry == NEVER else expiry,
            recommendable=bool(columns.is_recommendable[article]),
            premium=columns.premium(article),
            video=columns.video(article),
            views=columns.views[article],
        )

    def description_of(self, article_id: str) -> Description:
        """An empty one if the article is unknown."""
        return self.descriptions[self.numbers.get(article_id, 0)]

    def publish_time_of(self, article_id: str) -> int:
        return self.columns.publish_time(self.numbers[article_id])

    def resolve(self, article_id: str | None) -> tuple[int, int]:
        """An article's number, or for an unknown one 0 and the key that it would have."""
        article = self.numbers.get(article_id, 0) if article_id else 0
        return article, 0 if article or not article_id else key_of(article_id)

    def identify(self, id_or_url: str) -> str:
        """A page knows its address, and seldom its id."""
        return id_or_url if id_or_url in self else self.ids[self._by_url.get(url_key(id_or_url), 0)] or id_or_url

    def is_up_to_date(self, update: ArticleUpdate) -> bool:
        """Whether the update would change nothing."""
        known, lead = self.get(update.article), replace(update, text=update.text and update.text[:LEAD_LENGTH])
        if known is None or not all(getattr(lead, name) in (None, getattr(known, name)) for name in _STATED):
            return False
        return known.described_at > 0 and known.first_seen <= (update.seen_at or known.first_seen)

    def see(self, article_id: str, time: int) -> int:
        """The number of the article that an event names. A new one is added."""
        article = self.numbers.get(article_id, 0)
        if self.columns.see(article, time):
            return article
        if article:
            self.recency.discard(article)
            self.remembered.discard(article)
            self._set_dates(article, time, None)
            self.redated.append(article)
        else:
            article = self.add(article_id, time)
        self.columns.held.touch(article)
        self.columns.see(article, time)
        self._index(article)
        return article

    def add(self, article_id: str, time: int) -> int:
        """A row that is neither held nor remembered yet."""
        if not self.free_numbers:
            self.free_numbers.append(len(self.ids))
            self.ids.append("")
            self.descriptions.append(self.descriptions[0])
        article = self.numbers[article_id] = self.free_numbers.pop()
        self.ids[article], self.descriptions[article] = article_id, self.descriptions[0]
        self.columns.add(article, key_of(article_id), time, bool(_is_orp_id(article_id)))
        return article

    def describe(self, update: ArticleUpdate) -> int:
        article = self.see(update.article, update.time)
        known = self.descriptions[article]
        if update.time < known.described_at:
            # It is late, so it may only fill in what the newer ones left out.
            whole = self.article(article)
            update = replace(update, **{name: None for name in _STATED if _is_stated(whole, name)})
        self.edit(article, described_at=max(known.described_at, update.time))
        if update.url:
            self._forget_url(article)
            self._by_url[url_key(update.url)] = article
        self.recency.discard(article)
        self.write(article, update)
        self._index(article)
        return article

    def write(self, article: int, update: ArticleUpdate) -> None:
        """Puts what an update states into a row that is not in the recency index."""
        known, columns, stated = self.descriptions[article], self.columns, dict[str, object]()
        flags = known.stated_flags
        for name in _STATED:
            value = getattr(update, name)
            if isinstance(value, bool):
                getattr(columns, f"is_{name}")[article] = value
                flags += () if name in flags else (name,)
            elif value is not None and hasattr(known, name):
                stated[name] = value
        if update.text is not None:
            stated |= {"text": update.text[:LEAD_LENGTH], "length": len(update.text)}
        known = self.edit(article, stated_flags=flags, **stated)
        if update.category is not None:
            self._set_category(article, update.category, is_guessed=False)
        if update.expires_at is not None:
            columns.expiry_times[article] = update.expires_at
        columns.is_drawable[article] = bool(known.title and _is_web_address(known.url or ""))
        self._set_dates(article, update.seen_at, update.published_at)

    def edit(self, article: int, **changes: object) -> Description:
        """Changes fields of its description that no column or index follows."""
        known = self.descriptions[article] = replace(self.descriptions[article], **changes).shared()
        return known

    def backdate(self, time: int) -> None:
        for article_id in list(self):
            article = self.see(article_id, time)
            self.edit(article, described_at=min(self.descriptions[article].described_at, time))

    def categorise(self, article: int, category: str | None, is_guessed: bool = False) -> None:
        self.recency.discard(article)
        self._set_category(article, category, is_guessed)
        self._index(article)

    def label(self, article: int, labels: tuple[str, ...]) -> None:
        self.edit(article, labels=labels)
        self.columns.set_labels(article, list(map(label_key, labels)))

    def evict_surplus(self, spared: Container[str | None]) -> Iterator[int]:
        """Yields each article as it goes."""
        held = self.columns.held
        for _ in range(held.size - self._size):
            article = held.oldest()
            if self.ids[article] in spared:
                held.touch(article)
                continue
            yield article
            self._forget_url(article)
            self.recency.discard(article)
            held.discard(article)
            self.remembered.touch(article)
            self.edit(article, title=None, text=None, url=None, image=None)
            self.columns.is_drawable[article] = False
            self.evictions += 1
            # Twice, to make up for those that had to stay.
            for _ in range(min(self.remembered.size - self._size * REMEMBERED_PER_ARTICLE, 2)):
                self._forget_oldest()

    def sweep(self, now: int) -> None:
        for _ in range(min(self.remembered.size, _FORGOTTEN_PER_SWEEP)):
            if self.columns.last_seen[self.remembered.oldest()] >= now - REMEMBER_FOR:
                break
            self._forget_oldest()
        self.expired_until = now - MAX_SKEW
        self.recency.drop_expired(self.expired_until)

    def _forget_oldest(self) -> None:
        article = self.remembered.oldest()
        if self.columns.references[article]:
            self.remembered.touch(article)
            return
        self.remembered.discard(article)
        del self.numbers[self.ids[article]]
        self.ids[article], self.descriptions[article] = "", self.descriptions[0]
        self.columns.clear(article)
        self.free_numbers.append(article)

    def _set_category(self, article: int, category: str | None, is_guessed: bool) -> None:
        self.edit(article, category=category, category_is_guessed=is_guessed)
        self.columns.categories[article], self.columns.sections[article] = context_key(category), section_key(category)

    def _set_dates(self, article: int, seen_at: int | None, published_at: int | None) -> None:
        columns = self.columns
        before = columns.publish_time(article)
        if seen_at is not None:
            columns.first_seen[article] = min(columns.first_seen[article], seen_at)
        if published_at is not None:
            columns.publish_times[article], columns.is_dated[article] = published_at, True
        elif not columns.is_dated[article]:
            columns.publish_times[article] = columns.first_seen[article]
        if columns.publish_time(article) != before:
            self.redated.append(article)

    def _index(self, article: int) -> None:
        """Withdrawn and expired articles stay out, so that no lookup has to step over them."""
        if self.columns.is_recommendable[article] and self.columns.expiry_times[article] >= self.expired_until:
            self.recency.add(article)

    def _forget_url(self, article: int) -> None:
        url = self.descriptions[article].url
        if url and self._by_url.get(url_key(url)) == article:
            del self._by_url[url_key(url)]


def _is_stated(article: Article, name: str) -> bool:
    value = getattr(article, name)
    if isinstance(value, bool):
        return name in article.stated_flags
    return value not in (None, ()) and not (name == "category" and article.category_is_guessed)
