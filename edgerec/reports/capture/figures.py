"""The NewsREEL paper's figures 2 to 5, drawn from a capture as SVG."""

import io
import math
import warnings
from collections import Counter
from itertools import cycle

from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from edgerec.reports.capture import PublisherAnalysis
from edgerec.reports.capture.tables import continuity_groups
from edgerec.reports.hours import HourRow
from edgerec.reports.terminal import percent, printable

GREY = "#b8b8b8"
LABEL_WIDTH = 17
_STYLE = {
    # Text stays text, which the browser sets; a title is never read as a formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
}


def draw_all(report: PublisherAnalysis) -> dict[str, str | None]:
    """A figure that has no data is None."""
    days = {name: [hour for hour in scope.hours if hour.curve is not None] for name, scope in report.scopes.items()}
    colours = _colours(list(days.values()))
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        # The browser has fonts for scripts that Matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figures: dict[str, Figure | None] = {
            **{name: _day(hours, colours) for name, hours in days.items()},
            "continuity": _continuity(report),
            "predicting": _predicting(days["all"], report.by),
        }
        return {name: _svg(figure) if figure else None for name, figure in figures.items()}


def _colours(days: list[list[HourRow]]) -> dict[str, tuple[float, ...]]:
    """For the articles that are on top in more than one hour."""
    stayers: dict[str, None] = {}
    for hours in days:
        stays = Counter(entry.id for hour in hours for entry in hour.top)
        stayers |= {article: None for article, count in stays.items() if count > 1}
    distinct = [colormaps["tab10"](number) for number in range(10) if number != 7]
    distinct += [colormaps["tab20b"](number) for number in (0, 5, 9, 12, 16, 3, 14, 18, 4, 8)]
    return dict(zip(stayers, cycle(distinct)))


def _day(hours: list[HourRow], colours: dict[str, tuple[float, ...]]) -> Figure | None:
    if not any(hour.total for hour in hours):
        return None
    rows = math.ceil(len(hours) / 6)
    figure = Figure(figsize=(13, 1.9 * rows))
    for number, hour in enumerate(hours, start=1):
        axes, curve = figure.add_subplot(rows, 6, number), hour.curve or []
        axes.set_title(f"{hour.start[11:16]}   {percent(hour.share)}", loc="left", fontsize=9)
        axes.set(xlim=(0, 31), xticks=[1, 6, 30], yticks=[0, *curve[:1]])
        shades = [colours.get(entry.id, GREY) for entry in hour.top]
        shades += ["#dddddd"] * (len(curve) - len(shades))
        axes.bar(range(1, len(shades) + 1), curve, color=shades, width=0.9)
        axes.axvline(6.5, color="crimson", linewidth=0.8)
        for rank, entry in enumerate(hour.top):
            name = printable(entry.title or entry.id)
            label = name if len(name) <= LABEL_WIDTH + 1 else name[:LABEL_WIDTH] + "…"
            colour = colours.get(entry.id, "#909090")
            axes.text(
                0.27, 0.92 - rank * 0.115, label, color=colour, fontsize=8, transform=axes.transAxes, clip_on=True
            )
    return figure


def _continuity(report: PublisherAnalysis) -> Figure | None:
    scopes = {name: scope for name, scope in report.scopes.items() if scope.continuity.pairs}
    if not scopes:
        return None
    figure = Figure(figsize=(13, 3))
    axes, width = figure.add_subplot(), 0.8 / len(scopes)
    for number, (name, scope) in enumerate(scopes.items()):
        groups = continuity_groups(scope)
        known = {place: value for place, value in enumerate(groups.values()) if value is not None}
        places = [place - 0.4 + (number + 0.5) * width for place in known]
        axes.bar_label(axes.bar(places, list(known.values()), width, label=f"scope {name}"), fmt="%.2f")
    axes.set_xticks(range(len(groups)), list(groups))
    axes.set(ylim=(0, 1.1), xlim=(-0.6, len(groups) - 0.4), ylabel="Jaccard similarity")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _predicting(hours: list[HourRow], by: str) -> Figure | None:
    predictors = {
        "last hour's most clicked": [hour.from_clicks for hour in hours],
        "last hour's most viewed": [hour.from_views for hour in hours],
        "our forecast": [hour.from_forecast for hour in hours],
    }
    lines = {label: values for label, values in predictors.items() if any(value is not None for value in values)}
    if not lines:
        return None
    figure = Figure(figsize=(13, 3))
    axes = figure.add_subplot()
    for (label, values), marker in zip(lines.items(), ("o-", "s--", "^:"), strict=False):
        axes.plot([math.nan if value is None else value for value in values], marker, label=label)
    axes.set_xticks(range(len(hours)), [hour.start[11:16] for hour in hours])
    axes.set(ylim=(-0.05, 1.05), ylabel=f"Jaccard to the top 6 by {by}")
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return figure


def _svg(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return "<svg" + text.getvalue().partition("<svg")[2]
