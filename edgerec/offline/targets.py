"""Where a replay goes: an engine in this process, perhaps with a journal behind it, or a server."""

import asyncio
import secrets
from collections.abc import Callable
from datetime import datetime
from itertools import groupby
from typing import Any, Protocol

import msgspec
from msgspec.structs import replace

from edgerec.client import Busy, Client, Refused
from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent, Erasure, RuleChange, Served, as_served
from edgerec.domain.times import Span, from_datetime
from edgerec.engine import Engine
from edgerec.engine.admission import Admission
from edgerec.store.segments import encode_lines

Period = tuple[int, int]
# Is told of each event that a target would not take.
OnRefusal = Callable[[AnyEvent, BadInput], None]
BUSY_RETRIES = 30


class Target(Protocol):
    async def periods(self, publisher: str) -> list[Period]:
        """The stretches of time in which it already holds traffic."""

    async def send(self, events: list[AnyEvent], on_refusal: OnRefusal) -> None: ...

    async def ask(self, served: Served) -> Served:
        """Asks a request, and returns it with its new answer. May raise BadInput."""


class LineSink(Protocol):
    """Takes the journal's lines."""

    position: int

    def append(self, lines: list[bytes]) -> None: ...


class LocalTarget:
    def __init__(self, engine: Engine, journal: LineSink | None = None) -> None:
        self.engine = engine
        self._journal = journal
        self._admission = Admission(engine, "events")

    async def periods(self, publisher: str) -> list[Period]:
        return [(start, end) for start, end in self.engine.publisher(publisher).totals.periods]

    async def send(self, events: list[AnyEvent], on_refusal: OnRefusal) -> None:
        admitted, wall = [], wall_time()
        for event in events:
            try:
                admitted.append(self._admission.admit(event, wall))
            except BadInput as error:
                on_refusal(event, error)
        self._commit(admitted)

    async def ask(self, served: Served) -> Served:
        self._admission.admit(served, wall_time())
        answer = self.engine.recommend(served.publisher, served.request, served.time)
        answered = as_served(served.publisher, served.time, served.request, answer, f"local-{served.time:x}")
        # The capture's clicks were earned by the list that readers really saw, so that one is kept.
        self._commit([served if served.strategy else answered])
        return answered

    def _commit(self, events: list[AnyEvent]) -> None:
        if self._journal and events:
            self._journal.append(encode_lines(self._journal.position + 1, events))
        for event in events:
            self.engine.apply(event)


class ServerTarget:
    def __init__(self, client: Client, sends_rules: bool = False) -> None:
        self._client, self._sends_rules = client, sends_rules
        self._is_replica: bool | None = None

    async def periods(self, publisher: str) -> list[Period]:
        held = (await self._client.get("/v1/stats", publisher=publisher))["periods"]
        return [(_time(period["start"]), _time(period["end"])) for period in held]

    async def send(self, events: list[AnyEvent], on_refusal: OnRefusal) -> None:
        for is_change, group in groupby(events, key=lambda event: isinstance(event, (RuleChange, Erasure))):
            if not is_change:
                await self._send_batch(list(group), on_refusal)
                continue
            for change in group:
                try:
                    await self._send_change(change)
                except (BadInput, Refused) as error:
                    on_refusal(change, BadInput("rule or erasure", str(error)))

    async def _send_change(self, change: AnyEvent) -> None:
        if not isinstance(change, RuleChange):
            raise BadInput("", "an erasure is never sent, as its record holds only a hash")
        if not self._sends_rules:
            raise BadInput("", "rules are sent to a server only with --rules")
        query = {"publisher": change.publisher}
        if rule := change.rule:
            fields = msgspec.to_builtins(rule) | ({"life": str(Span(rule.life))} if rule.life else {})
            await self._client.call("POST", "/v1/rules", query, msgspec.json.encode(fields))
        else:
            await self._client.call("DELETE", "/v1/rules/{id}", query | {"id": change.removes or ""})

    async def _send_batch(self, events: list[AnyEvent], on_refusal: OnRefusal) -> None:
        if self._is_replica is None:
            self._is_replica = await self._asks_for_event_ids()
        try:
            reply = await self._post(msgspec.json.encode(list(map(_with_id, events)) if self._is_replica else events))
        except Refused as refusal:
            reply = refusal.reply
        if "rejected" in reply:
            for rejected in reply["rejected"]:
                on_refusal(events[rejected["index"]], BadInput(rejected["kind"], rejected["reason"]))
        elif len(events) == 1:
            on_refusal(events[0], BadInput("over a limit", reply["error"]))
        else:
            # The batch as a whole was past one of the server's limits.
            await self._send_batch(events[: len(events) // 2], on_refusal)
            await self._send_batch(events[len(events) // 2 :], on_refusal)

    async def ask(self, served: Served) -> Served:
        fields = msgspec.to_builtins(served.request).items()
        query = {name: ",".join(value) if name == "exclude" else str(value) for name, value in fields}
        try:
            reply = await self._client.get("/v1/recommend", publisher=served.publisher, **query)
        except Refused as refusal:
            raise BadInput("refused request", str(refusal)) from None
        articles = tuple(article["id"] for article in reply["articles"])
        return replace(served, strategy=reply["strategy"], articles=articles, request_id=reply["request_id"])

    async def _asks_for_event_ids(self) -> bool:
        """A replica's 503 leaves a batch in doubt, so only ids make a retry safe. A publisher's key cannot ask."""
        try:
            return bool((await self._client.get("/v1/server"))["is_replica"])
        except Refused:
            return True

    async def _post(self, body: bytes) -> dict[str, Any]:
        for _ in range(BUSY_RETRIES):
            try:
                return await self._client.call("POST", "/v1/events", body=body)
            except Busy as busy:
                await asyncio.sleep(busy.retry_after)
        return await self._client.call("POST", "/v1/events", body=body)


def _with_id(event: AnyEvent) -> AnyEvent:
    return event if event.event_id else replace(event, event_id=secrets.token_hex(8))


def _time(text: str) -> int:
    return from_datetime(datetime.fromisoformat(text))
