"""All that edgerec asks of NATS JetStream: one stream of batches, and one bucket of snapshots.

Messages are read by their number, with no consumer. So there is nothing to rebuild after a lost
connection or a new leader, and a missing message can never be skipped unnoticed.
"""

import asyncio
import logging
import secrets
import ssl
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js import api
from nats.js import errors as jetstream

from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config, LogSettings
from edgerec.domain.times import MINUTE, SECOND

log = logging.getLogger(__name__)

REQUEST_SECONDS = 1.0
SET_UP_SECONDS = 30
DUPLICATE_WINDOW = 2 * MINUTE
COPIES = 3
_NOT_CLUSTERED, _NO_SUCH_MESSAGE = 10074, 10037
# Whatever a call may raise while the broker is away, has no leader, or is full.
FAILURES = (nats.errors.Error, OSError, TimeoutError)


class Broker:
    def __init__(self, config: Config) -> None:
        self._config, self._name = config, config.log.name
        self._client = Client()
        self._last_error: Exception | None = None
        # Random, and made with the stream. It tells one stream from a later one of the same name.
        self.identity = ""

    @property
    def is_connected(self) -> bool:
        return self._client.is_connected

    @property
    def max_payload(self) -> int:
        return self._client.max_payload

    async def open(self) -> None:
        await self._connect(self._config.log)
        self._jetstream = self._client.jetstream(timeout=REQUEST_SECONDS)
        deadline = monotonic() + SET_UP_SECONDS
        while True:
            try:
                await self._set_up()
                return
            except FAILURES as error:
                # A cluster that has just started needs a moment to choose its leaders.
                if monotonic() > deadline:
                    await self.close()
                    raise UserError(f"cannot set up the stream {self._name}: {describe(error)}") from None
                await asyncio.sleep(0.3)

    async def close(self) -> None:
        with suppress(*FAILURES):
            await self._client.close()

    async def append(self, batch: bytes, batch_id: str) -> int:
        """Returns its number. Sent again with the same id, it is stored once and keeps its number."""
        subject, headers = f"{self._name}.events", {"Nats-Msg-Id": batch_id}
        return (await self._jetstream.publish(subject, batch, REQUEST_SECONDS, headers=headers)).seq

    async def read(self, number: int) -> bytes | None:
        try:
            return (await self._jetstream.get_msg(self._name, number)).data
        except jetstream.NotFoundError as error:
            if error.err_code != _NO_SUCH_MESSAGE:
                raise
            return None

    async def extent(self) -> tuple[int, int]:
        """The numbers of the first and the last message."""
        info = await self._jetstream.stream_info(self._name)
        if info.config.description != self.identity:
            raise jetstream.Error("the stream has been replaced by another; restart this replica")
        return info.state.first_seq, info.state.last_seq

    async def purge_up_to(self, number: int) -> None:
        await self._jetstream.purge_stream(self._name, seq=number + 1)

    async def announce(self, news: bytes) -> None:
        """Reaches the replicas that are listening now, and is not stored."""
        await self._client.publish(f"{self._name}.news", news)

    async def listen(self, on_news: Callable[[bytes], None]) -> None:
        async def on_message(message: Msg) -> None:
            on_news(message.data)

        await self._client.subscribe(f"{self._name}.news", cb=on_message)

    async def objects(self) -> list[api.ObjectInfo]:
        try:
            return await asyncio.wait_for(self._bucket.list(ignore_deletes=True), 5 * REQUEST_SECONDS)
        except jetstream.NotFoundError:
            return []

    async def upload(self, name: str, description: str, path: Path) -> None:
        with path.open("rb") as file:
            await self._bucket.put(name, file, api.ObjectMeta(name, description))

    async def download(self, name: str) -> bytes:
        return (await asyncio.wait_for(self._bucket.get(name), SET_UP_SECONDS * 4)).data or b""

    async def remove(self, name: str) -> None:
        with suppress(jetstream.NotFoundError):
            await self._bucket.delete(name)

    async def _connect(self, settings: LogSettings) -> None:
        async def remember(error: Exception) -> None:
            self._last_error = error

        options: dict[str, Any] = {"user_credentials": settings.credentials or None, "reconnect_time_wait": 0.25}
        try:
            if settings.tls_ca or settings.tls_cert or settings.url.startswith("tls:"):
                options["tls"] = context = ssl.create_default_context(cafile=settings.tls_ca or None)
                if settings.tls_cert:
                    context.load_cert_chain(settings.tls_cert, settings.tls_key or None)
            # A wrong address or password is told at once; later, it tries for ever.
            await self._client.connect(
                settings.url.split(","),
                error_cb=remember,
                max_reconnect_attempts=1,
                **options,
            )
        except (*FAILURES, ValueError) as error:
            cause = self._last_error or error
            # Over TLS its refusal can be lost in the closing of the connection.
            hung_up = isinstance(cause, BrokenPipeError | ConnectionResetError)
            words = "it hung up, as it does when Authorization fails" if hung_up else describe(cause)
            raise UserError(f"cannot connect to the NATS server: {words}") from None
        self._client.options["max_reconnect_attempts"] = -1

    async def _set_up(self) -> None:
        try:
            info = await self._jetstream.stream_info(self._name)
        except jetstream.NotFoundError:
            try:
                info = await self._add_stream(COPIES)
            except jetstream.APIError as error:
                if error.err_code != _NOT_CLUSTERED:
                    raise
                info = await self._add_stream(1)
        self.identity = info.config.description or ""
        try:
            self._bucket = await self._jetstream.object_store(self._name)
        except jetstream.NotFoundError:
            config = api.ObjectStoreConfig(replicas=info.config.num_replicas or 1, storage=api.StorageType.FILE)
            self._bucket = await self._jetstream.create_object_store(self._name, config)

    async def _add_stream(self, copies: int) -> api.StreamInfo:
        storage = self._config.storage
        return await self._jetstream.add_stream(
            name=self._name,
            description=secrets.token_hex(16),
            subjects=[f"{self._name}.events"],
            num_replicas=copies,
            storage=api.StorageType.FILE,
            max_age=storage.journal_age / SECOND,
            max_bytes=storage.journal_bytes,
            duplicate_window=min(DUPLICATE_WINDOW, storage.journal_age) / SECOND,
        )


def describe(error: BaseException) -> str:
    if isinstance(error, TimeoutError | jetstream.NoStreamResponseError):
        return "JetStream does not answer"
    return getattr(error, "description", None) or getattr(error, "strerror", None) or str(error) or type(error).__name__
