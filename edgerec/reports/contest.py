"""The leaderboards: click-through rates by team, by strategy, by arm and by widget."""

from typing import Any, Literal, TypeVar

from msgspec.structs import replace

from edgerec.analytics.contest import Score
from edgerec.engine.publisher import Publisher
from edgerec.experiments.statistics import is_over_showings, wilson_interval
from edgerec.reports.calls import Interval, Reply, ReportCall
from edgerec.reports.experiments import experiment_rows

Denominator = Literal["requests", "lists", "shown"]


class CtrRow(Reply, kw_only=True):
    """CTR is over showings where those are reported, and then leaves out clicks on lists that were not.

    We never see other teams' requests, so theirs is over the `lists` tagged with their team.
    """

    requests: int | None = None
    lists: int | None = None
    shown: int | None = None
    clicks: int
    ctr: float | None
    ctr_interval: Interval | None
    ctr_over: Denominator

    @property
    def out_of(self) -> int:
        return getattr(self, self.ctr_over) or 0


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


class WidgetCtr(CtrRow, kw_only=True):
    widget: str | None


class WidgetsReport(Reply):
    widgets: list[WidgetCtr]


Row = TypeVar("Row", bound=CtrRow)


class GetContest(ReportCall[ContestReport], frozen=True):
    """Requests, clicks and CTR, by team and by strategy."""

    ROUTE = "GET /v1/contest"

    def answer(self, publisher: Publisher, now: int) -> ContestReport:
        scores = publisher.contest
        teams = [_row(TeamCtr, scores.ours, "requests", team=publisher.attributor.team, ours=True)]
        teams += [_row(TeamCtr, score, "lists", team=team, ours=False) for team, score in scores.teams.items()]
        strategies = [
            _row(StrategyCtr, score, _denominator(score), requests=score.lists, strategy=name)
            for name, score in scores.strategies.items()
        ]
        arms = [
            ArmCtr(
                experiment=each.name,
                shown=arm.shown or None,
                **{
                    name: getattr(arm, name)
                    for name in ("arm", "requests", "clicks", "ctr", "ctr_interval", "ctr_over")
                },
            )
            for each in experiment_rows(publisher.experiments)
            for arm in each.arms
        ]
        for rows in (teams, strategies, arms):
            rows.sort(key=_best_first)
        return _row(ContestReport, scores.ours, "requests", teams=teams, strategies=strategies, arms=arms)


class GetWidgets(ReportCall[WidgetsReport], frozen=True):
    """Showings, clicks and CTR of each box, the editors' own too. The most shown comes first."""

    ROUTE = "GET /v1/widgets"

    def answer(self, publisher: Publisher, now: int) -> WidgetsReport:
        rows = [
            _row(
                WidgetCtr,
                replace(score, shown_clicks=score.clicks),
                "shown" if score.shown else "requests",
                requests=score.lists,
                shown=score.shown,
                widget=name or None,
            )
            for name, score in publisher.contest.widgets.items()
        ]
        return WidgetsReport(sorted(rows, key=lambda row: (-row.out_of, row.widget or "")))


def _denominator(score: Score) -> Denominator:
    return "shown" if is_over_showings(score.shown, score.shown_clicks, score.clicks) else "requests"


def _row(kind: type[Row], score: Score, over: Denominator, **own: Any) -> Row:
    clicks, out_of = (score.shown_clicks, score.shown) if over == "shown" else (score.clicks, score.lists)
    ctr, interval = clicks / out_of if out_of else None, wilson_interval(clicks, out_of)
    return kind(**own | {over: out_of}, clicks=score.clicks, ctr=ctr, ctr_interval=interval, ctr_over=over)


def _best_first(row: CtrRow) -> tuple[bool, float]:
    return row.ctr is None, -(row.ctr or 0)
