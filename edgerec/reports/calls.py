"""A call is one route of the API as a struct: its fields are the parameters, and its type argument is the reply.

The server, its OpenAPI description and the client all work from these declarations.
"""

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeVar, get_args

from msgspec import Meta, Struct

from edgerec.domain.steps import Steps, finish

if TYPE_CHECKING:
    from edgerec.engine.publisher import Publisher

R = TypeVar("R")
MOST = 999_999
Count = Annotated[int, Meta(ge=1, le=MOST, description=f"a whole number from 1 to {MOST}")]
# An editor's table is cut here whatever its `limit`, as a reply is encoded in one step.
MOST_ROWS = 500
# An address may be longer than an id.
ArticleName = Annotated[str, Meta(description="an article's id, guid or address")]
Time = Annotated[str, Meta(description="ISO 8601, in the publisher's time zone.")]
Interval = Annotated[list[float], Meta(min_length=2, max_length=2, description="The 95 % interval's two ends.")]


class Reply(Struct, kw_only=True, omit_defaults=True):
    """A reply, or a part of one. A field that has a default is left out while it holds that."""


class Call(Struct, Generic[R], frozen=True, kw_only=True, omit_defaults=True):
    # The method and the path, such as "GET /v1/articles/{id}".
    ROUTE: ClassVar[str]
    # A `request` is spelt out as parameters of its own.
    INTERNAL: ClassVar = ("request",)

    @classmethod
    def method(cls) -> str:
        return cls.ROUTE.partition(" ")[0]

    @classmethod
    def path(cls) -> str:
        return cls.ROUTE.partition(" ")[2]

    @classmethod
    def reply_type(cls) -> Any:
        return get_args(cls.__orig_bases__[0])[0]  # type: ignore[attr-defined]


class PublisherCall(Call[R], frozen=True, kw_only=True):
    publisher: str


class ReportCall(PublisherCall[R], frozen=True):
    """Reads a publisher's state and changes nothing, so a server and a capture's playback answer it alike."""

    def steps(self, publisher: "Publisher", now: int) -> Steps[R]:
        """`answer`, in steps between which a server answers lookups and takes events."""
        yield from ()
        return self.answer(publisher, now)

    @abstractmethod
    def answer(self, publisher: "Publisher", now: int) -> R: ...


class SteppedCall(ReportCall[R], frozen=True):
    """A report that can take over a millisecond, and so is written as its `steps`."""

    def answer(self, publisher: "Publisher", now: int) -> R:
        return finish(self.steps(publisher, now))

    @abstractmethod
    def steps(self, publisher: "Publisher", now: int) -> Steps[R]: ...


class Rejection(Reply):
    """One event of a batch that was refused."""

    index: int
    kind: str
    reason: str


class Refusal(Reply):
    """The reply with any status but 200. For a batch of events, it says why each was refused."""

    error: str
    accepted: int | None = None
    rejected: list[Rejection] | None = None


class Headline(Reply, kw_only=True):
    """An article's id, and its title if it has one."""

    id: str
    title: str | None = None


def title_of(publisher: "Publisher", article_id: str) -> str | None:
    return publisher.catalogue.description_of(article_id).title or None
