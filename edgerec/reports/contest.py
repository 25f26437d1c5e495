"""The leaderboards: click-through rates by team, by strategy and by arm."""

from typing import Any, Literal, TypeVar

from edgerec.analytics.contest import Score
from edgerec.engine.publisher import Publisher
from edgerec.experiments.statistics import wilson_interval
from edgerec.reports.calls import Interval, Reply, ReportCall
from edgerec.reports.experiments import experiment_rows

Denominator = Literal["requests", "lists"]


class CtrRow(Reply, kw_only=True):
    """We never see other teams' requests, so their CTR is over the `lists` tagged with their team."""

    requests: int | None = None
    lists: int | None = None
    clicks: int
    ctr: float | None
    ctr_interval: Interval | None
    ctr_over: Denominator

    @property
    def out_of(self) -> int:
        return self.requests or self.lists or 0


class TeamCtr(CtrRow, kw_only=True):
    team: str | None
    ours: bool

    @property
    def name(self) -> str:
        return f"{self.team or 'edgerec'} (ours)" if self.ours else self.team or ""


class StrategyCtr(CtrRow, kw_only=True):
    strategy: str


class ArmCtr(CtrRow, kw_only=True):
    experiment: str
    arm: str


class ContestReport(CtrRow, kw_only=True):
    teams: list[TeamCtr]
    strategies: list[StrategyCtr]
    arms: list[ArmCtr]


Row = TypeVar("Row", bound=CtrRow)


class GetContest(ReportCall[ContestReport], frozen=True):
    """Requests, clicks and CTR, by team and by strategy."""

    ROUTE = "GET /v1/contest"

    def answer(self, publisher: Publisher, now: int) -> ContestReport:
        scores = publisher.contest
        teams = [_row(TeamCtr, scores.ours, "requests", team=publisher.attributor.team, ours=True)]
        teams += [_row(TeamCtr, score, "lists", team=team, ours=False) for team, score in scores.teams.items()]
        strategies = [_row(StrategyCtr, score, "requests", strategy=name) for name, score in scores.strategies.items()]
        arms = [
            ArmCtr(
                experiment=each.name,
                ctr_over="requests",
                **{name: getattr(arm, name) for name in ("arm", "requests", "clicks", "ctr", "ctr_interval")},
            )
            for each in experiment_rows(publisher.experiments)
            for arm in each.arms
        ]
        for rows in (teams, strategies, arms):
            rows.sort(key=_best_first)
        return _row(ContestReport, scores.ours, "requests", teams=teams, strategies=strategies, arms=arms)


def _row(kind: type[Row], score: Score, over: Denominator, **own: Any) -> Row:
    interval = wilson_interval(score.clicks, score.lists)
    return kind(**own | {over: score.lists}, clicks=score.clicks, ctr=score.ctr, ctr_interval=interval, ctr_over=over)


def _best_first(row: CtrRow) -> tuple[bool, float]:
    return row.ctr is None, -(row.ctr or 0)
