"""`edgerec simulate` and `edgerec demo`."""

import asyncio
import gzip
import math
import signal
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, BinaryIO, cast

import orjson
from typer import Option

from edgerec.cli import options
from edgerec.cli.progress import messages
from edgerec.cli.replay import parse_speed
from edgerec.client import Client
from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import Click, Served, View
from edgerec.domain.settings import Config
from edgerec.domain.times import DAY, HOUR, iso, parse_time
from edgerec.engine import Engine
from edgerec.formats.config import parse_config
from edgerec.offline.simulation.driver import CaptureFile, Simulation
from edgerec.offline.simulation.world import OUR_TEAM, POSITION_BIAS, PUBLISHER, World
from edgerec.offline.targets import LocalTarget, ServerTarget
from edgerec.server.run import running
from edgerec.store.folder import DataFolder
from edgerec.store.snapshots import write_snapshot

# A Monday. A fixed start makes a seed give the same file every time.
CAPTURE_START = "2024-01-01T00:00:00Z"
DEMO_STRATEGIES = ("blend", "blend", "most-clicked", "popular", "also-read")
DEMO_VISITS_AN_HOUR = 450
DEMO_SPEED = 60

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
    if out and to:
        raise UserError("choose one of --out and --to")
    if not (out or to) and sys.stdout.isatty():
        raise UserError("say where the simulated traffic should go: --out FILE, --to URL or a pipe")
    for path in (out, truth):
        if path and path.exists():
            raise UserError(f"{path} exists: remove it, or choose another name")
    settings, span, multiple = options.configured(config), round(hours * HOUR), parse_speed(speed)
    try:
        begin = wall_time() - span if to and not start else wall_time() if start == "now" else None
        begin = begin or parse_time(start or CAPTURE_START)
    except BadInput as error:
        raise UserError(f"--start: {error}") from None
    simulation = Simulation(World(seed, begin, visits, tuple(strategies or ())))

    async def drive(client: Client) -> None:
        async with client:
            await simulation.run(ServerTarget(client), begin + span, multiple)

    if to:
        asyncio.run(drive(options.client(settings, to, token_file, data_dir)))
    else:
        with ExitStack() as stack:
            file = stack.enter_context(out.open("wb")) if out else sys.stdout.buffer
            if out and out.suffix == ".gz":
                file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0)))
            target = LocalTarget(Engine(settings), CaptureFile(file))
            asyncio.run(simulation.run(target, begin + span, multiple))
    if truth:
        stories = list(simulation.world.stories.values())
        truth.write_bytes(orjson.dumps({"simulated": True, "position_bias": POSITION_BIAS, "articles": stories}))
    counts = simulation.counts
    messages.print(
        f"Simulated {hours:g} hours of {PUBLISHER} from {iso(begin)}: "
        f"{counts[View]:,} views, {counts[Click]:,} clicks and {counts[Served]:,} requests"
    )


def demo(seed: Seed = 0) -> None:
    """Watch simulated readers on a throw-away server. An hour takes a minute."""
    options.require_terminal()
    with TemporaryDirectory(prefix="edgerec-demo-") as folder:
        server = {"port": 0, "data_dir": folder, "clock": "events"}
        asyncio.run(_demo(parse_config({"server": server, "defaults": {"team": OUR_TEAM}}), seed))


async def _demo(config: Config, seed: int) -> None:
    from edgerec_tui.app import Monitor

    task = asyncio.current_task()
    for number in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task and task.cancel())
    # A week back, so that it can run fast for hours before it meets the present.
    start = (wall_time() // DAY - 7) * DAY + 12 * HOUR
    simulation = Simulation(World(seed, start, DEMO_VISITS_AN_HOUR, DEMO_STRATEGIES))
    try:
        with (
            messages.status("Simulating a day of readers"),
            closing(DataFolder(Path(config.server.data_dir))) as folder,
        ):
            engine = Engine(config)
            await simulation.run(LocalTarget(engine), start + DAY + HOUR // 2)
            write_snapshot(folder.snapshots, engine, simulation.counts.total())
        async with running(config) as server, Client(server.url, server.service.tokens.api) as client:
            readers = asyncio.create_task(simulation.run(ServerTarget(client), math.inf, DEMO_SPEED))
            try:
                await Monitor(client, editor=client).run_async()
            finally:
                readers.cancel()
    except asyncio.CancelledError:
        return
