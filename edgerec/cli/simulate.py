"""`edgerec simulate`."""

import asyncio
import gzip
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, BinaryIO, cast

import msgspec
from typer import Option

from edgerec.cli import options
from edgerec.cli.progress import messages
from edgerec.client import AsyncClient
from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import Click, Served, View
from edgerec.domain.times import HOUR, iso, parse_time
from edgerec.offline.simulation.world import POSITION_BIAS, PUBLISHER, World

# A Monday. A fixed start makes a seed give the same file every time.
CAPTURE_START = "2024-01-01T00:00:00Z"

Seed = Annotated[int, Option(help="The same seed gives the same readers.")]


def simulate(
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write a capture, gzipped if it ends in .gz. [default: stdout]")
    ] = None,
    to: Annotated[str | None, Option(metavar="URL", help="Drive a server, clicking on what it serves.")] = None,
    hours: Annotated[float, Option(min=0.001, max=24 * 365, help="How much time to simulate.")] = 24,
    visits: Annotated[int, Option(min=1, max=10**6, help="Visits in an average hour.")] = 500,
    seed: Seed = 0,
    start: Annotated[
        str | None, Option(metavar="TIME|now", help="[default: 2024-01-01; with --to, so as to end now]")
    ] = None,
    speed: Annotated[str, Option(metavar="N|max", help="A multiple of real time.")] = "max",
    strategies: Annotated[
        list[str] | None, Option("--strategy", metavar="NAME", help="If repeated, they take turns.")
    ] = None,
    truth: Annotated[Path | None, Option(metavar="FILE", help="Write each article's true appeal, as JSON.")] = None,
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
) -> None:
    """Simulate a news site's readers, as the publisher simulated-news."""
    from edgerec.engine import Engine
    from edgerec.offline.simulation.driver import CaptureFile, Simulation
    from edgerec.offline.targets import LocalTarget, ServerTarget

    if out and to:
        raise UserError("choose one of --out and --to")
    if not (out or to) and sys.stdout.isatty():
        raise UserError("say where the simulated traffic should go: --out FILE, --to URL or a pipe")
    for path in (out, truth):
        if path and path.exists():
            raise UserError(f"{path} exists: remove it, or choose another name")
    settings = options.configured(config, data_dir=data_dir)
    span, multiple = round(hours * HOUR), options.parse_speed(speed)
    try:
        begin = wall_time() - span if to and not start else wall_time() if start == "now" else None
        begin = begin or parse_time(start or CAPTURE_START)
    except BadInput as error:
        raise UserError(f"--start: {error}") from None
    simulation = Simulation(World(seed, begin, visits, tuple(strategies or ())))

    async def drive(client: AsyncClient) -> None:
        async with client:
            await simulation.run(ServerTarget(client), begin + span, multiple)

    if to:
        asyncio.run(drive(AsyncClient(*options.server(settings, to, token_file, data_dir))))
    else:
        with ExitStack() as stack:
            file = stack.enter_context(out.open("wb")) if out else sys.stdout.buffer
            if out and out.suffix == ".gz":
                file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0)))
            target = LocalTarget(Engine(settings), CaptureFile(file))
            asyncio.run(simulation.run(target, begin + span, multiple))
    if truth:
        stories = list(simulation.world.stories.values())
        truth.write_bytes(msgspec.json.encode({"simulated": True, "position_bias": POSITION_BIAS, "articles": stories}))
    counts = simulation.counts
    messages.print(
        f"Simulated {hours:g} hours of {PUBLISHER} from {iso(begin)}: "
        f"{counts[View]:,} views, {counts[Click]:,} clicks and {counts[Served]:,} requests"
    )
