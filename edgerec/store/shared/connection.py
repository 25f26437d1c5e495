"""The connection to NATS: addresses, credentials and TLS, and what its failures are called."""

import asyncio
import re
import ssl
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import nats.errors
from nats.aio.client import Client
from nats.js import errors as jetstream

from edgerec.domain.errors import UserError
from edgerec.domain.settings import LogSettings

# Whatever a call may raise while the broker is away, has no leader, or is full.
FAILURES = (nats.errors.Error, OSError, TimeoutError)
CLOSE_SECONDS = 2
_OPTIONS: dict[str, Any] = {
    "reconnect_time_wait": 0.25,
    # By default a silent server is left after six minutes.
    "ping_interval": 0.5,
    "max_outstanding_pings": 3,
    # A wrong address or password is told at once.
    "max_reconnect_attempts": 1,
}
# urlparse, which nats-py uses, ends the host at a password's first `/`, `?` or `#`.
_servers = re.compile(r"(nats://|tls://)?(?:(.*?)@)?((?:[\w.-]+|\[[\w:.%]+\])(?::\d*)?)/?(?:,|$)").findall


async def connect(settings: LogSettings) -> Client:
    """Returns a client that reconnects for ever."""
    causes: list[BaseException] = []

    async def remember(error: Exception) -> None:
        causes[:] = [error]

    for login in _logins(settings.url):
        client = Client()
        try:
            files: dict[str, Any] = {"user_credentials": settings.credentials or None, "tls": _tls(settings)}
            await client.connect(error_cb=remember, **_OPTIONS, **login, **files)
        except (*FAILURES, ValueError) as error:
            causes.append(error)
        else:
            # A silent server must not use up the time for which a replica stays ready.
            client.options.update(max_reconnect_attempts=-1, connect_timeout=1)
            return client
    # Over TLS its refusal can be lost in the closing of the connection.
    hung_up = isinstance(causes[0], BrokenPipeError | ConnectionResetError)
    words = "it hung up, as it does when Authorization fails" if hung_up else describe(causes[0])
    raise UserError(f"cannot connect to the NATS server: {words}")


async def disconnect(client: Client) -> None:
    async def close() -> None:
        with suppress(*FAILURES):
            await client.close()

    # Closing waits for a silent server to take what is unsent.
    await cancel((await asyncio.wait([asyncio.create_task(close())], timeout=CLOSE_SECONDS))[1])


async def cancel(tasks: Iterable[asyncio.Task[None]]) -> None:
    """Ends tasks that talk to NATS. nats-py's `publish`, and `wait_for` in Python 3.11, can swallow a cancellation."""
    running = set(tasks)
    while running:
        for task in running:
            task.cancel()
        _, running = await asyncio.wait(running, timeout=0.05)


def describe(error: BaseException) -> str:
    if isinstance(error, TimeoutError | jetstream.NoStreamResponseError):
        return "JetStream does not answer"
    return getattr(error, "description", None) or getattr(error, "strerror", None) or str(error) or type(error).__name__


def _logins(url: str) -> list[dict[str, Any]]:
    """The options to try in turn: credentials percent-decoded, as other NATS clients take them, then as written."""
    found = [server for part in re.split(r",(?=nats://|tls://)", url) for server in _servers(part)]
    given = {credentials for _, credentials, _ in found if credentials}
    if len(given) != 1:
        return [{"servers": url.split(",")}]
    servers, (user, has_password, password) = [scheme + host for scheme, _, host in found], given.pop().partition(":")
    return [
        {"servers": servers, "user": user, "password": password}
        if has_password
        else {"servers": servers, "token": user}
        for user, password in dict.fromkeys([(unquote(user), unquote(password)), (user, password)])
    ]


def _tls(settings: LogSettings) -> ssl.SSLContext | None:
    if not (settings.tls_ca or settings.tls_cert or settings.url.startswith("tls:")):
        return None
    context = ssl.create_default_context(cafile=settings.tls_ca or None)
    if settings.tls_cert:
        context.load_cert_chain(settings.tls_cert, settings.tls_key or None)
    return context
