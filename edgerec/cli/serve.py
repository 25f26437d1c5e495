"""`edgerec serve`."""

import asyncio
import logging
import os
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import uvloop
from msgspec.structs import replace
from typer import Option

from edgerec import __version__
from edgerec.cli.options import ConfigFile, DataDir, configured
from edgerec.domain.errors import UserError
from edgerec.domain.settings import Clock, Config
from edgerec.server.garbage import keep_pauses_short
from edgerec.server.run import Server, running
from edgerec.store.folder import ORP_TOKEN_FILE, TOKEN_FILE, TOKEN_VARIABLES


def serve(
    config: ConfigFile = None,
    host: Annotated[str | None, Option(envvar="EDGEREC_HOST", help="[default: 127.0.0.1]")] = None,
    port: Annotated[
        int | None,
        Option(envvar="EDGEREC_PORT", min=0, max=65535, help="0 takes any free port. [default: 8080]"),
    ] = None,
    data_dir: DataDir = None,
    clock: Annotated[
        Clock | None,
        Option(
            envvar="EDGEREC_CLOCK",
            help="With events, now is the newest event: for old captures. [default: wall]",
        ),
    ] = None,
    log: Annotated[
        str | None, Option(envvar="EDGEREC_LOG", metavar="URL", help="Be a replica on this NATS JetStream log.")
    ] = None,
    publishers: Annotated[
        list[str] | None, Option("--publisher", metavar="NAME", help="As a replica, serve only these.")
    ] = None,
    skip_damaged: Annotated[
        bool, Option("--skip-damaged", help="Start even though events in the journal are damaged, without them.")
    ] = False,
) -> None:
    """Serve recommendations. Needs no config."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    # Feeds are parsed in a thread, which must give way to a lookup sooner than the usual 5 ms.
    sys.setswitchinterval(0.0005)
    # Until the server is up there is nothing to drain.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    settings = configured(config, host=host, port=port, data_dir=data_dir, clock=clock)
    shared = replace(settings.log, url=log or settings.log.url, publishers=tuple(publishers or settings.log.publishers))
    if not shared.url.startswith(("nats://", "tls://")) and (shared.url or shared.publishers):
        raise UserError("a replica needs --log nats://HOST:PORT or tls://HOST:PORT")
    uvloop.run(_serve(replace(settings, log=shared), skip_damaged))


async def _serve(config: Config, skip_damaged: bool) -> None:
    async with running(config, skip_damaged) as server:
        collector = asyncio.create_task(keep_pauses_short(lambda: server.service.vitals.is_short_of_time))
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        print(_greeting(server, config), flush=True)
        await stop.wait()
        collector.cancel()
        logging.info("stopping: finishing requests and taking a snapshot")


def _greeting(server: Server, config: Config) -> str:
    """Tokens appear as shell expressions, so that the lines work when pasted and no log holds a secret."""
    folder = Path(config.server.data_dir).resolve()

    def token(name: str) -> str:
        variable = TOKEN_VARIABLES[name]
        return f"${variable}" if os.environ.get(variable) else f"$(cat {shlex.quote(str(folder / name))})"

    return (
        f"edgerec {__version__} is serving on {server.url} ({config.server.clock} clock, data in {folder})\n"
        f'  curl -H "Authorization: Bearer {token(TOKEN_FILE)}" "{server.url}/v1/recommend?publisher=news"\n'
        f"  ORP endpoint: {server.url}/orp/{token(ORP_TOKEN_FILE)}"
    )
