"""Events: all that happens to a publisher.

They are immutable. The field names are also the journal's format, so a field may be added,
with a default, but never renamed.
"""

from hashlib import blake2b
from typing import ClassVar, Literal

from msgspec import Struct

from edgerec.domain.requests import Answer, Request
from edgerec.domain.rules import Rule

# The `time` of an event or request that came without one, until the clock stamps it.
UNSTAMPED = 0

Action = Literal["finish", "like", "share"]


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False, tag_field="type"):
    # Fields that the server fills in. A sender cannot claim a click for a strategy: only a signed request id does that.
    INTERNAL: ClassVar = ("strategy", "arm", "requests", "is_provisional", "is_from_page", "gone")

    publisher: str
    time: int = UNSTAMPED
    event_id: str | None = None


class ArticleUpdate(Event, frozen=True, kw_only=True, tag="article"):
    """An article was published or changed. A field that is None keeps its value."""

    article: str
    # Other names of the same article: guids and addresses.
    aliases: tuple[str, ...] | None = None
    title: str | None = None
    summary: str | None = None
    author: str | None = None
    text: str | None = None
    url: str | None = None
    image: str | None = None
    category: str | None = None
    tags: tuple[str, ...] | None = None
    source: str | None = None
    language: str | None = None
    published_at: int | None = None
    expires_at: int | None = None
    # It existed by then, which counts as its first sight.
    seen_at: int | None = None
    premium: bool | None = None
    video: bool | None = None
    recommendable: bool | None = None
    # It came with no time to an events clock that had none yet, so its `time` is only the machine's.
    is_provisional: bool = False
    # It was read from the article's page, and so yields to what a sender has stated.
    is_from_page: bool = False
    # Whether that page has been taken off the site.
    gone: bool | None = None


class View(Event, frozen=True, kw_only=True, tag="view"):
    """A page was opened; `previous` is the article that it was reached from."""

    article: str
    reader: str | None = None
    previous: str | None = None
    category: str | None = None
    device: str | None = None
    region: str | None = None
    referrer: str | None = None
    team: str | None = None
    # ORP's keyword ids and weights, for an article that has no text.
    vector: dict[str, float] | None = None


class Shown(Event, frozen=True, kw_only=True, tag="shown"):
    """Teasers were displayed, in this order. `strategy` and `arm` are filled in as for a click."""

    articles: tuple[str, ...]
    widget: str | None = None
    reader: str | None = None
    device: str | None = None
    request_id: str | None = None
    team: str | None = None
    strategy: str | None = None
    arm: str | None = None


class Click(Event, frozen=True, kw_only=True, tag="click"):
    """A teaser was clicked. The server fills in `strategy` and `arm` when the `request_id` is one that it signed."""

    article: str
    reader: str | None = None
    previous: str | None = None
    widget: str | None = None
    position: int | None = None
    device: str | None = None
    request_id: str | None = None
    team: str | None = None
    strategy: str | None = None
    arm: str | None = None
    # In a bandit's arm: how many requests of this kind of reader each arm had answered by then.
    requests: dict[str, int] | None = None


class Engage(Event, frozen=True, kw_only=True, tag="engage"):
    """A stronger vote than a view."""

    article: str
    reader: str | None = None
    action: Action = "finish"
    seconds: float | None = None


class Interest(Event, frozen=True, kw_only=True, tag="interest"):
    """A reader follows (weight above 0) or mutes (below 0) a topic."""

    tag: str
    reader: str | None = None
    weight: float = 1.0


class Served(Event, frozen=True, kw_only=True, tag="served"):
    """A request and our answer. In another system's log it is the request alone, with no `strategy`."""

    request: Request
    strategy: str | None = None
    articles: tuple[str, ...] = ()
    filler: int = 0
    arm: str | None = None
    probabilities: tuple[float, ...] | None = None
    request_id: str | None = None


def as_served(publisher: str, time: int, request: Request, answer: Answer, request_id: str | None = None) -> Served:
    return Served(
        publisher=publisher,
        time=time,
        request=request,
        strategy=answer.strategy,
        articles=answer.ids,
        filler=answer.filler,
        arm=answer.arm,
        probabilities=answer.probabilities,
        request_id=request_id,
    )


class ServedCounts(Event, frozen=True, kw_only=True, tag="served-counts"):
    """What one replica has served of late, in place of its `served` events."""

    strategies: dict[str, int] = {}
    slots: int = 0
    filler: int = 0
    # For each request in an experiment: the arm's label, the reader, the page (which nothing reads) and the time.
    in_arms: list[tuple[str, str | None, str | None, int]] = []


class Credit(Event, frozen=True, kw_only=True, tag="credit"):
    """A click with no request id, earlier in the log, was on a list that one replica served."""

    strategy: str
    arm: str | None = None
    reader: str | None = None
    team: str | None = None


class RuleChange(Event, frozen=True, kw_only=True, tag="rule"):
    """A rule was added, or the one with the id `removes` was lifted."""

    rule: Rule | None = None
    removes: str | None = None
    author: str | None = None


class Erasure(Event, frozen=True, kw_only=True, tag="erasure"):
    """A reader was erased. The record holds only their `reader_hash`."""

    hash: str


def reader_hash(publisher: str, reader: str) -> str:
    return blake2b(f"{publisher}\0{reader}".encode(errors="replace"), digest_size=16).hexdigest()


AnyEvent = (
    ArticleUpdate | View | Shown | Click | Engage | Interest | Served | ServedCounts | Credit | RuleChange | Erasure
)
