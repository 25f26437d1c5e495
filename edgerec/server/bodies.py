"""Reads a request's body, within bounds of size, time and memory. A large one is read and inflated in turns."""

import asyncio
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from time import perf_counter

from aiohttp import web
from aiohttp.hdrs import CONTENT_ENCODING
from aiohttp.http import HttpProcessingError

from edgerec.domain.errors import BadInput, quoted
from edgerec.server.load import Overloaded
from edgerec.server.service import Service

# Up to this size, no body takes longer to parse than a few lookups.
SMALL_BYTES = 4096
READ_AT_ONCE, INFLATED_AT_ONCE, DEFLATED_AT_ONCE = 2**17, 2**17, 2**12
# One lane's requests may hold this many bodies of the greatest size.
BODIES_PER_LANE = 16
_COMPRESSIONS = ("gzip", "deflate", "br", "zstd")
# From this size `bytes.join` lets other threads run. The page faults of an 8 MB body take it up to 20 ms.
JOINED_IN_THREAD = 2**20
_thread = ThreadPoolExecutor(1, thread_name_prefix="bodies")


async def read_body(service: Service, request: web.BaseRequest, most_bytes: int | None = None) -> bytes:
    """The size is bounded after decompression too."""
    most, content = most_bytes or service.config.limits.body_bytes, request.content
    try:
        # A small body has come with its headers, and needs no timer.
        if content.is_eof() and content.total_bytes <= SMALL_BYTES and CONTENT_ENCODING not in request.headers:
            if len(body := content.read_nowait()) <= most:
                return body
        elif (request.content_length or 0) <= most:
            chunks = await _inflated(service, request, await _received(service, request, most), most)
            if sum(map(len, chunks)) <= most:
                turn = service.vitals.load.turn()
                # Its parsing is one step, which must not follow straight on another body's.
                await turn.next()
                body = await _joined(chunks)
                if turn.is_over():
                    await turn.next()
                return body
    except TimeoutError:
        timeout = service.config.server.client_timeout
        raise BadInput("too slow", f"the body did not arrive within {timeout} (server.client_timeout)", 408) from None
    except (web.RequestPayloadError, HttpProcessingError, ConnectionError, zlib.error) as error:
        # The stream keeps the error, whose traceback would keep the body in a cycle; see garbage.py.
        error.__traceback__ = None
        raise BadInput("bad body", "the body is cut off, or does not match its Content-Encoding") from None
    setting = "" if most_bytes else " (limits.body_bytes)"
    raise BadInput("over a limit", f"the body is over the limit of {most} bytes{setting}", 413)


async def _joined(chunks: list[bytes]) -> bytes:
    if sum(map(len, chunks)) < JOINED_IN_THREAD:
        return b"".join(chunks)
    return await asyncio.get_running_loop().run_in_executor(_thread, b"".join, chunks)


async def _received(service: Service, request: web.BaseRequest, most: int) -> list[bytes]:
    """Stops once it has more than `most` bytes."""
    content, size, chunks, holding = request.content, 0, [], _Holding(service, request)
    turn = service.vitals.load.turn()
    if not content.is_eof() and request.headers.get("Expect", "").lower() == "100-continue":
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    async with nullcontext() if content.is_eof() else service.vitals.load.waiting_for_client(request.protocol):
        async with asyncio.timeout(service.config.server.client_timeout / 1000) as timeout:
            while size <= most and (chunk := await content.readany()):
                size += len(chunk)
                chunks.append(holding.add(chunk) if size <= most else chunk)
                if size > READ_AT_ONCE and (deadline := timeout.when()):
                    # The wait for our turn is not the client's time.
                    timeout.reschedule(None)
                    paused = perf_counter()
                    await turn.next()
                    timeout.reschedule(deadline + perf_counter() - paused)
    return chunks


async def _inflated(service: Service, request: web.BaseRequest, chunks: list[bytes], most: int) -> list[bytes]:
    encoding = request.headers.get(CONTENT_ENCODING, "").lower()
    if encoding not in _COMPRESSIONS or not chunks or sum(map(len, chunks)) > most:
        return chunks
    if encoding not in ("gzip", "deflate"):
        raise BadInput("bad body", f"the Content-Encoding {quoted(encoding)} is not read: use gzip or deflate")
    size, inflated, holding, turn = 0, list[bytes](), _Holding(service, request), service.vitals.load.turn()
    await turn.begin()
    for chunk in inflate(chunks, encoding):
        if (size := size + len(chunk)) > most:
            return [*inflated, chunk]
        if chunk:
            inflated.append(holding.add(chunk))
        if turn.is_over():
            await turn.next()
    return inflated


def inflate(chunks: list[bytes], encoding: str) -> Iterator[bytes]:
    """In short steps. A body may be several streams in a row, and some senders leave out deflate's header."""
    window = zlib.MAX_WBITS + 16 if encoding == "gzip" else zlib.MAX_WBITS * (1 if chunks[0][0] & 15 == 8 else -1)
    stream = zlib.decompressobj(window)
    for chunk in chunks:
        for start in range(0, len(chunk), DEFLATED_AT_ONCE):
            rest, is_full = chunk[start : start + DEFLATED_AT_ONCE], False
            while rest or (is_full and not stream.eof):
                if stream.eof:
                    stream = zlib.decompressobj(window)
                yield (part := stream.decompress(rest, INFLATED_AT_ONCE))
                rest = stream.unused_data if stream.eof else stream.unconsumed_tail
                is_full = len(part) == INFLATED_AT_ONCE
    if not stream.eof:
        raise zlib.error("cut off")


class _Holding:
    """Counts bytes against the request's lane until the request ends. A rule is not refused for them."""

    def __init__(self, service: Service, request: web.BaseRequest) -> None:
        load = service.vitals.load
        self._lane, self._size, self._may_refuse = load.lane, 0, request.protocol in load.under_way
        self._most = BODIES_PER_LANE * service.config.limits.body_bytes
        if task := asyncio.current_task():
            task.add_done_callback(self._release)

    def add(self, chunk: bytes) -> bytes:
        self._size += len(chunk)
        self._lane.body_bytes += len(chunk)
        if self._may_refuse and self._lane.body_bytes > self._most:
            raise Overloaded
        return chunk

    def _release(self, _: object) -> None:
        self._lane.body_bytes -= self._size
