"""Runs the demo's server, news site and simulated readers."""

import asyncio
import math
import secrets
import signal
import socket
import sys
from contextlib import AsyncExitStack, closing
from pathlib import Path

from aiohttp import web

from edgerec.cli.progress import messages
from edgerec.client import AsyncClient
from edgerec.domain.clock import wall_time
from edgerec.domain.settings import Config
from edgerec.domain.times import DAY, HOUR
from edgerec.engine import Engine
from edgerec.formats.config import parse_config
from edgerec.offline.simulation.driver import Simulation
from edgerec.offline.simulation.site import OnSite, site
from edgerec.offline.simulation.world import OUR_TEAM, PUBLISHER, READ_NEXT, World
from edgerec.offline.targets import LocalTarget, ServerTarget
from edgerec.server.run import running
from edgerec.store.folder import DataFolder
from edgerec.store.snapshots import write_snapshot

# Each strategy's share of the readers. The first is the one that the others are compared with.
STRATEGIES = {"popular": 1, "blend": 2, "most-clicked": 1, "also-read": 1}
VISITS_AN_HOUR = 450
SPEED = 60


def _config(folder: str, origin: str, key: str) -> Config:
    publisher = {"team": OUR_TEAM, "origins": [origin], "read_pages": False, "editor_keys": {"demo editor": key}}
    arms = {name: {"strategy": name, "share": share} for name, share in STRATEGIES.items()}
    return parse_config(
        {
            "server": {"port": 0, "data_dir": folder, "clock": "events"},
            "publishers": {PUBLISHER: publisher},
            "experiments": {READ_NEXT: {"widget": READ_NEXT, "arms": arms}},
        }
    )


async def run_demo(folder: str, listener: socket.socket, seed: int) -> None:
    task = asyncio.current_task()
    for number in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task and task.cancel())
    origin, key = f"http://127.0.0.1:{listener.getsockname()[1]}", secrets.token_urlsafe(12)
    config = _config(folder, origin, key)
    # A week back, so that it can run fast for hours before it meets the present.
    start = (wall_time() // DAY - 7) * DAY + 12 * HOUR
    simulation = Simulation(World(seed, start, VISITS_AN_HOUR))
    with messages.status("Simulating a day of readers"), closing(DataFolder(Path(folder))) as data:
        engine = Engine(config)
        await simulation.run(OnSite(LocalTarget(engine), origin), start + DAY + HOUR // 2)
        write_snapshot(data.snapshots, engine, simulation.counts.total())
    async with AsyncExitStack() as stack:
        server = await stack.enter_async_context(running(config))
        client = await stack.enter_async_context(AsyncClient(server.url, server.service.tokens.api))
        runner = web.AppRunner(site(simulation.world, server.url), access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listener).start()
        links = {"Desk": f"{server.url}/desk#key={key}", "News site": f"{origin}/"}
        print(*(f"{name}: {address}" for name, address in links.items()), sep="\n", flush=True)
        readers = asyncio.create_task(simulation.run(OnSite(ServerTarget(client), origin), math.inf, SPEED))
        stack.callback(readers.cancel)
        if sys.stdin.isatty() and sys.stdout.isatty():
            from edgerec_tui.app import Monitor

            await Monitor(client, editor=client, links=links).run_async()
        else:
            messages.print("There is no terminal for the dashboard. Stop with Ctrl-C.")
            await readers
