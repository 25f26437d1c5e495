"""One publisher's article table. An article gets a number at its first mention, and its names all lead to that.

Past `max_articles` or `max_article_bytes` one is evicted (eviction.py). What decides whether it may be offered, such as
its first sight, is remembered for 90 days more, so that it cannot come back as new. Its number then goes to another
article, once no history or counter names it.
"""

import re
from collections.abc import Container, Iterator

import numpy as np
from msgspec.structs import astuple, replace

from edgerec.catalogue.addresses import is_address, without_tracking
from edgerec.catalogue.article import Article, Description
from edgerec.catalogue.eviction import Eviction, size_of
from edgerec.catalogue.names import Names, is_same_name
from edgerec.catalogue.recency import RecencyIndex
from edgerec.catalogue.tags import split_tags, unpacked
from edgerec.catalogue.titles import TitleIndex
from edgerec.catalogue.updates import STATED, claims, gaps_filled_by, is_stated
from edgerec.domain.events import UNSTAMPED, ArticleUpdate
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY, MAX_SKEW
from edgerec.kernels.articles import NEVER, ArticleColumns
from edgerec.kernels.keys import author_key, context_key, key_of, label_key, section_key
from edgerec.kernels.lru import LruOrder

REMEMBER_FOR = 90 * DAY
# The journal has the whole text; memory holds the lead.
LEAD_LENGTH = 2000
_LARGE_BYTES, _LONG_ID_BYTES = 2000, 500
_EVICTED = ("title", "summary", "author", "text", "url", "image", "page_title")
# What survives ORP's round trip through a 64-bit integer.
_is_orp_id = re.compile(r"[1-9][0-9]{0,17}").fullmatch


class Catalogue(Stateful):
    # By number. Row 0 is no article, and a free row has an empty id.
    ids: Kept[list[str]]
    descriptions: Kept[list[Description]]
    columns: Kept[ArticleColumns]
    names: Kept[Names]
    # The evicted, in order of last sight.
    remembered: Kept[LruOrder]
    free_numbers: Kept[list[int]]
    evictions: Kept[int]
    # Articles that expired before this have left the recency index.
    expired_until: Kept[int]

    def __init__(self, settings: PublisherSettings) -> None:
        self.ids, self.descriptions = [""], [Description()]
        self.columns, self.remembered = ArticleColumns(self.ids), LruOrder()
        self.names, self.free_numbers = Names(), []
        self.evictions = self.expired_until = 0
        # By id, the remembered too.
        self.numbers: dict[str, int] = {}
        self.recency = RecencyIndex(self.columns)
        self.titles = TitleIndex(self.descriptions)
        # Those with a new publish time, or back from eviction, until the indexes by that time have been told.
        self.redated: list[int] = []
        self._settings = settings
        self.eviction = Eviction(settings, self.columns, self.remembered)

    def restored(self) -> None:
        self.numbers = {id: article for article, id in enumerate(self.ids) if id}
        for article in self.columns.held.members():
            self._index(article)
        for article in self.numbers.values():
            if not self.columns.sizes[article]:
                self._measure(article)
        self.eviction = Eviction(self._settings, self.columns, self.remembered)
        self.eviction.restore(self.descriptions)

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
            gone=bool(columns.is_gone[article]),
            views=columns.views[article],
        )

    def description_of(self, name: str) -> Description:
        """An empty one if the article is unknown."""
        return self.descriptions[self.find(name)]

    def publish_time_of(self, article_id: str) -> int:
        return self.columns.publish_time(self.numbers[article_id])

    def find(self, name: str) -> int:
        """The number of the article with this id, guid or address, or 0."""
        return self.numbers.get(name) or self.names.find(name)

    def resolve(self, name: str | None) -> tuple[int, int]:
        """An article's number, or for an unknown one 0 and the key that it would have."""
        article = (self.numbers.get(name) or self.names.find(name)) if name else 0
        return article, 0 if article or not name else key_of(_first_id(name))

    def identify(self, name: str) -> str:
        """The id of the article that this names, or the name itself."""
        return self.ids[self.find(name)] or name

    def has_any(self, key: int) -> bool:
        """Whether an article has the section or the label with this key."""
        return key in np.asarray(self.columns.sections) or key in np.asarray(self.columns.labels)

    def is_up_to_date(self, update: ArticleUpdate) -> bool:
        """Whether the update would change nothing."""
        article = self.find(update.article)
        if not self.columns.held.has(article) or any(self.find(name) != article for name in claims(update)):
            return False
        known, given, update = self.article(article), update.title, self._applicable(article, update)
        tags, tag_keys = (None, known.tag_keys) if update.tags is None else split_tags(update.tags)
        lead = replace(update, text=update.text and update.text[:LEAD_LENGTH], tags=tags)
        is_same = all(getattr(lead, name) in (None, getattr(known, name)) for name in STATED)
        is_same = is_same and tag_keys == known.tag_keys
        is_heard = given in (None, known.page_title) if update.is_from_page else known.is_sent
        return is_same and is_heard and known.first_seen <= (update.seen_at or known.first_seen)

    def see(self, name: str, time: int) -> int:
        """The number of the article that an event names. A new one is added."""
        article = self.numbers.get(name) or self._find_or_add(name, time)
        if self.columns.see(article, time):
            return article
        self.recency.discard(article)
        self._set_dates(article, time, None)
        self.redated.append(article)
        return self._hold(article, time)

    def see_id(self, article_id: str, time: int) -> int:
        """The number of the row with this very id. A new one is added."""
        return (
            self.see(article_id, time) if article_id in self.numbers else self._hold(self.add(article_id, time), time)
        )

    def add(self, article_id: str, time: int) -> int:
        """A row that is neither held nor remembered yet."""
        if not self.free_numbers:
            self.free_numbers.append(len(self.ids))
            self.ids.append("")
            self.descriptions.append(self.descriptions[0])
        article = self.numbers[article_id] = self.free_numbers.pop()
        self.ids[article], self.descriptions[article] = article_id, self.descriptions[0]
        self.columns.add(article, key_of(article_id), time, bool(_is_orp_id(article_id)))
        if is_address(article_id) and not self.names.find(article_id):
            self.names.add(article, article_id)
        self._measure(article)
        return article

    def describe(self, article: int, update: ArticleUpdate) -> ArticleUpdate:
        """Returns the part of the update that was taken."""
        known, names, title = self.descriptions[article], claims(update), update.title
        update = self._applicable(article, update)
        stated = [name for name in STATED if getattr(update, name) is not None]
        if update.is_from_page:
            page_fields = dict.fromkeys([*known.page_fields, *([] if known.described_at else ["id"]), *stated])
            self.edit(
                article,
                described_at=known.described_at or update.time,
                page_fields=tuple(page_fields),
                page_title=title or known.page_title,
            )
        else:
            others = tuple(name for name in known.page_fields if name not in (*stated, "id"))
            self.edit(article, described_at=max(known.described_at, update.time), page_fields=others)
            if update.url and known.url and not is_same_name(update.url, known.url):
                update = replace(update, gone=False)
        for name in names:
            if name != self.ids[article] or is_address(name):
                self.names.add(article, name)
        self.recency.discard(article)
        self.write(article, update)
        self._index(article)
        self.eviction.hold(article, self.descriptions[article])
        return update

    def merge(self, old: int, new: int) -> None:
        """`new` takes the names of `old`, and what it lacks of its description. No counter may name `old` by now."""
        columns, lost, kept = self.columns, self.article(old), self.article(new)
        gaps = {name: getattr(lost, name) for name in STATED if is_stated(lost, name) and not is_stated(kept, name)}
        if kept.described_at:
            gaps["gone"] = lost.gone and kept.gone
        self.recency.discard(old)
        self.recency.discard(new)
        self.write(new, ArticleUpdate(publisher="", article=kept.id, **gaps))
        self._set_dates(new, lost.first_seen, None)
        inherited = [name for name in lost.page_fields if name in gaps and name not in kept.page_fields]
        self.edit(
            new,
            shares=kept.shares + lost.shares,
            described_at=max(kept.described_at, lost.described_at),
            page_fields=(*kept.page_fields, *inherited),
            page_title=kept.page_title or lost.page_title,
            stated_flags=tuple(dict.fromkeys(self.descriptions[new].stated_flags + lost.stated_flags)),
            length=lost.length if "text" in gaps else kept.length,
            tag_keys=lost.tag_keys if "tags" in gaps else kept.tag_keys,
        )
        self._index(new)
        columns.views[new] += columns.views[old]
        columns.age_marks[new] |= columns.age_marks[old]
        for name in (*self._unname(old), lost.id):
            self.names.add(new, name)
        self._measure(old)
        self._measure(new)
        if self.descriptions[new].described_at:
            columns.bare.discard(new)
        self._forget(old)

    def write(self, article: int, update: ArticleUpdate) -> None:
        """Puts what an update states into a row that is not in the recency index."""
        known, columns, stated = self.descriptions[article], self.columns, dict[str, object]()
        flags = known.stated_flags
        for name in STATED:
            value = getattr(update, name)
            if isinstance(value, bool):
                getattr(columns, f"is_{name}")[article] = value
                flags += () if name in flags else (name,)
            elif value is not None and hasattr(known, name):
                stated[name] = value
        if update.text is not None:
            stated |= {"text": update.text[:LEAD_LENGTH], "length": len(update.text)}
        if update.tags is not None:
            stated["tags"], stated["tag_keys"] = split_tags(update.tags)
        if update.seen_at is not None and "seen_at" not in flags:
            flags += ("seen_at",)
        known = self.edit(article, stated_flags=flags, **stated)
        if update.category is not None:
            self._set_category(article, update.category, is_guessed=False)
        if update.expires_at is not None:
            columns.expiry_times[article] = update.expires_at
        columns.is_drawable[article] = bool(known.title and is_address(known.url or ""))
        self._set_dates(article, update.seen_at, update.published_at)

    def edit(self, article: int, **changes: object) -> Description:
        """Changes fields of its description that no column or index follows."""
        known = self.descriptions[article] = replace(self.descriptions[article], **changes).shared()
        return known

    def restart_age(self, article: int, time: int) -> None:
        """Its first sight turns out to have had a wrong date."""
        self.recency.discard(article)
        self.columns.first_seen[article] = time
        self._set_dates(article, None, None)
        if self.columns.held.has(article):
            self._index(article)

    def backdate(self, time: int) -> None:
        self.expired_until = min(self.expired_until, time - MAX_SKEW)
        for article_id in list(self):
            article = self.see(article_id, time)
            # It may have left the index by a later time.
            self.recency.discard(article)
            self._index(article)
            self.edit(article, described_at=min(self.descriptions[article].described_at, time))

    def categorise(self, article: int, category: str | None, is_guessed: bool = False) -> None:
        self.recency.discard(article)
        self._set_category(article, category, is_guessed)
        self._index(article)

    def label(self, article: int, labels: tuple[str, ...]) -> None:
        known = self.edit(article, labels=labels)
        keys = [*map(label_key, labels), *map(section_key, known.other_sections), *map(author_key, known.authors)]
        keys += unpacked(known.tag_keys, with_sections=bool(known.other_sections))
        self.columns.set_labels(article, list(filter(None, keys)))
        self._measure(article)

    def evict_surplus(self, spared: Container[str | None]) -> Iterator[int]:
        """Yields each article as it goes."""
        for article in self.eviction.surplus():
            if self.ids[article] in spared:
                self.eviction.hold(article, self.descriptions[article])
                continue
            yield article
            self.recency.discard(article)
            if self.descriptions[article].described_at:
                kept = tuple(name for name in self.descriptions[article].page_fields if name not in _EVICTED)
                self.edit(article, page_fields=kept, **dict.fromkeys(_EVICTED))
                self._measure(article)
            self.columns.is_drawable[article] = False
            self.remember(article)
            self.evictions += 1
            for oldest in self.eviction.overflow(article):
                self._forget(oldest)

    def remember(self, article: int) -> None:
        self.eviction.remember(article, self.descriptions[article])

    def sweep(self, now: int, settled: int) -> None:
        """What cannot be brought back goes by `settled`, the time that has surely come."""
        for article in self.eviction.unseen_since(settled - REMEMBER_FOR):
            self._forget(article)
        self.expired_until = now - MAX_SKEW
        self.recency.drop_expired(self.expired_until)

    def _find_or_add(self, name: str, time: int) -> int:
        article = self.names.find(name)
        if not article:
            return self.see_id(_first_id(name), time)
        # One that was known by its path now has a host.
        self.names.add(article, name)
        if self.names.changed:
            self._measure(article)
        return article

    def _measure(self, article: int) -> None:
        aliases = self.names.aliases.get(article, [])
        self.eviction.resize(article, size_of(self.ids[article], aliases, self.descriptions[article]))

    def _hold(self, article: int, time: int) -> int:
        self.eviction.hold(article, self.descriptions[article])
        self.columns.see(article, time)
        self._index(article)
        return article

    def _applicable(self, article: int, update: ArticleUpdate) -> ArticleUpdate:
        known = self.descriptions[article]
        if update.is_from_page or UNSTAMPED < update.time < known.described_at:
            update = gaps_filled_by(update, self.article(article))
        # A feed may go on giving an address that the page has left.
        if not update.is_from_page and update.url and "url" in known.page_fields and self.find(update.url) == article:
            update = replace(update, url=None)
        return update

    def _unname(self, article: int) -> list[str]:
        """Returns the aliases that it had."""
        self.numbers.pop(self.ids[article], None)
        self.ids[article], self.descriptions[article] = "", self.descriptions[0]
        return self.names.pop(article)

    def _forget(self, article: int) -> None:
        if self.columns.references[article]:
            if self.columns.sizes[article] > _LARGE_BYTES:
                self._empty(article)
            self.remember(article)
            return
        self.eviction.release(article)
        self._unname(article)
        self.columns.clear(article)
        self.free_numbers.append(article)

    def _empty(self, article: int) -> None:
        """Its row must stay while a history or a counter names it, but not its text, nor a long id."""
        self.edit(article, tags=(), labels=(), tag_keys=b"", source=None, language=None)
        self._set_category(article, None, is_guessed=False)
        self.names.pop(article)
        stand_in = f"(forgotten {article})"
        if len(self.ids[article].encode(errors="replace")) > _LONG_ID_BYTES and stand_in not in self.numbers:
            self.numbers[stand_in] = self.numbers.pop(self.ids[article])
            self.ids[article] = stand_in
        self._measure(article)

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
        columns = self.columns
        if columns.is_recommendable[article] and columns.expiry_times[article] >= self.expired_until:
            self.recency.add(article)


def _first_id(name: str) -> str:
    """For an article that traffic names first."""
    return without_tracking(name) if is_address(name) else name
