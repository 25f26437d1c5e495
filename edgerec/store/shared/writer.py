"""Sends events to the stream. What arrives while one batch is under way goes together in the next."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from time import monotonic

import msgspec

from edgerec.domain.clock import Turn
from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent
from edgerec.store.log import Unavailable
from edgerec.store.recorder import MAX_QUEUED_BYTES
from edgerec.store.shared.broker import Broker
from edgerec.store.shared.connection import FAILURES, describe

# Long enough for a cluster to choose a new leader.
RETRY_SECONDS = 10.0
MESSAGE_BYTES = 128 * 2**10
_HEADER_ROOM = 1024
IN_DOUBT = "some of it may have been stored, so send it again with event_ids"
_encode = msgspec.msgpack.Encoder().encode


@dataclass
class Submission:
    events: list[bytes]
    stored: asyncio.Future[int] = field(default_factory=lambda: asyncio.get_running_loop().create_future())


class Writer:
    def __init__(self, broker: Broker, on_stored: Callable[[int, float], Awaitable[None]]) -> None:
        """`on_stored` gets a message's number, and a time before it was stored."""
        self._failure, self._failed_at = "", 0.0
        self._broker, self._on_stored = broker, on_stored
        self._queue: list[Submission] = []
        self._queued_bytes = 0
        self._wake = asyncio.Event()

    @property
    def recent_failure(self) -> str | None:
        """With no further write to show that it has passed, a failure is forgotten."""
        return self._failure if self._failure and monotonic() - self._failed_at < RETRY_SECONDS else None

    @property
    def backlog(self) -> int:
        return sum(len(submission.events) for submission in self._queue)

    async def write(self, events: Sequence[AnyEvent]) -> int:
        """Returns the number of the message that holds the last of them."""
        if not self._broker.is_connected:
            raise Unavailable("the NATS server is away; nothing was stored")
        if self._broker.is_replaced:
            raise Unavailable("the stream has been replaced; nothing was stored")
        if self._queued_bytes >= MAX_QUEUED_BYTES:
            raise Unavailable("the shared log is not keeping up; nothing was stored")
        encoded, turn = [], Turn()
        for event in events:
            encoded.append(_encode(event))
            if len(encoded[-1]) > self._broker.max_payload - _HEADER_ROOM:
                raise BadInput(
                    "over a limit", "an event is over the NATS server's max_payload; nothing was stored", 413
                )
            if turn.is_over():
                await turn.next()
        submission = Submission(encoded)
        self._queue.append(submission)
        self._queued_bytes += sum(map(len, encoded))
        self._wake.set()
        return await submission.stored

    async def run(self) -> None:
        while True:
            await self._wake.wait()
            self._wake.clear()
            submissions, self._queue, self._queued_bytes = self._queue, [], 0
            try:
                last = await self._send([event for submission in submissions for event in submission.events])
            except FAILURES as error:
                self._failure, self._failed_at = f"cannot write to the shared log: {describe(error)}", monotonic()
                self._refuse(submissions, f"{self._failure}; {IN_DOUBT}")
                self._refuse(self._queue, f"{self._failure}; nothing was stored")
                self._queue, self._queued_bytes = [], 0
                continue
            self._failure = ""
            for submission in submissions:
                if not submission.stored.done():
                    submission.stored.set_result(last)

    async def _send(self, events: list[bytes]) -> int:
        most, batch, size = min(MESSAGE_BYTES, self._broker.max_payload // 2), list[msgspec.Raw](), 0
        for event in events:
            if batch and size + len(event) > most:
                await self._append(_encode(batch))
                batch, size = [], 0
            batch.append(msgspec.Raw(event))
            size += len(event)
        return await self._append(_encode(batch))

    async def _append(self, batch: bytes) -> int:
        batch_id, sent_at = secrets.token_hex(12), monotonic()
        while True:
            try:
                number = await self._broker.append(batch, batch_id)
            except FAILURES:
                if monotonic() > sent_at + RETRY_SECONDS:
                    raise
                await asyncio.sleep(0.1)
            else:
                await self._on_stored(number, sent_at)
                return number

    def _refuse(self, submissions: list[Submission], reason: str) -> None:
        for submission in submissions:
            if not submission.stored.done():
                submission.stored.set_exception(Unavailable(reason))
