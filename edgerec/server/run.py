"""A server's life: take the folder and the port, recover, serve, drain."""

import logging
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from aiohttp import web
from aiohttp.http import HttpProcessingError

from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config, ServerSettings
from edgerec.engine import Engine
from edgerec.server.app import build_handler
from edgerec.server.connections import Connection, Listener
from edgerec.server.forgetting import follow_removals
from edgerec.server.jobs import Jobs
from edgerec.server.refusals import Refusals
from edgerec.server.reloading import reload
from edgerec.server.service import Service, Tokens
from edgerec.store.folder import DataFolder
from edgerec.store.local import LocalLog
from edgerec.store.log import Log
from edgerec.store.tokens import ORP_TOKEN_FILE, TOKEN_FILE

DRAIN_SECONDS = 10


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp logs a malformed request with its text, which may hold a token or a reader's id."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | web.RequestPayloadError))


_http_log = logging.getLogger("edgerec.http")
_http_log.addFilter(_is_our_fault)


@dataclass(frozen=True)
class Server:
    service: Service
    url: str
    # Takes what reads the config again.
    reload: Callable[[Callable[[], Config]], Awaitable[None]]


@asynccontextmanager
async def running(config: Config, skip_damaged: bool = False) -> AsyncIterator[Server]:
    """Serves while the block runs. Leaving it finishes the requests under way and syncs the journal."""
    engine = Engine(config)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_bind(config.server))
        folder = DataFolder(Path(config.server.data_dir))
        stack.callback(folder.close)
        tokens = Tokens(folder.token(TOKEN_FILE), folder.token(ORP_TOKEN_FILE))
        if tokens.api == tokens.orp:
            raise UserError("the ORP token travels in a URL, so it must differ from the API token")

        log, signing_secret = await _open_log(folder, engine, skip_damaged)
        stack.push_async_callback(log.close)

        service = Service(engine, log, tokens, signing_secret or tokens.api, folder.last_used())
        follow_removals(service)
        await service.timekeeper.tick()
        stack.callback(folder.mark_used)
        jobs = Jobs(service)
        stack.push_async_callback(jobs.close)
        await jobs.follow_config()
        refusals = Refusals(service.vitals.load, service.vitals.rejections)
        handler, direct = build_handler(service, refusals)
        http = web.Server(handler)
        runner = web.ServerRunner(http, shutdown_timeout=DRAIN_SECONDS)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        connection = partial(Connection, http, refusals, direct, config.server, _http_log)
        stack.push_async_callback(Listener(listener, refusals, connection).close)
        yield Server(service, _url(listener), partial(reload, service, jobs))


async def _open_log(folder: DataFolder, engine: Engine, skip_damaged: bool) -> tuple[Log, str | None]:
    """Returns the log, and a secret if replicas share one."""
    if not engine.config.log.url:
        return LocalLog(folder, engine, skip_damaged), None
    if not find_spec("nats"):
        raise UserError("--log needs the nats extra: pip install 'edgerec[nats]'")
    from edgerec.store.shared import SharedLog

    shared = SharedLog(folder, engine)
    return shared, await shared.open()


def _bind(settings: ServerSettings) -> socket.socket:
    """Binds before recovery, so that a busy port is told at once."""
    listener = socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            # Drops a client that stops reading its replies.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(settings.idle_timeout))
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
