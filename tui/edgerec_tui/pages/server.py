"""The server's health, or how a replay is going."""

from datetime import timedelta

from rich.text import Text

from edgerec.reports.operations import PlaybackStatus
from edgerec.reports.stats import GetStats
from edgerec.reports.terminal import DASH, decimal, percent, plain
from edgerec_tui.drawing import Canvas, Drawing, grid, note
from edgerec_tui.frames import Frame
from edgerec_tui.panel import Page, Row


def _facts(title: str, facts: dict[str, str], canvas: Canvas) -> Drawing:
    table = grid("*", ">")
    for name, value in facts.items():
        table.add_row(plain(name, canvas.palette.muted), plain(value))
    return Drawing(title, table)


def process(frame: Frame, canvas: Canvas) -> Drawing:
    server = frame.server
    if isinstance(server, PlaybackStatus):
        skipped = {f"Skipped: {kind}": f"{count:,}" for kind, count in server.skipped.items()}
        return _facts("Replay", {"Events played": f"{server.events:,}", **skipped}, canvas)
    facts = {
        "Up for": str(timedelta(seconds=server.uptime_seconds)),
        "Events a second": f"{server.events_per_second:,.1f}",
        "Requests a second": f"{server.requests_per_second:,.1f}",
        "Lookup p50 / p99, ms": f"{decimal(server.p50_ms)} / {decimal(server.p99_ms)}",
        "Longest loop lag, ms": decimal(server.loop_lag_ms, 1),
        "Journal lag, ms": decimal(server.journal_lag_ms, 1),
        "Journal position": f"{server.journal_position:,}",
        "Snapshots": f"{server.snapshots:,}",
        "Answers not journalled": f"{server.dropped_answers:,}",
        **{f"Refused: {kind}": f"{count:,}" for kind, count in server.rejected.items()},
    }
    return _facts(f"edgerec {server.version}, {server.clock} clock", facts, canvas)


def totals(frame: Frame, canvas: Canvas) -> Drawing:
    stats = frame[GetStats]
    counts = ("views", "clicks", "shown", "requests", "duplicates", "articles", "readers")
    facts = {name.title(): f"{getattr(stats, name):,}" for name in counts}
    facts["Filler in our lists"] = percent(stats.filler_share)
    facts |= {f"Evicted: {kind}": f"{count:,}" for kind, count in stats.evictions.items() if count}
    return _facts(frame.name, facts, canvas)


def publishers(frame: Frame, canvas: Canvas) -> Drawing:
    table = grid("Name*", "Views>", "Silent for>", "Input>", canvas=canvas)
    for entry in sorted(frame.publishers, key=lambda entry: not entry.stale)[: canvas.height - 1]:
        table.add_row(
            plain(entry.name),
            f"{entry.views:,}",
            DASH if entry.silent_seconds is None else str(timedelta(seconds=round(entry.silent_seconds))),
            Text("stale", canvas.palette.bad) if entry.stale else note(DASH if entry.stale is None else "ok", canvas),
        )
    return Drawing(f"Publishers ({len(frame.publishers)})", table)


PAGE = Page(
    "Server",
    "Rates and latency are over the last 5 to 10 seconds. A publisher's totals survive restarts.",
    (Row("double", (process, totals)), Row("", (publishers,))),
)
