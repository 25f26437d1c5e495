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

# `dwell` only reports engaged time, and is no vote.
Action = Literal["finish", "like", "share", "dwell"]


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False, tag_field="type"):
    # Fields that the server fills in. A sender cannot claim a click for a strategy: only a signed request id does that.
    INTERNAL: ClassVar = (
        *(
            "strategy",
            "arm",
            "requests",
            "is_provisional",
            "is_from_page",
            "gone",
        ),
        *("vote_weight", "is_crowded", "is_repeat", "is_timed"),
    )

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


class ReaderEvent(Event, frozen=True, kw_only=True):
    """Something that a reader did. The server weighs one from a page by its network address, which it does not keep."""

    reader: str | None = None
    # In rankings and experiments. Only an `engage` has other weights than 0 and 1.
    vote_weight: float = 1.0
    # Its address has sent more than one reader would.
    is_crowded: bool = False
    # Its address has viewed this article already, so it may be no further reader's.
    is_repeat: bool = False


class View(ReaderEvent, frozen=True, kw_only=True, tag="view"):
    """A page was opened; `previous` is the article that it was reached from."""

    article: str
    previous: str | None = None
    category: str | None = None
    device: str | None = None
    region: str | None = None
    referrer: str | None = None
    team: str | None = None
    # ORP's keyword ids and weights, for an article that has no text.
    vector: dict[str, float] | None = None


class Shown(ReaderEvent, frozen=True, kw_only=True, tag="shown"):
    """Teasers were displayed, in this order. `strategy` and `arm` are filled in as for a click."""

    articles: tuple[str, ...]
    widget: str | None = None
    device: str | None = None
    request_id: str | None = None
    team: str | None = None
    strategy: str | None = None
    arm: str | None = None


class Click(ReaderEvent, frozen=True, kw_only=True, tag="click"):
    """A teaser was clicked. The server fills in `strategy` and `arm` when the `request_id` is one that it signed."""

    article: str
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


class Engage(ReaderEvent, frozen=True, kw_only=True, tag="engage"):
    """A stronger vote than a view. `seconds` is the engaged time since this page view's last report."""

    article: str
    action: Action = "finish"
    seconds: float | None = None
    # An earlier event has timed this page view, so these seconds are no further read's.
    continued: bool = False
    # Whether its seconds count in rankings.
    is_timed: bool = True


class Interest(ReaderEvent, frozen=True, kw_only=True, tag="interest"):
    """A reader follows (weight above 0) or mutes (below 0) a topic."""

    tag: str
    weight: float = 1.0


class Merge(ReaderEvent, frozen=True, kw_only=True, tag="merge"):
    """Two ids are one reader, who is known as `reader` from now on. An erasure leaves both empty."""

    reader: str
    alias: str


class Served(Event, frozen=True, kw_only=True, tag="served"):
    """A request and our answer. In another system's log it is the request alone, with no `strategy`."""

    request: Request
    strategy: str | None = None
    articles: tuple[str, ...] = ()
    filler: int = 0
    arm: str | None = None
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
        request_id=request_id,
    )


class ServedCounts(Event, frozen=True, kw_only=True, tag="served-counts"):
    """What one replica has served of late, in place of its `served` events."""

    strategies: dict[str, int] = {}
    widgets: dict[str, int] = {}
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
    was_shown: bool = False
    is_crowded: bool = False


class RuleChange(Event, frozen=True, kw_only=True, tag="rule"):
    """A rule was added, or the one with the id `removes` was lifted."""

    rule: Rule | None = None
    removes: str | None = None
    author: str | None = None


class Erasure(Event, frozen=True, kw_only=True, tag="erasure"):
    """A reader was erased. The record holds only hashes of their id."""

    hash: str
    # Its `hint_of`, which spares taking the `reader_hash` of every id that is held.
    hint: int | None = None


class Tick(Event, frozen=True, kw_only=True, tag="tick"):
    """What the machine's clock says, so that things expire without traffic, and a wrong time can be taken back."""

    # What the clock has done since the last tick: run on, made a step, or moved by hours while the server was stopped.
    clock: Literal["steady", "step", "stop"] = "steady"


class PublisherRemoval(Event, frozen=True, kw_only=True, tag="publisher-removal"):
    """All of a publisher's state was dropped."""


def reader_hash(publisher: str, reader: str) -> str:
    return blake2b(f"{publisher}\0{reader}".encode(errors="replace"), digest_size=16).hexdigest()


AnyEvent = (
    ArticleUpdate
    | View
    | Shown
    | Click
    | Engage
    | Interest
    | Merge
    | Served
    | ServedCounts
    | Credit
    | RuleChange
    | Erasure
    | Tick
    | PublisherRemoval
)
