"""The log's stream in NATS JetStream, and the news that replicas send each other beside it.

Messages are read by their number, with no consumer. So there is nothing to rebuild after a lost
connection or a new leader, and a missing message can never be skipped unnoticed.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from time import monotonic

from nats.aio.msg import Msg
from nats.js import api
from nats.js import errors as jetstream

from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config
from edgerec.domain.times import SECOND
from edgerec.store.shared.connection import FAILURES, connect, describe, disconnect
from edgerec.store.shared.streams import secret_of, set_up, subjects_of

REQUEST_SECONDS = 1.0
# For calls that make the broker write or rewrite a file.
DISK_SECONDS = 5.0
SET_UP_SECONDS = 30
# JetStream keeps messages in files of up to this size, and removes a file only with its last message.
BLOCK_BYTES = 8 * 2**20
_SMALLEST_MESSAGE, _AT_ONCE = 128, 16
_NO_SUCH_MESSAGE = 10037


@dataclass(frozen=True)
class Extent:
    """The stream holds the messages after `start`, up to `last`."""

    start: int
    last: int
    size: int
    # By `monotonic`. No other leader can have stored a later message by then.
    as_of: float

    def bytes_after(self, position: int) -> float:
        """An estimate."""
        return self.size * (self.last - position) / max(self.last - self.start, 1)


class Broker:
    def __init__(self, config: Config, on_news: Callable[[bytes], None]) -> None:
        self.name = config.log.name
        self.is_replaced = False
        # The stream's bytes when it was last asked.
        self.size = 0
        self._config, self._on_news = config, on_news

    @property
    def is_connected(self) -> bool:
        return self._client.is_connected

    @property
    def max_payload(self) -> int:
        return min(each for each in (self._client.max_payload, self.stream.max_msg_size or 0) if each > 0)

    async def open(self) -> None:
        await self._connect()
        deadline = monotonic() + SET_UP_SECONDS
        try:
            while True:
                try:
                    self.stream = await set_up(self.patient, self._config)
                    break
                except FAILURES as error:
                    # A cluster that has just started needs a moment to choose its leaders.
                    if monotonic() > deadline:
                        raise UserError(f"cannot set up the stream {self.name}: {describe(error)}") from None
                    await asyncio.sleep(0.3)
            self.secret = secret_of(self.stream)
            self._events, self._news = subjects_of(self.stream)
            await self._listen()
        except BaseException:
            await self.close()
            raise

    async def reopen_if_closed(self) -> None:
        """nats-py gives up for good after most errors from the server."""
        if self._client.is_closed:
            with suppress(UserError, *FAILURES):
                await self._connect()
                await self._listen()

    async def close(self) -> None:
        await disconnect(self._client)

    async def append(self, batch: bytes, batch_id: str) -> int:
        """Returns its number. Sent again with the same id, it is stored once and keeps its number."""
        return (await self._prompt.publish(self._events, batch, headers={"Nats-Msg-Id": batch_id})).seq

    async def read(self, number: int) -> bytes | None:
        """None if it is gone, and empty if it holds no events: an operator's stream may take other subjects too."""
        if not (message := await self._message(number)):
            return None
        return message.data or b"" if message.subject == self._events else b""

    async def extent(self) -> Extent:
        asked_at, info = monotonic(), await self._prompt.stream_info(self.name)
        self.stream, self.size, state = info.config, info.state.bytes, info.state
        self.is_replaced |= secret_of(info.config) != self.secret
        start = state.first_seq - 1 if state.messages else state.last_seq
        return Extent(start, state.last_seq, state.bytes, asked_at - seconds_since_quorum(info))

    async def last_before(self, time: int, extent: Extent) -> int:
        """The number of the last message that was stored before this time."""
        low, high = extent.start, extent.last
        while low < high:
            # Usually even the first is later.
            middle = low + 1 if low == extent.start else (low + high + 1) // 2
            message = await self._message(middle)
            is_before = not message or bool(message.time and message.time.timestamp() * SECOND < time)
            low, high = (middle, high) if is_before else (low, middle - 1)
        return low

    async def purge_up_to(self, last: int) -> None:
        """First overwrites the messages that a purge would leave in a file which later ones keep."""
        number, size = last, 0
        while size < BLOCK_BYTES and not self.stream.deny_delete and number > (start := (await self.extent()).start):
            numbers = range(number, max(number - _AT_ONCE, start), -1)
            for message in await asyncio.gather(*map(self._message, numbers)):
                size += max(len(message.data or b"") if message else 0, _SMALLEST_MESSAGE)
            await asyncio.gather(*(self.overwrite(self.name, each) for each in numbers))
            number = numbers[-1] - 1
        if (await self.extent()).start < last:
            await self.patient.purge_stream(self.name, seq=last + 1)

    async def overwrite(self, stream: str, number: int) -> None:
        """Deletes a message, which JetStream overwrites on its disk. Another replica may have done so already."""
        with suppress(jetstream.BadRequestError, jetstream.NotFoundError, jetstream.ServerError):
            await self.patient.delete_msg(stream, number)

    async def announce(self, news: bytes) -> None:
        """Reaches the replicas that are listening now, this one too, and is not stored."""
        if self.is_connected:
            with suppress(*FAILURES):
                await self._client.publish(self._news, news)

    async def _message(self, number: int) -> api.RawStreamMsg | None:
        try:
            return await self._prompt.get_msg(self.name, number)
        except jetstream.NotFoundError as error:
            if not is_missing_message(error):
                raise
            return None

    async def _connect(self) -> None:
        self._client = await connect(self._config.log)
        self._prompt = self._client.jetstream(timeout=REQUEST_SECONDS)
        self.patient = self._client.jetstream(timeout=DISK_SECONDS)

    async def _listen(self) -> None:
        async def on_message(message: Msg) -> None:
            self._on_news(message.data)

        await self._client.subscribe(self._news, cb=on_message)


def is_missing_message(error: jetstream.NotFoundError) -> bool:
    """As against a missing stream."""
    return error.err_code == _NO_SUCH_MESSAGE


def seconds_since_quorum(info: api.StreamInfo) -> float:
    """How long ago the node that answered last knew that it leads a majority of the stream's copies.

    A leader that is cut off goes on answering for 10 seconds or more, though the others replace it after 4.
    """
    copies = info.config.num_replicas or 1
    if copies == 1:
        return 0
    if not (info.cluster and info.cluster.leader):
        return inf
    # `active` is nanoseconds since the leader heard from a copy, and 0 if it never has.
    silences = [(each.active or 0) / 1e9 for each in info.cluster.replicas or () if each.active or each.current]
    return sorted(silences + [inf] * copies)[copies // 2 - 1]
