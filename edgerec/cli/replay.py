"""`edgerec replay`."""

import asyncio
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from rich.console import Console
from typer import Option

from edgerec.cli import options
from edgerec.cli.progress import messages, print_json
from edgerec.client import AsyncClient
from edgerec.domain.errors import UserError

if TYPE_CHECKING:
    from edgerec.formats.capture import ReadOptions

Overlap = Literal["ask", "skip", "send"]


@options.reading_captures
def replay(
    reading: "ReadOptions",
    files: options.Files,
    to: Annotated[str | None, Option(metavar="URL", help="Send to a running server.")] = None,
    live: Annotated[bool, Option("--live", help="Send to the config's server.")] = False,
    into: Annotated[Path | None, Option(metavar="DATA_DIR", help="Warm up a stopped server's folder.")] = None,
    speed: Annotated[str, Option(metavar="N|max", help="A multiple of real time.")] = "max",
    as_now: Annotated[bool, Option("--as-now", help="Stamp each event with the moment it is sent.")] = False,
    overlap: Annotated[Overlap, Option(help="What to do with a period that the target already holds.")] = "ask",
    rules: Annotated[bool, Option("--rules", help="With --to or --live, send the capture's rules too.")] = False,
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
    as_json: options.AsJson = False,
) -> None:
    """Play a capture in process, at a server, or into a data folder."""
    from edgerec.cli.replaying import ReplayProgress, open_target, print_summary
    from edgerec.formats.capture import Capture
    from edgerec.offline.replay import Replay, ReplayTotals

    if (to or live) and into:
        raise UserError(f"choose one of {'--to' if to else '--live'} and --into")
    settings, multiple = options.configured(config, data_dir=data_dir), options.parse_speed(speed)
    capture = Capture(files, options.with_publisher(reading, settings))
    client = AsyncClient(*options.server(settings, to, token_file, data_dir)) if to or live else None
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
                    print_summary(player.summary, capture, messages)
                raise
            return player.summary

    if capture.total_bytes is None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        # asyncio replaces the default handler with one that cancels the task, which cannot end a wait for a pipe.
        signal.signal(signal.SIGINT, lambda number, frame: signal.default_int_handler(number, frame))
    summary = asyncio.run(play())
    if as_json:
        print_json(summary.report(), capture)
    else:
        print_summary(summary, capture, Console(highlight=False))
    if not summary.by_type and not summary.already_held:
        raise UserError("no event could be played")
