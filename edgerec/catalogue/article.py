"""What the article table knows of one article."""

import re
from functools import lru_cache

from msgspec import Struct

# In a by-line.
names_in = re.compile(r",|;| & | and | und ").split


class Description(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The part of a row that no kernel reads."""

    category: str | None = None
    title: str | None = None
    summary: str | None = None
    author: str | None = None
    text: str | None = None
    url: str | None = None
    image: str | None = None
    tags: tuple[str, ...] = ()
    source: str | None = None
    language: str | None = None
    # Which of its flags an event has set, and `seen_at` if it has one; the others are only at their defaults.
    stated_flags: tuple[str, ...] = ()
    category_is_guessed: bool = False
    labels: tuple[str, ...] = ()
    # Characters of text, and readers' shares.
    length: int = 0
    shares: int = 0
    # The time of its newest `article` event, or 0 if there has been only traffic.
    described_at: int = 0
    # The fields that were read from its page. "id" is among them until a sender describes it.
    page_fields: tuple[str, ...] = ()
    # The title on its page when that was last read, which may differ from a sender's.
    page_title: str | None = None
    # The tags that there was no room for in `tags`; see tags.py.
    tag_keys: bytes = b""

    @property
    def is_read(self) -> bool:
        return self.page_title is not None

    @property
    def is_sent(self) -> bool:
        """Whether a feed, an import or the API has described it."""
        return self.described_at > 0 and "id" not in self.page_fields

    @property
    def other_sections(self) -> tuple[str, ...]:
        """A feed lists its categories as tags, and any of them may be what a rule calls the category."""
        is_listed = self.category is None or self.category_is_guessed or self.category in self.tags
        return self.tags if is_listed else ()

    @property
    def authors(self) -> list[str]:
        """The by-line, and each name in it."""
        return list(dict.fromkeys([self.author, *names_in(self.author)])) if self.author else []

    def shared(self) -> "Description":
        """Articles that are known only from traffic are alike within a category, so they share one."""
        return self if self.described_at else _first_equal(self)


@lru_cache(maxsize=4096)
def _first_equal(description: Description) -> Description:
    return description


class Article(Description, frozen=True, kw_only=True):
    """A whole row, read out for people."""

    id: str
    number: int
    # When its age starts: `published_at`, or else `first_seen`.
    publish_time: int
    first_seen: int
    published_at: int | None
    expires_at: int | None
    recommendable: bool
    premium: bool
    video: bool
    gone: bool
    # Those that count in rankings.
    views: int
