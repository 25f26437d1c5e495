"""A server's life: take the folder and the port, recover, serve, drain."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from aiohttp import web

from edgerec.config import Config, ServerSettings
from edgerec.engine import Engine
from edgerec.errors import UserError
from edgerec.server.app import build_app
from edgerec.server.service import Service, Tokens
from edgerec.store.folder import ORP_TOKEN_FILE, TOKEN_FILE, DataFolder
from edgerec.store.journal import Journal
from edgerec.store.recorder import Recorder
from edgerec.store.recovery import recover

log = logging.getLogger(__name__)
DRAIN_SECONDS = 10
BACKLOG = 1024


@dataclass(frozen=True)
class Server:
    service: Service
    url: str


@asynccontextmanager
async def running(config: Config) -> AsyncIterator[Server]:
    """Serves while the block runs. Leaving it finishes the requests under way and syncs the journal."""
    engine = Engine(config)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_bind(config.server))
        folder = DataFolder(Path(config.server.data_dir))
        stack.callback(folder.close)
        tokens = Tokens(folder.token(TOKEN_FILE), folder.token(ORP_TOKEN_FILE))
        if tokens.api == tokens.orp:
            raise UserError("the ORP token travels in a URL, so it must differ from the API token")

        started = perf_counter()
        if position := recover(folder, engine):
            log.info("recovered up to event %d in %.1f s", position, perf_counter() - started)
        recorder = Recorder(engine, Journal(folder.journal, position))
        stack.push_async_callback(recorder.close)

        service = Service(engine, recorder, tokens)
        runner = web.AppRunner(
            build_app(service),
            access_log=None,
            keepalive_timeout=config.server.idle_timeout / 1000,
            shutdown_timeout=DRAIN_SECONDS,
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listener, backlog=BACKLOG).start()
        yield Server(service, _url(listener))


def _bind(settings: ServerSettings) -> socket.socket:
    """Binds before recovery, so that a busy port is told at once."""
    listener = socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((settings.host, settings.port))
    except (OSError, UnicodeError, TypeError) as error:
        listener.close()
        cause = error.strerror if isinstance(error, OSError) else "not a host name"
        raise UserError(
            f"cannot listen on {settings.host}:{settings.port}: {cause}; choose another --host or --port"
        ) from None
    return listener


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
