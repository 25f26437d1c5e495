"""A request for a list, and its answer. A request is journalled, so its fields keep their names."""

from operator import attrgetter
from typing import ClassVar, Literal

from msgspec import Struct


class Request(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What should this reader open next?"""

    # Fields that the server fills in.
    INTERNAL: ClassVar = ("articles", "numeric_ids", "drawable", "is_public", "seed")

    reader: str | None = None
    article: str | None = None
    limit: int = 6
    strategy: str | None = None
    exclude: tuple[str, ...] = ()
    widget: str | None = None
    category: str | None = None
    device: str | None = None
    region: str | None = None
    referrer: str | None = None
    team: str | None = None
    # One section's feed: only articles with this label.
    tag: str | None = None
    # Only articles that are, or are not, behind the paywall; in this language; by this author.
    premium: bool | None = None
    language: str | None = None
    author: str | None = None
    # How far back `most-read` and `deeply-read` look, such as "7d".
    window: str | None = None
    explain: bool = False
    # An editor's selection, to be put in order.
    articles: tuple[str, ...] | None = None
    # ORP can carry no other kind of id.
    numeric_ids: bool = False
    # The widget can draw only articles with a title and a web address.
    drawable: bool = False
    # Anyone may have asked, so the answer must not tell what a single reader read.
    is_public: bool = False
    # Tells apart anonymous requests that are alike in all else, for whatever is left to chance.
    seed: int = 0


class StoryMate(Struct, gc=False):
    """Another article on the same story."""

    id: str
    title: str | None
    url: str | None
    source: str | None


class Offer(Struct, omit_defaults=True, gc=False):
    """One slot of an answer."""

    id: str
    score: float
    reason: str
    title: str | None
    url: str | None
    image: str | None
    # The strategy had no evidence for it.
    filler: bool = False
    # A guessed category is left out.
    category: str | None = None
    published_at: str | None = None
    summary: str | None = None
    author: str | None = None
    premium: bool | None = None
    signals: dict[str, float] | None = None
    # The other articles of its story.
    sources: list[StoryMate] | None = None
    # The name under which it was given to be ranked, if that is not its id.
    given: str | None = None


class LeftOut(Struct, gc=False):
    id: str
    reason: Literal["blocked", "unrecommendable", "gone", "expired", "embargoed", "repeated"]


_id_of = attrgetter("id")


class Answer(Struct, frozen=True, gc=False):
    """`filler` counts the offers that did not come from the strategy."""

    strategy: str
    offers: list[Offer]
    filler: int = 0
    # The label of the experiment's arm, if there is one.
    arm: str | None = None
    # The `fingerprint` of each article, joined.
    fingerprints: str = ""
    # Of a given list.
    left_out: tuple[LeftOut, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(map(_id_of, self.offers))
