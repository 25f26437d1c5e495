"""Polls the feeds in the config file. Only those addresses are fetched, so redirects are not followed."""

import asyncio
import logging
import zlib
from hashlib import blake2b

import aiohttp
import msgspec
from msgspec.structs import replace
from yarl import URL

from edgerec import __version__
from edgerec.domain.clock import Turn, wall_time
from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent, ArticleUpdate
from edgerec.domain.settings import FeedSettings
from edgerec.domain.times import HOUR, SECOND, iso
from edgerec.formats.feeds import parse_feed
from edgerec.reports.operations import FeedStatus
from edgerec.server.service import Service
from edgerec.store.log import Unavailable

log = logging.getLogger(__name__)
LONGEST_BACK_OFF = HOUR
BATCH = 100
READY_SECONDS = 0.2
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class FeedPoller:
    def __init__(self, service: Service, feed: FeedSettings) -> None:
        address = str(URL(feed.url).with_user(None).with_query(None))
        self.status = FeedStatus(feed.publisher, address, problem=None, failures=0, entries=0, last_read=None)
        self._service, self._feed = service, feed
        self._conditions: dict[str, str] = {}
        self._digests: dict[str, str] = {}

    async def run(self) -> None:
        timeout = aiohttp.ClientTimeout(total=self._feed.timeout / SECOND)
        async with aiohttp.ClientSession(timeout=timeout, headers={"User-Agent": f"edgerec/{__version__}"}) as session:
            while True:
                while not self._service.log.is_ready:
                    await asyncio.sleep(READY_SECONDS)
                try:
                    await self._poll(session)
                    self.status.failures = 0
                except (BadInput, Unavailable, aiohttp.ClientError, TimeoutError, zlib.error) as error:
                    self._fail(_describe(error))
                except Exception:
                    log.exception("the feed %s broke its reader", self.status.address)
                    self._fail("it could not be read; the log has the details")
                backed_off = min(self._feed.every * 2 ** min(self.status.failures, 20), LONGEST_BACK_OFF)
                await asyncio.sleep(max(self._feed.every, backed_off) / SECOND)

    def _fail(self, problem: str) -> None:
        if problem != self.status.problem:
            log.warning("the feed %s: %s", self.status.address, problem)
        self.status.problem = problem
        self.status.failures += 1
        self._conditions = {}

    async def _poll(self, session: aiohttp.ClientSession) -> None:
        feed, limits = self._feed, self._service.config.limits
        async with session.get(feed.url, headers=self._conditions, allow_redirects=False) as response:
            if response.status == 304:
                return
            if response.status != 200:
                moved = response.headers.get("Location", "").partition("?")[0]
                raise BadInput(
                    "bad feed", f"status {response.status}" + (f", to {quoted(moved, 200)}" if moved else "")
                )
            data = await self._read(response)
        content_type = response.headers.get("Content-Type", "")
        parsed = await asyncio.to_thread(parse_feed, data, feed.publisher, feed, limits, content_type, feed.url)
        await self._record(parsed.events)
        self._conditions = {
            ask: response.headers[name] for name, ask in _VALIDATORS.items() if name in response.headers
        }
        self.status.entries, self.status.last_read, self.status.problem = len(parsed.events), iso(wall_time()), None
        if parsed.problems:
            self.status.problem = f"{len(parsed.problems)} entries cannot be used; the first: {parsed.problems[0][1]}"

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        most, data = self._feed.max_bytes, bytearray()
        while len(data) <= most and (chunk := await response.content.read(2**16)):
            data += chunk
        # Sitemaps are often served as .gz files.
        body = zlib.decompressobj(wbits=31).decompress(data, most + 1) if data[:2] == b"\x1f\x8b" else bytes(data)
        if max(len(data), len(body)) > most:
            raise BadInput("over a limit", f"it is over the limit of {most} bytes (max_bytes)")
        return body

    async def _record(self, events: list[AnyEvent]) -> None:
        """An event's id names its content and the version that it replaces, so replicas add it once."""
        batch, size, turn, digests = [], 0, Turn(), {}
        for event in {each.article: each for each in reversed(events) if isinstance(each, ArticleUpdate)}.values():
            content = msgspec.json.encode(event)
            digests[event.article] = digest = blake2b(content, digest_size=12).hexdigest()
            replaced = self._service.engine.version_replaced(event, self._digests.get(event.article) == digest)
            if replaced is not None:
                batch.append(self._service.admit(replace(event, event_id=f"feed-{digest}-{replaced:x}")))
                size += len(content)
            if len(batch) == BATCH:
                await self._service.record(batch, size)
                batch, size = [], 0
            if turn.is_over():
                await turn.next()
        if batch:
            await self._service.record(batch, size)
        self._digests = digests


def _describe(error: Exception) -> str:
    """aiohttp's own messages may repeat the whole address."""
    if isinstance(error, TimeoutError):
        return "no whole answer within its timeout"
    if isinstance(error, aiohttp.ClientConnectorError):
        return f"cannot connect: {error.strerror or type(error).__name__}"
    return f"a broken answer ({type(error).__name__})" if isinstance(error, aiohttp.ClientError) else str(error)
