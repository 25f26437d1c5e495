"""`edgerec serve`."""

import asyncio
import logging
import os
import shlex
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

from msgspec.structs import replace
from typer import Option

from edgerec import __version__
from edgerec.cli.locations import find_config
from edgerec.cli.options import ConfigFile, DataDir, configured
from edgerec.domain.errors import UserError
from edgerec.domain.settings import Clock, Config
from edgerec.server.garbage import keep_pauses_short
from edgerec.store.tokens import ORP_TOKEN_FILE, TOKEN_FILE, TOKEN_VARIABLES

if TYPE_CHECKING:
    from edgerec.server.run import Server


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
    # A SIGHUP during the imports or recovery is kept until then.
    hang_up = asyncio.Event()
    signal.signal(signal.SIGHUP, lambda *_: hang_up.set())
    import uvloop

    def read(is_reload: bool) -> Config:
        nonlocal config
        # Once a file is found, a reload reads that one, even if it is gone by then.
        if not config and (config := find_config(data_dir)):
            logging.info("the config is %s", config.absolute())
        if is_reload:
            _check_reloadable(config)
        settings = configured(config, host=host, port=port, data_dir=data_dir, clock=clock)
        own = settings.log
        shared = replace(own, url=log or own.url, publishers=tuple(publishers or own.publishers))
        if not shared.url.startswith(("nats://", "tls://")) and (shared.url or shared.publishers):
            raise UserError("a replica needs --log nats://HOST:PORT or tls://HOST:PORT")
        return replace(settings, log=shared)

    uvloop.run(_serve(read(is_reload=False), lambda: read(is_reload=True), hang_up, skip_damaged))


def _check_reloadable(config: Path | None) -> None:
    """A file that is being saved, one on a full disk and a pipe all read as empty, which would drop every setting."""
    if config is None or config == Path(os.devnull):
        logging.warning("there is no config file, so the defaults hold")
    elif config.exists() and not config.stat().st_size:
        raise UserError(f"{config} is empty; for the defaults, leave a comment in it")


async def _serve(config: Config, read: Callable[[], Config], hang_up: asyncio.Event, skip_damaged: bool) -> None:
    from edgerec.server.run import running

    async with running(config, skip_damaged) as server:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        for number, event in ((signal.SIGTERM, stop), (signal.SIGINT, stop), (signal.SIGHUP, hang_up)):
            loop.add_signal_handler(number, event.set)
        collector = asyncio.create_task(keep_pauses_short(lambda: server.service.vitals.is_short_of_time))
        reloader = asyncio.create_task(_reload_when_asked(server, read, hang_up))
        print(_greeting(server, config), flush=True)
        await stop.wait()
        # Closing the loop would give SIGHUP its default back, which ends the process.
        loop.remove_signal_handler(signal.SIGHUP)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        collector.cancel()
        reloader.cancel()
        logging.info("stopping: finishing requests and taking a snapshot")


async def _reload_when_asked(server: "Server", read: Callable[[], Config], hang_up: asyncio.Event) -> None:
    while await hang_up.wait():
        hang_up.clear()
        await server.reload(read)


def _greeting(server: "Server", config: Config) -> str:
    """Tokens appear as shell expressions, so that the lines work when pasted and no log holds a secret."""
    folder = Path(config.server.data_dir).resolve()

    def token(name: str) -> str:
        variable = TOKEN_VARIABLES[name]
        return f"${variable}" if os.environ.get(variable) else f"$(cat {shlex.quote(str(folder / name))})"

    names = [*config.log.publishers, *config.publishers, *server.service.engine.publishers, "news"]
    query = urlencode({"publisher": names[0]})
    return (
        f"edgerec {__version__} is serving on {server.url} ({config.server.clock} clock, data in {folder})\n"
        f'  curl -H "Authorization: Bearer {token(TOKEN_FILE)}" "{server.url}/v1/recommend?{query}"\n'
        f"  ORP endpoint: {server.url}/orp/{token(ORP_TOKEN_FILE)}"
    )
