"""One publisher's analysis in words and tables, for the terminal and the page alike."""

from calendar import day_name
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from statistics import fmean

from edgerec.analytics.hours import Scope
from edgerec.domain.wording import counted, listed
from edgerec.reports.capture import PublisherAnalysis, ScopeAnalysis
from edgerec.reports.capture.click_rates import click_rates
from edgerec.reports.capture.day import day_section, hour_charts, newcomers
from edgerec.reports.capture.names import MOST, SCOPE_NAMES, article_name, full_date, scoped, short_time
from edgerec.reports.capture.parts import Section, TextTable
from edgerec.reports.hours import is_enough
from edgerec.reports.patterns import AgeBand
from edgerec.reports.terminal import decimal, percent

_LONGEST_PATH = 9
_OVERLAP = "1 means the same six articles, 0.5 four in common, and 0 none"
_FORECAST = {"wins": "better than", "loses": "worse than", "too close to call": "about as well as"}


def introduction(report: PublisherAnalysis) -> list[str]:
    """What the capture holds, and then the terms that every section uses."""
    stats, hours = report.stats, report.scopes["all"].hours
    held = f"{counted(stats.views, 'view')} and {counted(stats.clicks, 'click')}"
    held += f" of {counted(stats.articles, 'article')}"
    if not hours:
        return [f"{held}."]
    first, last = (full_date(datetime.fromisoformat(hour.start)) for hour in (hours[0], hours[-1]))
    days = f"on {first}" if first == last else f"from {first} to {last}"
    return [f"{held}, over {counted(len(hours), 'hour')} {days} ({report.timezone}).", _terms(report)]


def _terms(report: PublisherAnalysis) -> str:
    text, total = "A view is an article opened; a click is a teaser chosen from a list.", report.scopes["all"].total
    if not total:
        return f"{text} There are no {report.by} to rank articles by."
    text += f" The “top six” are an hour's six {MOST[report.by]} articles"
    if report.by == "views" and not _has_enough_clicks(report):
        text += f", as there are {'too few' if report.stats.clicks else 'no'} clicks to go by"
    if not is_enough(total, _busy_hours(report)):
        text += f". With so few {report.by} an hour, much of what follows is chance"
    return f"{text}."


def sections(report: PublisherAnalysis, with_day: bool) -> Iterator[Section]:
    """Those that have data. The day's sections are all charts."""
    scopes = _scopes(report)
    if scopes:
        yield _concentration(report)
        if with_day:
            yield day_section(report, "all")
        if newcomers(scopes["all"].hours):
            yield _continuity(report)
            yield _predicting(report)
        if scopes["all"].stayers:
            yield _stayers(report, "all")
        yield _ages(report)
    if any(row.clicks or row.out_of for row in report.contest.teams):
        yield click_rates(report.contest)
    if "contest" in scopes:
        if with_day:
            yield day_section(report, "contest")
        if scopes["contest"].stayers:
            yield _stayers(report, "contest")


def _scopes(report: PublisherAnalysis) -> dict[Scope, ScopeAnalysis]:
    return {name: scope for name, scope in report.scopes.items() if scope.total}


def _busy_hours(report: PublisherAnalysis) -> int:
    return sum(bool(hour.total) for hour in report.scopes["all"].hours)


def _has_enough_clicks(report: PublisherAnalysis) -> bool:
    return is_enough(report.stats.clicks, _busy_hours(report))


def _overlaps(report: PublisherAnalysis, heading: str, scores: Mapping[Scope, Mapping[str, float | None]]) -> TextTable:
    """A column for each scope, and a row for each name that has a score."""
    names = [name for name, score in scores["all"].items() if score is not None]
    columns = {scope: [scores[scope][name] for name in names] for scope in _scopes(report)}
    headers = [f"Overlap, {SCOPE_NAMES[scope].lower()}>" if len(columns) > 1 else "Overlap>" for scope in columns]
    rows = [[name, *(decimal(scores[scope][name]) for scope in columns)] for name in names]
    return TextTable([heading, *headers], rows, dict(enumerate(columns.values(), start=1)))


def _concentration(report: PublisherAnalysis) -> Section:
    by, scopes = report.by, _scopes(report)
    figures: dict[str, Callable[[ScopeAnalysis], str]] = {
        by.title(): lambda scope: f"{scope.total:,}",
        "Top six's share of the average hour": lambda scope: percent(scope.share),
        "Drop-off": lambda scope: decimal(scope.zipf),
    }
    rows = [[name, *map(figure, scopes.values())] for name, figure in figures.items()]
    guide = (
        f"The higher the share, the more the site rests on a few articles. Drop-off (the Zipf exponent) is how fast "
        f"{by} fall from rank to rank: at 1 the tenth article gets a tenth of the first one's, and at 2 a hundredth."
    )
    if "contest" in scopes:
        guide += " Contest traffic is the part that is tagged with a team of the recommender contest."
    return Section(
        "How much goes to the top six",
        f"In the average hour, the six {MOST[by]} articles get {percent(scopes['all'].share, 0)} of all {by}.",
        guide,
        TextTable(["Whole period", *(f"{SCOPE_NAMES[name]}>" for name in scopes)], rows),
        hour_charts(report, f"Top six's share of the hour's {by}", attrgetter("share"), is_share=True),
    )


def _continuity(report: PublisherAnalysis) -> Section:
    everything = report.scopes["all"]
    entering = fmean(map(len, newcomers(everything.hours).values()))
    scores = {name: _continuity_groups(scope) for name, scope in report.scopes.items()}
    return Section(
        "How fast the top six changes",
        f"From one hour to the next, {entering:.1f} of the top six are new on average.",
        f"Overlap compares each hour's top six with the hour before: {_OVERLAP}. It is the articles in both lists over "
        f"those in either (Jaccard similarity), averaged over {counted(everything.continuity.pairs, 'pair')} of hours.",
        _overlaps(report, "When", scores),
    )


def _continuity_groups(scope: ScopeAnalysis) -> dict[str, float | None]:
    figures = scope.continuity
    times = {"{:0>2}:00 to {:0>2}:00".format(*name.split("-")): each for name, each in figures.by_time_of_day.items()}
    return {"All hours": figures.overall, **times, **dict(zip(day_name, figures.by_weekday.values(), strict=True))}


def _predicting(report: PublisherAnalysis) -> Section:
    # Each with its score's place in a scope, and in an hour.
    predictors = {
        "edgerec's forecast": ("forecast.jaccard", "from_forecast"),
        "Last hour's most viewed": ("predicting.from_views", "from_views"),
    }
    if report.by == "clicks" or _has_enough_clicks(report):
        predictors["Last hour's most clicked"] = ("predicting.from_clicks", "from_clicks")
    scores = {
        name: {label: attrgetter(overall)(scope) for label, (overall, _) in predictors.items()}
        for name, scope in report.scopes.items()
    }
    finding = "There are too few hours to tell how well the next hour's top six can be predicted."
    if words := _FORECAST.get(report.scopes["all"].forecast.verdict):
        finding = f"edgerec's forecast of the next hour's top six does {words} simply repeating the last hour's."
    return Section(
        "How well the next hour can be predicted",
        finding,
        f"Each guess is made as an hour starts, and scored by its overlap with that hour's real top six: {_OVERLAP}. "
        "The forecast gives most weight to the last minutes before it.",
        _overlaps(report, "Guess", scores),
        [
            chart
            for label, (_, hourly) in predictors.items()
            for chart in hour_charts(report, f"{label}: overlap", attrgetter(hourly))
        ],
    )


def _stayers(report: PublisherAnalysis, name: Scope) -> Section:
    scope, rows = report.scopes[name], []
    for stayer in scope.stayers:
        steps = [str(rank) for rank, _ in groupby(stayer.ranks)]
        path = "→".join(steps if len(steps) <= _LONGEST_PATH else [*steps[: _LONGEST_PATH - 3], "…", *steps[-2:]])
        times = short_time(stayer.created), short_time(stayer.first_hour)
        rows.append([article_name(stayer), str(stayer.hours), *times, path])
    most, spells = scope.stayers[0].hours, scope.time_on_top
    finding = f"The most lasting article spent {counted(most, 'hour')} in the top six."
    guide = (
        "The table gives each article's hours there, over all its stays, the first of those hours, and how its rank "
        "moved. An article with no date counts as published when it was first seen."
    )
    if spells.median_hours:
        finding += f" A typical stay lasts {spells.median_hours:g} hour{'' if spells.median_hours == 1 else 's'}."
        guide += (
            f" Typical is the median of {counted(spells.spells, 'unbroken, finished stay')}; their mean is "
            f"{decimal(spells.mean_hours, 1)} hours and the longest {spells.longest_hours}."
        )
    if scope.shared_terms:
        guide += f" Words that these articles share: {listed(scope.shared_terms)}."
    bars: list[float | None] = [stayer.hours / most for stayer in scope.stayers]
    table = TextTable(["Article", "Hours>", "Published", "First hour", "Ranks"], rows, {1: bars})
    return Section(scoped("What stays on top", name), finding, guide, table)


def _ages(report: PublisherAnalysis) -> Section:
    bands = report.scopes["all"].ages
    oldest = max((place for place, band in enumerate(bands) if band.count), default=0)
    bands = bands[: oldest + 1]
    rows = [[_age(band), percent(band.share), f"{band.count:,}", f"{band.pages:,}"] for band in bands]
    return Section(
        "How old articles are when they are read",
        f"{percent(bands[0].share)} of {report.by} go to articles that are under a day old.",
        f"Each {report.by.removesuffix('s')} counts under the article's age at that moment. An article with no date is "
        "as old as its first sight, so a short period makes articles look young.",
        TextTable(["Age", "Share>", f"{report.by.title()}>", "Articles>"], rows, {1: [band.share for band in bands]}),
    )


def _age(band: AgeBand) -> str:
    days = band.from_hours // 24
    if not band.to_hours:
        return f"Over {days} days"
    return f"{days} to {band.to_hours // 24} days" if days else "Under a day"
