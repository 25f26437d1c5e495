"""The charts of the one day that a report draws hour by hour."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise

from edgerec.analytics.hours import Scope
from edgerec.domain.wording import counted
from edgerec.reports.capture import PublisherAnalysis
from edgerec.reports.capture.names import MOST, article_name, clock, full_date, scoped
from edgerec.reports.capture.parts import HourChart, HourColumn, HourPanel, RankedArticle, Section, Timeline
from edgerec.reports.hours import HourRow
from edgerec.reports.terminal import decimal, percent

TIMELINE_ROWS = 15


def newcomers(hours: list[HourRow]) -> dict[str, set[str]]:
    """By the hour's start, the articles that have entered its top six. It and the hour before must have traffic."""
    return {
        hour.start: {each.id for each in hour.top} - {each.id for each in before.top}
        for before, hour in pairwise(hours)
        if before.top and hour.top
    }


def hour_charts(
    report: PublisherAnalysis, name: str, value: Callable[[HourRow], float | None], is_share: bool = False
) -> list[HourChart]:
    """One chart, or none if no hour has a value."""
    show, ticks = (percent, ("100%", "50%", "0%")) if is_share else (decimal, ("1", "0.5", "0"))
    columns = [HourColumn(clock(hour.start), value(hour), show(value(hour))) for hour in _hours(report, "all")]
    return [HourChart(name, _x_name(report), ticks, columns)] if any(c.height is not None for c in columns) else []


def day_section(report: PublisherAnalysis, scope: Scope) -> Section:
    title, hours = scoped("The top six, hour by hour", scope), _hours(report, scope)
    day = full_date(report.day) if report.day else "the chosen day"
    names = {each.id: article_name(each) for hour in hours for each in hour.top}
    if not names:
        return Section(title, f"There are no {report.by} on {day}.", "Choose another day with --day.")
    ranks = defaultdict[str, list[int | None]](lambda: [None] * len(hours))
    for place, hour in enumerate(hours):
        for rank, each in enumerate(hour.top, start=1):
            ranks[each.id][place] = rank
    longest = sorted(ranks, key=lambda id: ranks[id].count(None))[:TIMELINE_ROWS]
    rows = [(names[id], ranks[id]) for id in ranks if id in longest]
    finding = f"On {day}, {counted(len(names), 'article')} reached the top six."
    which = f"one of the {len(rows)} articles that stayed longest" if len(rows) < len(names) else "an article"
    guide = f"Each row is {which}. A cell gives its rank in that hour: 1, the darkest, is the {MOST[report.by]}."
    timeline = Timeline(_x_name(report), [clock(hour.start) for hour in hours], rows)
    entered = newcomers(report.scopes[scope].hours)
    panels = [_panel(hour, report.by, entered.get(hour.start, set())) for hour in hours if hour.total]
    return Section(title, finding, guide, timeline=timeline, panels=panels)


def _hours(report: PublisherAnalysis, scope: Scope) -> list[HourRow]:
    return [hour for hour in report.scopes[scope].hours if hour.curve is not None]


def _x_name(report: PublisherAnalysis) -> str:
    return f"Hour of {full_date(report.day) if report.day else 'the day'} ({report.timezone})"


def _panel(hour: HourRow, by: str, entered: set[str]) -> HourPanel:
    top = [RankedArticle(article_name(each), each.count, each.id in entered) for each in hour.top]
    summary = f"{percent(hour.share, 0)} of {counted(hour.total, by.removesuffix('s'))}"
    return HourPanel(clock(hour.start), summary, top, hour.curve or [])
