"""The report's section on how often recommendations were clicked."""

from edgerec.domain.wording import counted
from edgerec.experiments.statistics import LEAST_SUM
from edgerec.reports.capture.parts import Section, TextTable
from edgerec.reports.contest import ContestReport, CtrRow
from edgerec.reports.terminal import interval, percent

_UNITS = {"requests": "request", "lists": "list", "shown": "showing"}


def click_rates(contest: ContestReport) -> Section:
    is_contest = any(row.team for row in contest.teams)
    named: list[tuple[str, CtrRow]] = [
        *((f"Team {row.name}" if is_contest else "All our lists", row) for row in contest.teams),
        *((f"Strategy {row.strategy}", row) for row in contest.strategies),
        *((f"Experiment {row.experiment}: {row.arm}", row) for row in contest.arms),
    ]
    rows = [
        [name, percent(row.ctr, 2), interval(row.ctr_interval), f"{row.clicks:,}", _out_of(row)] for name, row in named
    ]
    highest = max(row.ctr or 0 for _, row in named) or 1
    table = TextTable(
        ["Lists", "Click rate>", "Likely range>", "Clicks>", "Out of>"],
        rows,
        {1: [row.ctr and row.ctr / highest for _, row in named]},
    )
    guide = (
        "The click rate (CTR) is clicks over the lists that were asked for, or over their showings where those are "
        "reported. The likely range is a 95% interval: where two share much of it, the difference may be chance."
    )
    if is_contest:
        guide += " Rival teams' requests never reach us, so their rate is over the lists tagged with their team."
    return Section("Clicks on recommendations", _finding(contest), guide, table)


def _finding(contest: ContestReport) -> str:
    if not contest.out_of:
        return "None of our own lists were recorded, so we have no click rate."
    ours = f"Our lists got {counted(contest.clicks, 'click')} from {_out_of(contest)}"
    if contest.clicks < LEAST_SUM:
        return f"{ours}, too few to judge by."
    rated = [row.ours for row in contest.teams if row.ctr is not None]
    place = f" That is place {rated.index(True) + 1} of {len(rated)} teams." if len(rated) > 1 else ""
    return f"{ours}, a click rate of {percent(contest.ctr)}.{place}"


def _out_of(row: CtrRow) -> str:
    return counted(row.out_of, _UNITS[row.ctr_over])
