"""What each call of the client does, as a flow of steps. It does no I/O, so plain and async code share it."""

from collections.abc import Callable, Iterable, Mapping
from time import monotonic, time_ns
from typing import Any, Unpack

from msgspec.structs import replace

from edgerec.client import wire
from edgerec.client.breaker import Breaker
from edgerec.client.delivery import Delivery
from edgerec.client.errors import ClientError, Refused, Unavailable
from edgerec.client.fields import (
    BoxFields,
    Id,
    PageFields,
    RankFields,
    RecommendFields,
    RuleFields,
    ViewFields,
    given,
    listed,
)
from edgerec.client.steps import Exchange, Flow, Flush
from edgerec.domain.events import AnyEvent, Event
from edgerec.domain.requests import Offer
from edgerec.domain.rules import RuleKind
from edgerec.reports.calls import Call, R
from edgerec.reports.readers import DeleteReader, ErasureReceipt
from edgerec.reports.rules import DeleteRule, GetRules, PostRule, RuleRow, RulesReport
from edgerec.reports.serving import Box, Boxes, PostPage, PostRank, PostRecommend, Ranking, Receipt, Recommendations

# The `strategy` of a list that the server did not make.
FALLBACK = "fallback"
# An erasure that waits may have a long journal to scrub.
ERASURE_SECONDS = 3600


class Core:
    def __init__(
        self,
        url: str,
        publisher: str | None,
        timeout: float,
        lookup_timeout: float,
        enqueue: Callable[[bytes], None],
        on_fallback: Callable[[str], None] | None,
        clock: Callable[[], float] = monotonic,
    ) -> None:
        """With no `on_fallback`, a lookup that fails raises."""
        self._url, self._publisher = url, publisher
        self._timeout, self._lookup_timeout = timeout, lookup_timeout
        self._enqueue, self._on_fallback, self._clock = enqueue, on_fallback, clock
        self._breaker = Breaker()

    def call(self, call: Call[R], body: object = None, *, timeout: float | None = None) -> Flow[R]:
        """Asks any route, once. `body` is sent as JSON."""
        data = None if body is None else wire.encode(body)
        response = yield Exchange(call.method(), wire.target_of(call), data, timeout or self._timeout)
        reply: R = wire.reply_to(type(call), response, self._url)
        return reply

    def recommend(self, **fields: Unpack[RecommendFields]) -> Flow[Recommendations]:
        """What should this reader open next? The fallback is an empty list."""
        reply = yield from self._look_up(PostRecommend, self._named(given(fields, RecommendFields)))
        return Recommendations("", FALLBACK, []) if isinstance(reply, ClientError) else reply

    def rank(self, articles: Iterable[Id], **fields: Unpack[RankFields]) -> Flow[Ranking]:
        """Puts articles in order for a reader. The fallback is the given order."""
        ids, body = listed(articles), self._named(given(fields, RankFields))
        if ids and not isinstance(reply := (yield from self._look_up(PostRank, body | {"articles": ids})), ClientError):
            return reply
        offers = [Offer(id, 0.0, "as given", None, None, None, filler=True) for id in dict.fromkeys(map(str, ids))]
        return Ranking("", FALLBACK, offers, ())

    def page(self, boxes: Iterable[BoxFields], **fields: Unpack[PageFields]) -> Flow[Boxes]:
        """Fills a page's boxes, with no article twice. The fallback is empty boxes, and the view is then queued."""
        body, own = self._named(given(fields, PageFields)), [given(box, BoxFields) for box in boxes]
        has_view = body.get("view") and body.get("article", "") != ""
        if has_view and not body.get("event_id"):
            body["event_id"] = wire.new_event_id()
        asked_at = _now()
        reply = yield from self._look_up(PostPage, body | {"boxes": own})
        if not isinstance(reply, ClientError):
            return reply
        if has_view:
            # If the server did record it, the id makes this one a repeat.
            view = {name: value for name, value in body.items() if name in ViewFields.__optional_keys__}
            self.queue({"type": "view", "article": body["article"], "time": asked_at, **view})
        return Boxes([Box(box.get("widget", body.get("widget")), "", FALLBACK, []) for box in own])

    def _look_up(self, call: type[Call[R]], body: dict[str, Any]) -> Flow[R | ClientError]:
        try:
            if not self._breaker.allows(self._clock()):
                raise Unavailable(f"{self._url} was not asked, as the last lookups had no answer")
            response = yield Exchange("POST", call.path(), wire.encode(body), self._lookup_timeout)
            reply: R = self._judged(call, response)
        except ClientError as error:
            if not self._on_fallback:
                raise
            self._on_fallback(str(error))
            return error
        return reply

    def _judged(self, call: type[Call[Any]], response: Any) -> Any:
        try:
            if response is None:
                raise Unavailable(f"no answer from {self._url} within {self._lookup_timeout:g} s")
            reply = wire.reply_to(call, response, self._url)
        except Unavailable:
            self._breaker.on_failure(self._clock())
            raise
        except Refused:
            self._breaker.on_answer()
            raise
        self._breaker.on_answer()
        return reply

    def queue(self, event: Mapping[str, object]) -> None:
        """It is dated now, as it may wait, and an erasure must be able to tell that it came before."""
        self._enqueue(self._encoded(event if event.get("time") else {**event, "time": _now()}, True))

    def send(self, events: Iterable[Mapping[str, object] | AnyEvent], *, add_ids: bool = True) -> Flow[Receipt]:
        """Sends any number of events now. Without `add_ids`, it retries only where the server asks for that."""
        delivery = Delivery([self._encoded(event, add_ids) for event in events], add_ids)
        try:
            return (yield from delivery.flow(self._url, self._timeout, self._timeout, self._clock))
        except ClientError as error:
            error.unsent = list(map(wire.decode_event, delivery.unsent()))
            raise

    def _encoded(self, event: Mapping[str, object] | AnyEvent, add_id: bool) -> bytes:
        if isinstance(event, Event):
            return wire.encode(replace(event, event_id=wire.new_event_id()) if add_id and not event.event_id else event)
        if isinstance(event, str):
            raise TypeError("give a list of events, each a dict")
        fields = self._named(dict(event))
        if add_id and not fields.get("event_id"):
            fields["event_id"] = wire.new_event_id()
        return wire.encode(fields)

    def rules(self, *, publisher: str | None = None) -> Flow[RulesReport]:
        """The rules and their history."""
        return self.call(GetRules(publisher=self._name(publisher)))

    def add_rule(self, kind: RuleKind, **fields: Unpack[RuleFields]) -> Flow[RuleRow]:
        """Blocks, pins, boosts or buries, from the next answer on."""
        terms = given(fields, RuleFields)
        return self.call(PostRule(publisher=self._name(terms.pop("publisher", None))), {"kind": kind, **terms})

    def remove_rule(self, id: str, *, author: str | None = None, publisher: str | None = None) -> Flow[None]:
        """Lifts a rule. It stays in the history."""
        yield from self.call(DeleteRule(publisher=self._name(publisher), id=id, author=author))

    def erase(self, reader: Id, *, wait: bool = False, publisher: str | None = None) -> Flow[ErasureReceipt]:
        """Erases a reader from memory at once, and from the disk next. With `wait`, it returns after that too."""
        call = DeleteReader(publisher=self._name(publisher), id=str(reader), wait=wait)
        # A queued event that came after the erasure could bring the reader back.
        yield Flush()
        return (yield from self.call(call, timeout=max(self._timeout, ERASURE_SECONDS * wait)))

    def _named(self, fields: dict[str, Any]) -> dict[str, Any]:
        fields["publisher"] = self._name(fields.get("publisher"))
        return fields

    def _name(self, publisher: str | None) -> str:
        if not (name := publisher or self._publisher):
            raise TypeError("name a publisher, in this call or in Client(publisher=...)")
        return name


def _now() -> int:
    return time_ns() // 1_000_000
