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


class _Tier:
    """Rows in order of last sight, and their bytes."""

    def __init__(self, order: LruOrder | None = None) -> None:
        self.order, self.bytes = order or LruOrder(), 0


class Eviction:
    """All of it follows from the table, so a snapshot holds none of it."""

    def __init__(self, settings: PublisherSettings, columns: ArticleColumns, remembered: LruOrder) -> None:
        self._settings, self._columns, self._remembered = settings, columns, remembered
        self._held = _Tier(columns.held)
        # The remembered.
        self._bare, self._described, self._withdrawn = _Tier(), _Tier(), _Tier()
        self._most_held_bytes = (1 - REMEMBERED_SHARE) * settings.max_article_bytes
        self.is_over_bytes = False

    def restore(self, descriptions: list[Description]) -> None:
        """For a new instance, of a table that has rows."""
        for article in self._columns.held.members():
            self._put(self._held, article, descriptions[article])
        for article in self._remembered.members():
            self._put(self._tier_for(article, descriptions[article]), article, descriptions[article])

    def hold(self, article: int, known: Description) -> None:
        self.release(article)
        self._put(self._held, article, known)

    def remember(self, article: int, known: Description) -> None:
        self.release(article)
        self._remembered.touch(article)
        self._put(self._tier_for(article, known), article, known)

    def release(self, article: int) -> None:
        """It is then neither held nor remembered."""
        if tier := self._tier_with(article):
            for order in (tier.order, self._columns.bare, self._remembered):
                order.discard(article)
            self._count(tier, -self._columns.sizes[article])

    def resize(self, article: int, size: int) -> None:
        if tier := self._tier_with(article):
            self._count(tier, size - self._columns.sizes[article])
        self._columns.sizes[article] = size

    def surplus(self) -> Iterator[int]:
        """The caller evicts each, or holds it anew."""
        for _ in range(self._columns.held.size - self._settings.max_articles):
            yield self._next_to_leave()
        for _ in range(_EVICTED_FOR_BYTES):
            if not self.is_over_bytes:
                return
            yield self._next_to_leave()

    def overflow(self, evicted: int) -> Iterator[int]:
        """Those to forget after an eviction. A tier has the room that those which outlast it leave."""
        rows = REMEMBERED_PER_ARTICLE * self._settings.max_articles
        room = REMEMBERED_SHARE * self._settings.max_article_bytes
        # So many have had to stay that its turn would be long in coming.
        if any(tier.bytes > 2 * room and tier.order.has(evicted) for tier in (self._described, self._bare)):
            yield evicted
        for tier in (self._withdrawn, self._described, self._bare):
            # Twice, to make up for those that had to stay.
            for _ in range(2):
                if not (tier.order.size and (tier.order.size > rows or tier.bytes > room)):
                    break
                yield tier.order.oldest()
            rows, room = rows - tier.order.size, room - tier.bytes

    def unseen_since(self, time: int) -> Iterator[int]:
        for order in (self._bare.order, self._described.order):
            for _ in range(min(order.size, _FORGOTTEN_PER_SWEEP)):
                if self._columns.last_seen[order.oldest()] >= time:
                    break
                yield order.oldest()

    def _next_to_leave(self) -> int:
        held, bare, last_seen = self._columns.held, self._columns.bare, self._columns.last_seen
        is_crowded = bare.size > max(BARE_SHARE * min(held.size, self._settings.max_articles), LEAST_BARE)
        # An archive that nobody reads must not leave new articles short of room.
        is_stale = last_seen[held.oldest()] < last_seen[bare.oldest()] - self._settings.max_age
        return bare.oldest() if is_crowded and not is_stale else held.oldest()

    def _tier_for(self, article: int, known: Description) -> _Tier:
        if self._columns.is_gone[article] or not self._columns.is_recommendable[article]:
            return self._withdrawn
        return self._described if known.described_at else self._bare

    def _tier_with(self, article: int) -> _Tier | None:
        if self._held.order.has(article):
            return self._held
        if not self._remembered.has(article):
            return None
        return next((tier for tier in (self._bare, self._described, self._withdrawn) if tier.order.has(article)), None)

    def _put(self, tier: _Tier, article: int, known: Description) -> None:
        tier.order.touch(article)
        if tier is self._held and not known.described_at:
            self._columns.bare.touch(article)
        self._count(tier, self._columns.sizes[article])

    def _count(self, tier: _Tier, change: int) -> None:
        tier.bytes += change
        self.is_over_bytes = self._held.bytes > self._most_held_bytes
