"""Continuity, predicting ability and the rest of the NewsREEL paper's analysis, over all the hours that are kept."""

from rich.console import Group
from rich.text import Text

from edgerec.reports.patterns import GetPatterns
from edgerec.reports.terminal import decimal, percent, plain
from edgerec_tui.drawing import Canvas, Drawing, bar, grid, hour_chart, name_of, note
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Page, Row


def continuity(frame: Frame, canvas: Canvas) -> Drawing:
    mean = decimal(frame[GetPatterns].continuity.overall)
    chart = hour_chart([(hour.start, hour.jaccard) for hour in frame.hours], canvas, canvas.palette.primary, ceiling=1)
    return Drawing(f"Continuity: top 6 against the hour before, mean {mean}", chart)


def from_views(frame: Frame, canvas: Canvas) -> Drawing:
    """Continuity is already the measure foretelling itself, so this chart has the other predictor."""
    name = "last hour's views" if frame.by == "clicks" else "the forecast"
    hours = [(hour.start, hour.from_views if frame.by == "clicks" else hour.from_forecast) for hour in frame.hours]
    chart = hour_chart(hours, canvas, canvas.palette.accent, ceiling=1)
    return Drawing(f"Predicting ability: top 6 by {frame.by} against {name}", chart)


def _bars(values: dict[str, float | None], canvas: Canvas, style: str) -> Group:
    table = grid("", ">", "*")
    room = canvas.width - max(map(len, values)) - 7
    for name, value in values.items():
        table.add_row(note(name, canvas), decimal(value), bar(value, max(room, 1), style))
    return Group(table)


def by_time(frame: Frame, canvas: Canvas) -> Drawing:
    figures = frame[GetPatterns].continuity
    values = {f"{name} h": value for name, value in figures.by_time_of_day.items()} | figures.by_weekday
    return Drawing("Continuity by time", _bars(values, canvas, canvas.palette.primary))


def predicting(frame: Frame, canvas: Canvas) -> Drawing:
    patterns = frame[GetPatterns]
    forecast, spells = patterns.forecast, patterns.time_on_top
    values = {
        "Last hour's clicks": patterns.predicting.from_clicks,
        "Last hour's views": patterns.predicting.from_views,
        "Our forecast": forecast.jaccard,
    }
    facts = grid("", "*")
    facts.add_row(note("Forecast vs last hour", canvas), forecast.verdict)
    if spells.spells:
        stay = f"median {spells.median_hours:g} h, longest {spells.longest_hours} h"
        facts.add_row(note("Time on top", canvas), stay)
    facts.add_row(note("Top 6 share", canvas), f"{percent(patterns.share)} in the mean hour")
    facts.add_row(note("Zipf exponent", canvas), decimal(patterns.zipf))
    young = sum(band.share or 0 for band in patterns.ages[:3]) if patterns.total else None
    facts.add_row(note("Under 72 h old", canvas), f"{percent(young)} of {frame.by}")
    if patterns.shared_terms:
        facts.add_row(note("Stayers share", canvas), plain(", ".join(patterns.shared_terms)))
    body = Group(_bars(values, canvas, canvas.palette.accent), Text(), facts)
    return Drawing(f"What foretells the top 6 by {frame.by}", body)


def ages(frame: Frame, canvas: Canvas) -> Drawing:
    table = grid("Age", "Pages>", f"{frame.by.title()}>", "Share>", "*", canvas=canvas)
    for band in frame[GetPatterns].ages:
        table.add_row(
            f"{band.from_hours}-{band.to_hours} h" if band.to_hours else "older",
            f"{band.pages:,}",
            f"{band.count:,}",
            percent(band.share),
            bar(band.share, max(canvas.width - 38, 1), canvas.palette.primary),
        )
    return Drawing("By the article's age", table)


def stayers(frame: Frame, canvas: Canvas) -> Drawing:
    table = grid("Article*", "Created", "Hours>", "From", "Ranks*", canvas=canvas)
    for stayer in frame[GetPatterns].stayers:
        created, first = ((time or "")[5:16].replace("T", " ") for time in (stayer.created, stayer.first_hour))
        table.add_row(name_of(stayer), created, str(stayer.hours), first, " ".join(map(str, stayer.ranks)))
    terms = ", ".join(frame[GetPatterns].shared_terms)
    return Drawing("The longest on top" + (f"; they share: {terms}" if terms else ""), table)


PAGE = Page(
    "Patterns",
    "Two top sixes are compared by Jaccard similarity: 1 is the same six, 0.5 is four in common. "
    "A dot is an hour with no value.",
    (
        Row("", (continuity, (from_views, "large"))),
        Row("twelve", (by_time, (predicting, "double"), (ages, "large double"))),
        Row("large", (stayers,)),
    ),
    extra=(GetPatterns,),
)
