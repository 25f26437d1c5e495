"""Continuity, predicting ability and the rest of the NewsREEL paper's analysis, over all the hours that are kept."""

from rich.text import Text

from edgerec.reports.hours import GetHours
from edgerec.reports.patterns import GetPatterns
from edgerec.reports.terminal import decimal, percent
from edgerec_tui.charts import bar, hour_chart
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Page, Row, day_and_time, panel, target_of
from edgerec_tui.tables import Table

ALIKE = {
    "Continuity": "How alike an hour's top 6 is to the one before: 1 is the same six, 0.5 is four in common, and 0 "
    "is none (Jaccard similarity). A dot is an hour with no value."
}
FORETELLS = {"Predicting ability": "How alike, on the same scale, the top 6 was to a guess made an hour earlier."}


@panel(GetHours, GetPatterns, explains=ALIKE)
def continuity(frame: Frame, canvas: Canvas) -> Drawing:
    mean = decimal(frame[GetPatterns].continuity.overall)
    chart = hour_chart([(hour.start, hour.jaccard) for hour in frame.hours], canvas, canvas.palette.primary, ceiling=1)
    return Drawing(f"Continuity: top 6 against the hour before, mean {mean}", chart)


@panel(GetHours, explains=FORETELLS)
def from_views(frame: Frame, canvas: Canvas) -> Drawing:
    """Continuity is already the measure foretelling itself, so this chart has the other predictor."""
    name = "last hour's views" if frame.by == "clicks" else "the forecast"
    hours = [(hour.start, hour.from_views if frame.by == "clicks" else hour.from_forecast) for hour in frame.hours]
    chart = hour_chart(hours, canvas, canvas.palette.accent, ceiling=1)
    return Drawing(f"Predicting ability: top 6 by {frame.by} against {name}", chart)


def _bars(values: dict[str, float | None], canvas: Canvas, style: str) -> Table:
    table = Table("", ">", "#", has_header=False)
    for name, value in values.items():
        table.add(canvas.muted(name), decimal(value), bar(value, 1, style))
    return table


@panel(GetPatterns, explains=ALIKE)
def by_time(frame: Frame, canvas: Canvas) -> Drawing:
    figures = frame[GetPatterns].continuity
    values = {f"{name} h": value for name, value in figures.by_time_of_day.items()} | figures.by_weekday
    return Drawing("Continuity by time", _bars(values, canvas, canvas.palette.primary))


@panel(
    GetPatterns,
    explains={
        **FORETELLS,
        "Forecast": "It wins or loses against 'same as last hour' only when the difference is beyond chance.",
        "Time on top": "How long an unbroken spell in the top 6 lasts.",
        "Zipf exponent": "How steeply counts fall with rank. The higher it is, the more a few articles take.",
    },
)
def predicting(frame: Frame, canvas: Canvas) -> Drawing:
    patterns = frame[GetPatterns]
    forecast, spells = patterns.forecast, patterns.time_on_top
    values = {
        "Last hour's clicks": patterns.predicting.from_clicks,
        "Last hour's views": patterns.predicting.from_views,
        "Our forecast": forecast.jaccard,
    }
    young = sum(band.share or 0 for band in patterns.ages[:3]) if patterns.total else None
    facts = {
        "Forecast vs last hour": forecast.verdict,
        "Time on top": f"median {spells.median_hours:g} h, longest {spells.longest_hours} h" if spells.spells else "",
        "Top 6 share": f"{percent(patterns.share)} in the mean hour",
        "Zipf exponent": decimal(patterns.zipf),
        "Under 72 h old": f"{percent(young)} of {frame.by}",
        "Stayers share": ", ".join(patterns.shared_terms),
    }
    bars, table = _bars(values, canvas, canvas.palette.accent), Table("", "*", has_header=False)
    for name in filter(facts.get, facts):
        table.add(canvas.muted(name), facts[name])
    lines = [*bars.lines(bars.entries, canvas.width, ""), Text(), *table.lines(table.entries, canvas.width, "")]
    return Drawing(f"What foretells the top 6 by {frame.by}", lines)


@panel(GetPatterns, explains={"Age": "Clicks or views by how old the article was then, and on how many pages."})
def ages(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("Age", "Pages>", f"{frame.by.title()}>", "Share>", "#")
    for band in frame[GetPatterns].ages:
        table.add(
            f"{band.from_hours}-{band.to_hours} h" if band.to_hours else "older",
            f"{band.pages:,}",
            f"{band.count:,}",
            percent(band.share),
            bar(band.share, 1, canvas.palette.primary),
        )
    return Drawing("By the article's age", table)


@panel(GetPatterns, explains={"Longest on top": "Hours in the top 6, from when, and the rank in each."}, is_table=True)
def stayers(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("Article*", "Created?", "Hours>", "From?", "Ranks*", empty="No article has stayed yet.")
    for stayer in frame[GetPatterns].stayers:
        table.add(
            canvas.name(stayer),
            day_and_time(stayer.created),
            str(stayer.hours),
            day_and_time(stayer.first_hour),
            " ".join(map(str, stayer.ranks)),
            target=target_of(stayer),
        )
    return Drawing("The longest on top", table)


def layout(frame: Frame, is_large: bool) -> list[Row]:
    if not is_large:
        return [Row({continuity: 1}, weight=1), Row({by_time: 1, predicting: 2})]
    return [
        Row({continuity: 1, from_views: 1}, weight=1),
        Row({by_time: 1, predicting: 2, ages: 2}, most=10),
        Row({stayers: 1}, weight=1),
    ]


PAGE = Page("Patterns", layout)
