"""One publisher's analysis as tables of plain text, for the terminal and the page alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from edgerec.analytics.hours import Scope
from edgerec.reports.capture import PublisherAnalysis, ScopeAnalysis
from edgerec.reports.contest import ContestReport, CtrRow
from edgerec.reports.terminal import DASH, decimal, interval, percent

_LONGEST_PATH = 9


@dataclass(frozen=True)
class TextTable:
    title: str
    # A header that ends in > is of a column of numbers.
    headers: list[str]
    rows: list[list[str]]
    note: str = ""


def introduction(report: PublisherAnalysis) -> str:
    stats, hours = report.stats, report.scopes["all"].hours
    text = f"{stats.views:,} views and {stats.clicks:,} clicks of {stats.articles:,} articles"
    if hours:
        text += f", from {moment(hours[0].start)} to the {moment(hours[-1].start)} hour ({report.timezone})"
    return text + (". There are no clicks, so this goes by views." if not stats.clicks and stats.views else ".")


def tables(report: PublisherAnalysis) -> Iterator[TextTable]:
    scopes = {name: scope for name, scope in report.scopes.items() if scope.total}
    if scopes:
        yield _patterns(report.by, scopes)
        yield _continuity(scopes)
    for name, scope in scopes.items():
        if scope.stayers:
            yield _stayers(name, scope)
    if scopes:
        yield _ages(report.by, scopes["all"])
    if any(row.clicks or row.out_of for row in report.contest.teams):
        yield _contest(report.contest)


def moment(time: str | None) -> str:
    return time[:16].replace("T", " ") if time else DASH


def _patterns(by: str, scopes: dict[Scope, ScopeAnalysis]) -> TextTable:
    figures: dict[str, Callable[[ScopeAnalysis], str]] = {
        by.title(): lambda s: f"{s.total:,}",
        "Top 6 share of the mean hour": lambda s: percent(s.share),
        "Zipf exponent": lambda s: decimal(s.zipf),
        "Foretold by last hour's clicks": lambda s: decimal(s.predicting.from_clicks, 3),
        "Foretold by last hour's views": lambda s: decimal(s.predicting.from_views, 3),
        "Foretold by our forecast": lambda s: decimal(s.forecast.jaccard, 3),
        "Forecast against same as last hour": lambda s: s.forecast.verdict,
        "Hours on top, median": lambda s: decimal(s.time_on_top.median_hours, 1),
        "Hours on top, mean": lambda s: decimal(s.time_on_top.mean_hours, 1),
        "Hours on top, longest": lambda s: decimal(s.time_on_top.longest_hours, 0),
    }
    rows = [[name, *map(figure, scopes.values())] for name, figure in figures.items()]
    note = "Foretold is the mean Jaccard similarity to the hour's real top 6."
    return TextTable(f"Each hour's top 6 by {by}", ["Scope", *(f"{name}>" for name in scopes)], rows, note)


def continuity_groups(scope: ScopeAnalysis) -> dict[str, float | None]:
    figures = scope.continuity
    return {"All": figures.overall, **figures.by_time_of_day, **figures.by_weekday}


def _continuity(scopes: dict[Scope, ScopeAnalysis]) -> TextTable:
    rows = [[name, *map(decimal, continuity_groups(scope).values())] for name, scope in scopes.items()]
    headers = ["Scope", *(f"{group}>" for group in continuity_groups(scopes["all"]))]
    note = f"The mean Jaccard similarity of {scopes['all'].continuity.pairs} pairs of adjacent hours' top sixes."
    return TextTable("Continuity", headers, rows, note)


def _stayers(name: str, scope: ScopeAnalysis) -> TextTable:
    rows = []
    for stayer in scope.stayers:
        steps = [str(rank) for rank, _ in groupby(stayer.ranks)]
        path = "→".join(steps if len(steps) <= _LONGEST_PATH else [*steps[: _LONGEST_PATH - 3], "…", *steps[-2:]])
        created, first = moment(stayer.created)[5:] or DASH, moment(stayer.first_hour)[5:]
        rows.append([stayer.title or stayer.id, str(stayer.hours), first, path, created])
    note = "Created is the time of publication, or else of first sight."
    if scope.shared_terms:
        note += f" Terms that they share: {', '.join(scope.shared_terms)}."
    return TextTable(f"Stayers, scope {name}", ["Article", "Hours>", "On top from", "Ranks", "Created"], rows, note)


def _ages(by: str, scope: ScopeAnalysis) -> TextTable:
    rows = [
        [
            f"{band.from_hours} to {band.to_hours} h" if band.to_hours else "older",
            f"{band.pages:,}",
            f"{band.count:,}",
            percent(band.share),
        ]
        for band in scope.ages
    ]
    note = "An article with no date is as old as its first sight, so a short capture makes articles look young."
    return TextTable("By the article's age", ["Age", "Pages>", f"{by.title()}>", "Share>"], rows, note)


def _contest(contest: ContestReport) -> TextTable:
    named: list[tuple[str, CtrRow]] = [
        *((row.name, row) for row in contest.teams),
        *((f"ours: {row.strategy}", row) for row in contest.strategies),
        *((f"arm: {row.experiment}/{row.arm}", row) for row in contest.arms),
    ]
    rows = [
        [
            name,
            f"{row.clicks:,}",
            f"{row.out_of:,} {row.ctr_over}",
            percent(row.ctr, 2),
            interval(row.ctr_interval),
        ]
        for name, row in named
    ]
    note = "Rivals' requests never reach us, so their CTR is over the lists tagged with their team."
    return TextTable("Contest", ["Team or strategy", "Clicks>", "Out of>", "CTR>", "95 % interval>"], rows, note)
