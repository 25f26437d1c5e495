"""Asks the source for what the open page draws, and no more often than it is worth."""

from collections.abc import Callable, Iterable
from typing import Any

from edgerec.domain.errors import UserError
from edgerec.reports.access import GetMe
from edgerec.reports.articles import GetArticle, GetStories
from edgerec.reports.audience import GetAudience
from edgerec.reports.calls import MOST, Call, R
from edgerec.reports.contest import GetContest, GetWidgets
from edgerec.reports.experiments import GetExperiments
from edgerec.reports.hours import GetHours
from edgerec.reports.marked import GetMarks, MarksReport
from edgerec.reports.operations import SECONDS_KEPT, GetPublishers, GetServer, PlaybackStatus, ServerReport
from edgerec.reports.patterns import GetPatterns
from edgerec.reports.rules import GetRules, GetWhy
from edgerec.reports.search import GetArticles
from edgerec.reports.stats import GetStats
from edgerec.reports.trends import GetTrends
from edgerec_tui.frames import Calls, Choice, Frame, Player, Source

# Enough hours to fill the widest chart, and rows to fill a tall terminal.
HOURS_SHOWN, ROWS_SHOWN, RULES_SHOWN = 72, 60, 500
# A reply to one of these serves for this many polls, as it is costly or slow to change.
_POLLS_KEPT: dict[type, int] = {
    GetMe: 60,
    GetPatterns: 5,
    GetTrends: 5,
    GetStories: 5,
    GetArticles: 5,
    GetRules: 2,
    GetAudience: 2,
}


class Poller:
    def __init__(self, source: Source, player: Player | None) -> None:
        self._source, self._player = source, player
        # Each reply, with the number of polls that it may still serve.
        self._kept: dict[Call[Any], tuple[int, Any]] = {}

    def forget(self) -> None:
        """The next poll asks for everything."""
        self._kept = {}

    async def frame(self, choice: Choice, needs: Callable[[Frame], Calls]) -> Frame:
        """`needs` is given the frame once it holds the totals, on which a page's layout depends."""
        self._kept = {call: (left - 1, reply) for call, (left, reply) in self._kept.items() if left > 1}
        me = None if self._player else await self._ask(GetMe())
        if me and me.right == "write":
            raise UserError("a write key opens no reports: use the publisher's read key, or an editor's key")
        publishers = (await self._ask(GetPublishers())).publishers
        wanted = (me and me.publisher) or choice.publisher
        chosen = next((row for row in publishers if wanted in (None, row.name)), None)
        server: ServerReport | PlaybackStatus | None = self._player.status() if self._player else None
        if me and me.right == "token":
            server = await self._ask(GetServer())
        frame = Frame(choice, me, publishers, server, chosen)
        if chosen:
            for call in (GetStats(publisher=chosen.name), GetContest(publisher=chosen.name)):
                frame.reports[type(call)] = await self._ask(call)
            for kind in needs(frame):
                frame.reports[kind] = await self._ask(_calls_for(frame)[kind])
        return frame

    async def marks(self, publisher: str, ids: Iterable[str]) -> MarksReport:
        parts = [await self._source.call(call) for call in GetMarks.covering(publisher, ids)]
        return MarksReport([id for part in parts for id in part.blocked], [id for part in parts for id in part.pinned])

    async def _ask(self, call: Call[R]) -> R:
        # A reply that was on its way during `forget` goes to the old dict.
        kept = self._kept
        if call not in kept:
            kept[call] = _POLLS_KEPT.get(type(call), 1), await self._source.call(call)
        reply: R = kept[call][1]
        return reply


def _calls_for(frame: Frame) -> dict[type, Call[Any]]:
    name, choice = frame.name, frame.choice
    calls: list[Call[Any]] = [
        GetHours(publisher=name, by=frame.by, scope=choice.scope, last=MOST if choice.hour else HOURS_SHOWN),
        GetPatterns(publisher=name, by=frame.by, scope=choice.scope),
        GetTrends(publisher=name, limit=ROWS_SHOWN),
        GetStories(publisher=name, limit=ROWS_SHOWN),
        GetAudience(publisher=name, period=choice.period, article=choice.article, limit=ROWS_SHOWN),
        GetArticles(publisher=name, q=choice.query, limit=ROWS_SHOWN),
        GetArticle(publisher=name, id=choice.article or "", scope=choice.scope),
        GetWhy(publisher=name, id=choice.article or ""),
        GetRules(publisher=name, last=RULES_SHOWN),
        GetWidgets(publisher=name),
        GetExperiments(publisher=name),
        GetServer(seconds=SECONDS_KEPT),
    ]
    return {type(call): call for call in calls}
