"""The server's health second by second, or how a replay is going."""

from collections.abc import Callable
from datetime import timedelta
from math import ceil

from rich.text import Text

from edgerec.reports.operations import GetServer, PlaybackStatus, ServerReport, ServerSecond
from edgerec.reports.stats import GetStats
from edgerec.reports.terminal import DASH, decimal, percent
from edgerec_tui.charts import column_chart
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Canvas, Drawing, Page, Panel, Row, panel
from edgerec_tui.tables import Table

NEEDS_THE_TOKEN = "Load, latency, CPU and memory are of all publishers, so they need the API token and not a key."


def _graph(
    name: str,
    meaning: str,
    read: Callable[[ServerSecond], float | None],
    unit: str,
    digits: int = 0,
    ceiling: Callable[[float], float] | None = None,
) -> Panel:
    """A column a second, with the present at the right edge. `ceiling` gives the scale for the highest value."""

    @panel(GetServer, explains={name: meaning})
    def draw(frame: Frame, canvas: Canvas) -> Drawing:
        values = [*[None] * canvas.width, *map(read, frame[GetServer].history)][-canvas.width :]
        labels = ("" if age % 30 else f"-{age} s" if age else "now" for age in reversed(range(len(values))))
        top = ceiling(max(value or 0 for value in values)) if ceiling else None
        style = canvas.palette.accent if digits else canvas.palette.primary
        chart = column_chart(list(zip(labels, values, strict=True)), canvas, style, top, digits)
        return Drawing(name if values[-1] is None else f"{name} {decimal(values[-1], digits)}{unit}", chart)

    return draw


def _next_hundred(peak: float) -> float:
    return 100 * max(ceil(peak / 100), 1)


lookups = _graph("Lookups", "Requests for a list. Each column is a second.", lambda s: s.requests, "/s")
events = _graph("Events", "Views, clicks and other events taken.", lambda s: s.events, "/s")
latency = _graph("Lookup p99", "99 in 100 of that second's lookups took no longer.", lambda s: s.p99_ms, " ms", 2)
lag = _graph("Loop lag", "The longest that any work had to wait for its turn.", lambda s: s.loop_lag_ms, " ms", 1)
cpu = _graph(
    "CPU", "100% is one core, which is all that lookups can use.", lambda s: s.cpu * 100, "%", 0, _next_hundred
)
memory = _graph("Memory", "What the process holds in RAM.", lambda s: s.memory_bytes / 1e6, " MB", 0, _next_hundred)


def _facts(title: str, facts: dict[str, str], canvas: Canvas) -> Drawing:
    table = Table("*", ">", has_header=False)
    for name, value in facts.items():
        table.add(canvas.muted(name), value)
    return Drawing(title, table)


@panel(
    explains={
        **lag.explains,
        "p50 / p99": "Half of the last 10 seconds' lookups, and 99 in 100 of them, took no longer.",
        "Journal": "The record of events on the disk. Its lag is what a crash could lose.",
        "Snapshots": "Saved copies of the state, which make a restart quick.",
        "Refused, Skipped": "Events, requests or lines that were not taken, by their fault.",
    },
    is_table=True,
)
def process(frame: Frame, canvas: Canvas) -> Drawing:
    if (server := frame.server) is None:
        return Drawing("Server", canvas.note(NEEDS_THE_TOKEN))
    if isinstance(server, PlaybackStatus):
        skipped = {f"Skipped: {kind}": f"{count:,}" for kind, count in server.skipped.items()}
        return _facts("Replay", {"Events played": f"{server.events:,}", **skipped}, canvas)
    facts = {
        "Up for": str(timedelta(seconds=server.uptime_seconds)),
        **{f"Refused: {kind}": f"{count:,}" for kind, count in server.rejected.items()},
        "Events a second": f"{server.events_per_second:,.1f}",
        "Longest loop lag, ms": decimal(server.loop_lag_ms, 1),
        "Lookup p50 / p99, ms": f"{decimal(server.p50_ms)} / {decimal(server.p99_ms)}",
        "Journal lag, ms": decimal(server.journal_lag_ms, 1),
        "Journal position": f"{server.journal_position:,}",
        "Snapshots": f"{server.snapshots:,}",
        "Answers not journalled": f"{server.dropped_answers:,}",
    }
    return _facts(f"edgerec {server.version}, {server.clock} clock", facts, canvas)


@panel(
    explains={
        "Totals": "The publisher's counts for all time. They survive restarts.",
        "Filler": "The share of slots that the strategy could not fill by itself.",
    },
    is_table=True,
)
def totals(frame: Frame, canvas: Canvas) -> Drawing:
    stats = frame[GetStats]
    counts = ("views", "clicks", "shown", "requests", "articles", "readers", "duplicates")
    facts = {name.title(): f"{getattr(stats, name):,}" for name in counts}
    facts["Filler in our lists"] = percent(stats.filler_share)
    facts |= {f"Evicted: {kind}": f"{count:,}" for kind, count in stats.evictions.items() if count}
    return _facts(frame.name, facts, canvas)


@panel(explains={"Silent for": "Since the last reader's event. Input is stale when that is too long."}, is_table=True)
def publishers(frame: Frame, canvas: Canvas) -> Drawing:
    table = Table("Name*", "Views>", "Silent for>", "Input>")
    for entry in sorted(frame.publishers, key=lambda entry: not entry.stale):
        table.add(
            entry.name,
            f"{entry.views:,}",
            DASH if entry.silent_seconds is None else str(timedelta(seconds=round(entry.silent_seconds))),
            Text("stale", canvas.palette.bad) if entry.stale else canvas.muted(DASH if entry.stale is None else "ok"),
        )
    return Drawing(f"Publishers ({len(frame.publishers)})", table)


def layout(frame: Frame, is_large: bool) -> list[Row]:
    if not isinstance(frame.server, ServerReport):
        return [Row({process: 1, totals: 1}, most=12), Row({publishers: 1}, weight=1)]
    if is_large:
        graphs = ((lookups, events), (latency, lag), (cpu, memory))
        facts = [Row({process: 1, totals: 1, publishers: 1}, most=10)]
        return [*(Row(dict.fromkeys(pair, 1), weight=1) for pair in graphs), *facts]
    return [
        Row({lookups: 1, latency: 1}, weight=1),
        Row({cpu: 1, memory: 1}, weight=1),
        Row({process: 1, totals: 1}, most=5),
        Row({publishers: 1}, most=2),
    ]


PAGE = Page("Server", layout)
