"""`edgerec replay`."""

import asyncio
import math
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from rich.console import Console
from rich.table import Table
from typer import Option, confirm

from edgerec.analytics.latency import Latency
from edgerec.cli import options
from edgerec.cli.locations import only_publisher
from edgerec.cli.progress import CaptureProgress, messages, print_json, print_problems
from edgerec.client import Client
from edgerec.domain.errors import UserError, quoted
from edgerec.domain.settings import Config
from edgerec.domain.times import iso
from edgerec.engine import Engine
from edgerec.formats.capture import Capture, ReadOptions
from edgerec.offline.replay import Replay, ReplayTotals
from edgerec.offline.targets import LocalTarget, ServerTarget, Target
from edgerec.reports.stats import Period
from edgerec.reports.terminal import plain, printable
from edgerec.store.checkpoint import checkpoint
from edgerec.store.folder import DataFolder
from edgerec.store.journal import Journal
from edgerec.store.recovery import recover

Overlap = Literal["ask", "skip", "send"]


@options.reading_captures
def replay(
    reading: ReadOptions,
    files: options.Files,
    to: Annotated[str | None, Option(metavar="URL", help="Send to a running server.")] = None,
    live: Annotated[bool, Option("--live", help="Send to the config's server.")] = False,
    into: Annotated[Path | None, Option(metavar="DATA_DIR", help="Warm up a stopped server's folder.")] = None,
    speed: Annotated[str, Option(metavar="N|max", help="A multiple of real time.")] = "max",
    as_now: Annotated[bool, Option("--as-now", help="Stamp each event with the moment it is sent.")] = False,
    overlap: Annotated[Overlap, Option(help="What to do with a period that the target already holds.")] = "ask",
    rules: Annotated[bool, Option("--rules", help="With --to, send the capture's rules too.")] = False,
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
    as_json: options.AsJson = False,
) -> None:
    """Play a capture in process, at a server, or into a data folder."""
    if (to or live) and into:
        raise UserError(f"choose one of {'--to' if to else '--live'} and --into")
    settings, multiple = options.configured(config, data_dir=data_dir), parse_speed(speed)
    capture = Capture(files, replace(reading, publisher=reading.publisher or only_publisher(settings)))
    client = options.client(settings, to, token_file, data_dir) if to or live else None
    progress = ReplayProgress(capture, overlap)

    async def play() -> ReplayTotals:
        async with open_target(settings, client, into, rules) as target:
            player = Replay(target, progress, multiple, as_now)
            try:
                with progress.bar:
                    await player.play(capture.read_ahead())
            except (UserError, OSError, asyncio.CancelledError, KeyboardInterrupt):
                if player.summary.by_type and (client or into):
                    messages.print("Stopped part of the way; --overlap skip goes on from here.")
                    _print_summary(player.summary, capture, messages)
                raise
            return player.summary

    if capture.total_bytes is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # asyncio replaces the default handler with one that cancels the task, which cannot end a wait for a pipe.
        signal.signal(signal.SIGINT, lambda number, frame: signal.default_int_handler(number, frame))
    summary = asyncio.run(play())
    if as_json:
        print_json(summary.report(), capture)
    else:
        _print_summary(summary, capture, Console(highlight=False))
    if not summary.by_type and not summary.already_held:
        raise UserError("no event could be played")


def parse_speed(text: str) -> float | None:
    try:
        speed = math.inf if text == "max" else float(text.removesuffix("x"))
    except ValueError:
        speed = 0
    if not speed > 0:
        raise UserError(f"--speed takes a number above 0 or max, not {quoted(text)}")
    return None if speed == math.inf else speed


class ReplayProgress(CaptureProgress):
    def __init__(self, capture: Capture, overlap: Overlap) -> None:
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
    config: Config, client: Client | None, into: Path | None, sends_rules: bool = False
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


def _print_summary(summary: ReplayTotals, capture: Capture, console: Console) -> None:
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
