"""Accepts connections, notes when each request arrived, and refuses or answers some before aiohttp spends time on them.

A refusal through a handler costs half as much as a lookup, so at twice the capacity it would leave time for no lookup.
This is the only module that reads aiohttp's private attributes.
"""

import asyncio
import logging
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from aiohttp import EMPTY_PAYLOAD, web
from aiohttp.base_protocol import BaseProtocol
from aiohttp.http import HttpProcessingError, HttpRequestParser, RawRequestMessage

from edgerec.domain.settings import ServerSettings
from edgerec.server.direct import DirectLookups
from edgerec.server.load import TICK_SECONDS
from edgerec.server.refusals import Refusals

log = logging.getLogger(__name__)
BACKLOG = 4096
ACCEPTED_AT_ONCE = REFUSED_AT_ONCE = 128
PEEKED_BYTES, READ_BUFFER_BYTES = 2**14, 2**16
ACCEPT_RETRY_SECONDS = 0.1


class Connection(web.RequestHandler):
    __slots__ = (
        "_arrived",
        "_begun",
        "_direct",
        "_is_direct",
        "_later",
        "_load",
        "_read_at",
        "_refusals",
        "_resumed_at",
    )

    def __init__(
        self,
        server: web.Server,
        refusals: Refusals,
        direct: DirectLookups,
        settings: ServerSettings,
        logger: logging.Logger,
    ) -> None:
        super().__init__(
            server,
            loop=asyncio.get_running_loop(),
            access_log=None,  # type: ignore[arg-type]
            logger=logger,
            keepalive_timeout=settings.idle_timeout / 1000,
            lingering_time=settings.client_timeout / 1000,
            read_bufsize=READ_BUFFER_BYTES,
            # aiohttp would inflate all of a refused body too, in one go; see bodies.py.
            auto_decompress=False,
        )
        self._load, self._refusals, self._arrived = refusals.load, refusals, 0.0
        # Whether the first request in the queue is being answered without aiohttp.
        self._direct, self._is_direct = direct, False
        # The number of the last request that was handled or refused.
        self._begun = 0
        self._read_at = self._resumed_at = 0.0
        # For what was read while a request was under way: how many requests had come before it, and the time.
        self._later: deque[tuple[int, float]] = deque()

    def data_received(self, data: bytes) -> None:
        if self._close:
            self._receive_while_closing(data)
            return
        if data:
            arrived = now = perf_counter()
            if now > (load := self._load).overdue_at:
                load.on_overdue(now)
                load.backlog += 1
                arrived = load.overdue_at
            # What is there as soon as a full pipeline is read again has been waiting in the socket.
            if arrived - self._resumed_at < TICK_SECONDS:
                arrived = self._read_at
            self._read_at = now
            if self._request_in_progress or (
                self._begun < self._request_count and (self._messages or not self._waiter)
            ):
                if self._later and self._later[-1][0] == self._request_count:
                    self._later.pop()
                self._later.append((self._request_count, arrived))
            else:
                self._arrived = arrived
                if self._later:
                    self._later.clear()
                if load.is_shedding:
                    self._receive_while_shedding(data)
                    return
                if self._waiter:
                    self._receive_when_idle(data)
                    return
        if self._is_direct:
            self._parse_quietly(data)
        else:
            _parse(self, data)

    def eof_received(self) -> bool:  # type: ignore[override]
        """A client that has only stopped sending still gets its replies. Returns whether to stay open for them."""
        if self._messages:
            message, body = self._messages[-1]
            if isinstance(message, RawRequestMessage):
                self._messages[-1] = message._replace(should_close=True), body
            return body.is_eof()
        if self._waiter or (self._current_request and not self._current_request.content.is_eof()):
            return False
        self.close()
        return True

    def on_answer(self, reply: bytes | None) -> None:
        self._is_direct = self._request_in_progress = False
        if reply and self._parser is not None:
            message, _ = self._messages.popleft()
            self._begun += 1
            self._parser.message_consumed()
            self._send(reply)
            if message.should_close:  # type: ignore[union-attr]
                self.force_close()
        if self._messages:
            self._wake()
        # A server that is stopping awaits this.
        if self._handler_waiter and not self._handler_waiter.done():
            self._handler_waiter.set_result(None)

    def arrival(self) -> tuple[float, bool]:
        """When the request under way arrived, and whether others wait behind it."""
        self._begun = self._request_count - len(self._messages)
        if self._later:
            self._advance(self._begun)
        return self._arrived, bool(self._messages)

    def refuse_waiting(self, is_idle: bool = False) -> bytes:
        """Takes the next requests that are to be refused from the queue. Returns their replies, to be sent at once."""
        replies, messages, now = list[bytes](), self._messages, perf_counter()
        while messages and self._parser is not None and len(replies) < REFUSED_AT_ONCE:
            message, body = messages[0]
            if not isinstance(message, RawRequestMessage) or message.should_close or not body.is_eof():
                break
            self._advance(self._request_count - len(messages) + 1)
            pipelined_for = 0 if is_idle and len(messages) == 1 else now - self._arrived
            if not (reply := self._refusals.early(self, message, pipelined_for)):
                break
            replies.append(reply)
            messages.popleft()
            self._begun = self._request_count - len(messages)
            self._parser.message_consumed()
            if self._buffer_paused and len(messages) <= self._msg_queue_resume_size:
                self._resume_reading_if_drained()
        return b"".join(replies)

    def _resume_reading_for_buffer(self) -> None:
        self._resumed_at = perf_counter()
        super()._resume_reading_for_buffer()

    def _advance(self, number: int) -> None:
        while self._later and self._later[0][0] < number:
            self._arrived = self._later.popleft()[1]

    def _receive_when_idle(self, data: bytes) -> None:
        self._parse_quietly(data)
        if len(self._messages) == 1:
            message, body = self._messages[0]
            # A client that reads no replies is left to aiohttp, which waits for it.
            if (
                type(message) is RawRequestMessage
                and body is EMPTY_PAYLOAD
                and not (message.should_close or message.upgrade or self._paused)
                and self._direct.take(self, message, self._arrived)
            ):
                self._is_direct = self._request_in_progress = True
                self._begun = self._request_count - 1
                self._next_keepalive_close_time = self._loop.time() + self._keepalive_timeout
                return
        self._wake()

    def _receive_while_shedding(self, data: bytes) -> None:
        # Refusing may read on in a pipeline, so aiohttp is kept asleep throughout.
        waiter, self._waiter = self._waiter, None
        _parse(self, data)
        if self.transport and not self.writing_paused and (replies := self.refuse_waiting(is_idle=True)):
            if waiter and perf_counter() > self._load.overdue_at:
                # libuv goes on reading while many sockets are ready, and a client that is answered at once asks again.
                self._loop.call_soon(self._send, replies)
            else:
                self._send(replies)
            self._next_keepalive_close_time = self._loop.time() + self._keepalive_timeout
        self._waiter = waiter
        self._wake()

    def _receive_while_closing(self, data: bytes) -> None:
        """aiohttp would drop the rest of the body of the request under way. It begins no other."""
        if self._parser is not None:
            is_forced, self._close, self._force_close = self._force_close, False, False
            _parse(self, data)
            self._close, self._force_close = True, is_forced

    def _parse_quietly(self, data: bytes) -> None:
        """aiohttp must not be woken for a request that is then taken from it."""
        waiter, self._waiter = self._waiter, None
        _parse(self, data)
        self._waiter = waiter

    def _wake(self) -> None:
        if self._messages and self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def _send(self, replies: bytes) -> None:
        if self.transport and not self.transport.is_closing():
            self.transport.write(replies)


_parse = web.RequestHandler.data_received


class Listener:
    """uvloop accepts one connection in each round of the loop, which would leave a queue where nothing can see it."""

    def __init__(self, listener: socket.socket, refusals: Refusals, connection: Callable[[], Connection]) -> None:
        self._socket, self._load, self._refusals = listener, refusals.load, refusals
        self._loop = asyncio.get_running_loop()
        self._connection = connection
        self._opening: set[asyncio.Task[None]] = set()
        self._retry: asyncio.TimerHandle | None = None
        self._has_failed = False
        listener.setblocking(False)
        listener.listen(BACKLOG)
        self._listen()

    async def close(self) -> None:
        if self._retry:
            self._retry.cancel()
        self._loop.remove_reader(self._socket)
        self._socket.close()
        await asyncio.gather(*self._opening)

    def _listen(self) -> None:
        self._loop.add_reader(self._socket, self._accept)

    def _accept(self) -> None:
        for _ in range(ACCEPTED_AT_ONCE):
            try:
                client, _ = self._socket.accept()
            except (BlockingIOError, ConnectionError):
                return
            except OSError as error:
                if not self._has_failed:
                    log.error("cannot accept connections: %s", error.strerror)
                self._has_failed = True
                self._loop.remove_reader(self._socket)
                self._retry = self._loop.call_later(ACCEPT_RETRY_SECONDS, self._listen)
                return
            if self._load.is_shedding and self._turns_away(client):
                client.close()
            else:
                self._opening.add(task := self._loop.create_task(self._open(client)))
                task.add_done_callback(self._opening.discard)
        self._load.backlog += ACCEPTED_AT_ONCE

    async def _open(self, client: socket.socket) -> None:
        try:
            await self._loop.connect_accepted_socket(self._connection, client)
        except OSError:
            client.close()

    def _turns_away(self, client: socket.socket) -> bool:
        """Refuses a connection's only request, if that has come whole."""
        with suppress(OSError, HttpProcessingError):
            data = client.recv(PEEKED_BYTES, socket.MSG_PEEK | socket.MSG_DONTWAIT)
            parser = HttpRequestParser(BaseProtocol(self._loop), self._loop, PEEKED_BYTES, auto_decompress=False)
            for message, body in parser.feed_data(data)[0][:1]:
                if message.should_close and body.is_eof() and (reply := self._refusals.early(client, message)):
                    # To close with unread bytes would reset the connection.
                    client.recv(len(data))
                    client.send(reply, socket.MSG_DONTWAIT)
                    return True
        return False
