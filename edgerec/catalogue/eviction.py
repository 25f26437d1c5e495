"""Which row leaves a full article table, and which of the evicted is forgotten. Bounds hold in rows and in bytes.

Bare ids, which only traffic has named, go first. A withdrawal is forgotten last, and never for its age.
"""

from collections.abc import Iterator

from edgerec.catalogue.article import Description
from edgerec.domain.settings import PublisherSettings
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.lru import LruOrder

REMEMBERED_PER_ARTICLE = 5
# The evicted may take this share of `max_article_bytes`.
REMEMBERED_SHARE = 0.25
# Bare ids may always have this much room, as a story's first views come before its description.
BARE_SHARE, LEAST_BARE = 0.01, 3
# Bounds the pause after one large article, and when many are due to be forgotten at once.
_EVICTED_FOR_BYTES, _FORGOTTEN_PER_SWEEP = 32, 200
# What a string takes in memory besides its characters, roughly.
_STRING_BYTES = 60


def size_of(article_id: str, aliases: list[str], known: Description) -> int:
    strings = [article_id, *aliases, *known.tags, *known.labels]
    if known.described_at:
        strings += filter(None, (known.title, known.summary, known.author, known.text, known.url, known.image))
        strings += filter(None, (known.page_title, known.source, known.language))
    if known.category:
        strings.append(known.category)
    # A key is held twice: in the description, and in the column of labels.
    return len("".join(strings).encode(errors="replace")) + _STRING_BYTES * len(strings) + 2 * len(known.tag_keys)


class Eviction:
    """All of it follows from the table, so a snapshot holds none of it."""

    def __init__(self, settings: PublisherSettings, columns: ArticleColumns, remembered: LruOrder) -> None:
        self._settings, self._columns, self._remembered = settings, columns, remembered
        # The remembered that are bare, described and withdrawn, each in order of last sight.
        self._tiers = LruOrder(), LruOrder(), LruOrder()
        self._held_bytes = self._remembered_bytes = 0
        self.is_over_bytes = False

    def restore(self, descriptions: list[Description]) -> None:
        """For a new instance, of a table that has rows."""
        columns = self._columns
        for article in columns.held.members():
            if not descriptions[article].described_at:
                columns.bare.touch(article)
            self._held_bytes += columns.sizes[article]
        for article in self._remembered.members():
            self._tier_of(article, descriptions[article]).touch(article)
            self._remembered_bytes += columns.sizes[article]
        self._count(0, 0)

    def hold(self, article: int, known: Description) -> None:
        self.release(article)
        self._columns.held.touch(article)
        if not known.described_at:
            self._columns.bare.touch(article)
        self._count(self._columns.sizes[article], 0)

    def remember(self, article: int, known: Description) -> None:
        self.release(article)
        self._remembered.touch(article)
        self._tier_of(article, known).touch(article)
        self._count(0, self._columns.sizes[article])

    def release(self, article: int) -> None:
        """It is then neither held nor remembered."""
        columns = self._columns
        if columns.held.has(article):
            columns.held.discard(article)
            columns.bare.discard(article)
            self._count(-columns.sizes[article], 0)
        elif self._remembered.has(article):
            for order in (self._remembered, *self._tiers):
                order.discard(article)
            self._count(0, -columns.sizes[article])

    def resize(self, article: int, size: int) -> None:
        change, self._columns.sizes[article] = size - self._columns.sizes[article], size
        self._count(change * self._columns.held.has(article), change * self._remembered.has(article))

    def surplus(self) -> Iterator[int]:
        """The caller evicts each, or holds it anew."""
        held, bare, last_seen = self._columns.held, self._columns.bare, self._columns.last_seen
        most = self._settings.max_articles
        for _ in range(held.size - most):
            is_crowded = bare.size > max(BARE_SHARE * most, LEAST_BARE)
            # An archive that nobody reads must not leave new articles short of room.
            is_stale = last_seen[held.oldest()] < last_seen[bare.oldest()] - self._settings.max_age
            yield bare.oldest() if is_crowded and not is_stale else held.oldest()
        for _ in range(_EVICTED_FOR_BYTES):
            if not self.is_over_bytes:
                return
            yield held.oldest()

    def overflow(self) -> Iterator[int]:
        """Those to forget after an eviction: two, to make up for those that had to stay."""
        settings = self._settings
        for _ in range(2):
            is_over_bytes = self._remembered_bytes > REMEMBERED_SHARE * settings.max_article_bytes
            if not is_over_bytes and self._remembered.size <= REMEMBERED_PER_ARTICLE * settings.max_articles:
                return
            yield next(tier for tier in self._tiers if tier.size).oldest()

    def unseen_since(self, time: int) -> Iterator[int]:
        for tier in self._tiers[:2]:
            for _ in range(min(tier.size, _FORGOTTEN_PER_SWEEP)):
                if self._columns.last_seen[tier.oldest()] >= time:
                    break
                yield tier.oldest()

    def _tier_of(self, article: int, known: Description) -> LruOrder:
        is_withdrawn = self._columns.is_gone[article] or not self._columns.is_recommendable[article]
        return self._tiers[2 if is_withdrawn else bool(known.described_at)]

    def _count(self, held: int, remembered: int) -> None:
        self._held_bytes += held
        self._remembered_bytes += remembered
        self.is_over_bytes = self._held_bytes > (1 - REMEMBERED_SHARE) * self._settings.max_article_bytes
