"""Where a replay goes: an engine in this process, perhaps with a journal behind it, or a server."""

from itertools import groupby
from typing import Protocol

from msgspec.structs import replace

from edgerec.client import AsyncClient, Refused
from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent, Erasure, RuleChange, Served, as_served
from edgerec.engine import Engine
from edgerec.offline.fold import Fold, OnRefusal
from edgerec.reports.operations import GetServer
from edgerec.reports.rules import DeleteRule, PostRule, written
from edgerec.reports.serving import GetRecommend
from edgerec.reports.stats import GetStats, StatsReport, stats_of
from edgerec.store.segments import encode_lines


class Target(Protocol):
    async def stats(self, publisher: str) -> StatsReport: ...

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
        self._fold = Fold(engine)

    async def stats(self, publisher: str) -> StatsReport:
        return stats_of(self.engine.publisher(publisher))

    async def send(self, events: list[AnyEvent], on_refusal: OnRefusal) -> None:
        admitted = list(filter(None, [self._fold.apply(event, on_refusal) for event in events]))
        if self._journal and admitted:
            self._journal.append(encode_lines(self._journal.position + 1, admitted))

    async def ask(self, served: Served) -> Served:
        answer = self.engine.recommend(served.publisher, served.request, served.time)
        answered = as_served(served.publisher, served.time, served.request, answer, f"local-{served.time:x}")
        # The capture's clicks were earned by the list that readers really saw, so that one is kept.
        await self.send([served if served.strategy else answered], _raise)
        return answered


class ServerTarget:
    def __init__(self, client: AsyncClient, sends_rules: bool = False) -> None:
        self._client, self._sends_rules = client, sends_rules
        self._is_replica: bool | None = None

    async def stats(self, publisher: str) -> StatsReport:
        return await self._client.call(GetStats(publisher=publisher))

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
        if change.rule:
            await self._client.call(PostRule(publisher=change.publisher), written(change.rule))
        else:
            await self._client.call(DeleteRule(publisher=change.publisher, id=change.removes or ""))

    async def _send_batch(self, events: list[AnyEvent], on_refusal: OnRefusal) -> None:
        if self._is_replica is None:
            self._is_replica = await self._asks_for_event_ids()
        for rejected in (await self._client.send(events, add_ids=self._is_replica)).rejected:
            on_refusal(events[rejected.index], BadInput(rejected.kind, rejected.reason))

    async def ask(self, served: Served) -> Served:
        try:
            reply = await self._client.call(GetRecommend(publisher=served.publisher, request=served.request))
        except Refused as refusal:
            raise BadInput("refused request", str(refusal)) from None
        articles = tuple(offer.id for offer in reply.articles)
        return replace(served, strategy=reply.strategy, articles=articles, request_id=reply.request_id)

    async def _asks_for_event_ids(self) -> bool:
        """A replica's 503 leaves a batch in doubt, so only ids make a retry safe. A publisher's key cannot ask."""
        try:
            return (await self._client.call(GetServer())).is_replica
        except Refused:
            return True


def _raise(_: AnyEvent, error: BadInput) -> None:
    raise error
