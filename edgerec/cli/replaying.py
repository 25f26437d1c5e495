"""Where `replay` and `import` send their events, and what a replay tells the user."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

from rich.console import Console
from rich.table import Table
from typer import confirm

from edgerec.analytics.latency import Latency
from edgerec.cli.progress import CaptureProgress, messages, print_problems
from edgerec.client import AsyncClient
from edgerec.domain.errors import UserError, quoted
from edgerec.domain.settings import Config
from edgerec.domain.times import iso
from edgerec.engine import Engine
from edgerec.formats.capture import Capture
from edgerec.offline.replay import ReplayTotals
from edgerec.offline.targets import LocalTarget, ServerTarget, Target
from edgerec.reports.stats import Period
from edgerec.reports.terminal import plain, printable
from edgerec.store.checkpoint import checkpoint
from edgerec.store.folder import DataFolder
from edgerec.store.journal import Journal
from edgerec.store.recovery import recover


class ReplayProgress(CaptureProgress):
    def __init__(self, capture: Capture, overlap: str) -> None:
        super().__init__(capture, "Replaying")
        self._overlap = overlap

    def may_double(self, publisher: str, period: Period) -> bool:
        warning = (
            f"warning: the target already holds traffic of {quoted(publisher)} from {period.start} "
            f"to {period.end}, and sending it again would double the counts"
        )
        if self._overlap != "ask":
            messages.print(plain(warning, "yellow"))
            return self._overlap == "send"
        if not (sys.stdin.isatty() and messages.is_terminal):
            raise UserError(f"{warning}; choose --overlap skip or --overlap send")
        self.bar.stop()
        doubles = confirm(f"{printable(warning)}.\nSend that period too?", err=True)
        self.bar.start()
        return doubles


@asynccontextmanager
async def open_target(
    config: Config, client: AsyncClient | None, into: Path | None, sends_rules: bool = False
) -> AsyncIterator[Target]:
    engine = Engine(config)
    if client:
        async with client:
            yield ServerTarget(client, sends_rules)
    elif into:
        with closing(DataFolder(into)) as folder:
            with closing(Journal(folder.journal, recover(folder, engine), config.storage)) as journal:
                yield LocalTarget(engine, journal)
            checkpoint(folder, engine, journal.position)
    else:
        yield LocalTarget(engine)


def print_summary(summary: ReplayTotals, capture: Capture, console: Console) -> None:
    report, rate = summary.report(), summary.by_type.total() / max(summary.seconds, 1e-6)
    console.print(
        f"[bold]Replayed {report.events:,} events and {report.requests:,} requests[/] "
        f"in {summary.seconds:.1f} s ({rate:,.0f} a second); skipped {capture.problems.total:,}"
    )
    rows = Table.grid(padding=(0, 2))
    if summary.by_type:
        rows.add_row("Period", f"{iso(summary.first_time)} to {iso(summary.last_time)}")
    if report.events:
        rows.add_row("Events", ", ".join(f"{count:,} {kind}" for kind, count in report.by_type.items()))
        rows.add_row("Event latency", _percentiles(summary.event_latency))
    if report.requests:
        rows.add_row("Request latency", _percentiles(summary.request_latency))
        rows.add_row("Short lists", f"{report.short_lists:,} (too few eligible articles at the time)")
    if report.already_held:
        rows.add_row("Already held", f"{report.already_held:,} left out")
    for rank, each in enumerate(report.busiest):
        rows.add_row("" if rank else "Busiest articles", plain(f"{each.count:>9,}  {each.id}  ({each.publisher})"))
    console.print(rows)
    print_problems(capture, console)


def _percentiles(latency: Latency) -> str:
    return ", ".join(f"{name.removesuffix('_ms')} {value:g} ms" for name, value in latency.summary().items())
