"""`edgerec monitor`."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from edgerec.cli import options
from edgerec.cli.progress import messages, print_problems
from edgerec.client import AsyncClient
from edgerec.domain.errors import UserError
from edgerec.domain.settings import overridden
from edgerec.domain.times import DAY, Span

if TYPE_CHECKING:
    from edgerec.formats.capture import ReadOptions

POLL_TIMEOUT_SECONDS = 5
FASTEST = 10**6


@options.reading_captures
def monitor(
    reading: "ReadOptions",
    sources: Annotated[
        list[str] | None,
        Argument(metavar="[URL | FILE...]", help="A server, or with --replay, captures. [default: the config's]"),
    ] = None,
    replay: Annotated[bool, Option("--replay", help="Play captures, with no server.")] = False,
    speed: Annotated[str, Option(metavar="N|max", help="A replay's first speed, as a multiple of real time.")] = "600",
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
) -> None:
    """Watch a server, or a capture, on the dashboard."""
    from edgerec_tui.app import Monitor

    settings, sources = options.configured(config, data_dir=data_dir), sources or []
    if replay:
        from edgerec.formats.capture import Capture
        from edgerec.offline.playback import Playback

        if not sources or "-" in sources:
            raise UserError("--replay needs files or folders; standard input is taken by the keyboard")
        files = [Path(name) for name in sources]
        playback = Playback(
            lambda: Capture(files, options.with_publisher(reading, settings)),
            # No list is served, so blend need not learn.
            overridden(settings, learn_every=Span(DAY)),
            options.parse_speed(speed) or FASTEST,
        )
        options.require_terminal()
        Monitor(playback, reading.publisher, playback).run()
        print_problems(playback.capture, messages)
        return
    if len(sources) > 1:
        raise UserError("give one server's URL, or add --replay to play files")
    client = AsyncClient(
        *options.server(settings, sources[0] if sources else None, token_file, data_dir), timeout=POLL_TIMEOUT_SECONDS
    )
    options.require_terminal()

    async def watch() -> None:
        async with client:
            await Monitor(client, reading.publisher, editor=client).run_async()

    asyncio.run(watch())
