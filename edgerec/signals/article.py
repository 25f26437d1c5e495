"""What is known of one article."""

from msgspec import Struct


class Article(Struct, omit_defaults=True, gc=False):
    id: str
    first_seen: int
    last_seen: int
    published_at: int | None = None
    expires_at: int | None = None
    recommendable: bool = True
    category: str | None = None
    title: str | None = None
    text: str | None = None
    url: str | None = None
    image: str | None = None
    tags: tuple[str, ...] = ()
    source: str | None = None
    language: str | None = None
    premium: bool = False
    video: bool = False
    # Which of its three flags an event has set; the others are only at their defaults.
    stated_flags: tuple[str, ...] = ()
    category_is_guessed: bool = False
    labels: tuple[str, ...] = ()
    # Characters of text, and readers' shares.
    length: int = 0
    shares: int = 0
    # Those that count in rankings.
    views: int = 0
    # The time of its newest `article` event, or 0 if there has been only traffic.
    described_at: int = 0
    # Which cells of the age table count it as a page.
    age_marks: int = 0

    @property
    def born(self) -> int:
        """When its age starts."""
        return self.first_seen if self.published_at is None else self.published_at
