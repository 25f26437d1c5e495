"""Polls the feeds in the config file. Only those addresses are fetched, so redirects are not followed."""

import asyncio
import logging
import zlib
from hashlib import blake2b
from zoneinfo import ZoneInfo

import aiohttp
import msgspec
from msgspec.structs import replace

from edgerec.domain.clock import Turn, wall_time
from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent, ArticleUpdate
from edgerec.domain.settings import FeedSettings
from edgerec.domain.times import HOUR, SECOND, iso
from edgerec.formats.feeds import parse_feed
from edgerec.reports.operations import FeedStatus
from edgerec.server import fetching
from edgerec.server.service import Service
from edgerec.store.log import Unavailable

log = logging.getLogger(__name__)
FIRST_RETRY, LONGEST_BACK_OFF = SECOND, HOUR
BATCH = 100
READY_SECONDS = 0.2


class FeedPoller:
    def __init__(self, service: Service, feed: FeedSettings) -> None:
        address = fetching.without_secrets(feed.url)
        self.status = FeedStatus(feed.publisher, address, problem=None, failures=0, entries=0, last_read=None)
        self._service, self._feed = service, feed
        self._conditions: dict[str, str] = {}
        self._digests: dict[str, str] = {}
        self._least_wait = 0

    async def run(self) -> None:
        (listeners := self._service.engine.removals.listeners).append(self._forget)
        try:
            await self._keep_polling()
        finally:
            listeners.remove(self._forget)

    def _forget(self, publisher: str) -> None:
        if publisher == self._feed.publisher:
            self._conditions, self._digests = {}, {}

    async def _keep_polling(self) -> None:
        async with fetching.open_session(self._feed.timeout) as session:
            while True:
                while not self._service.log.is_ready:
                    await asyncio.sleep(READY_SECONDS)
                self._least_wait = 0
                try:
                    await self._poll(session)
                    self.status.failures = 0
                except (BadInput, Unavailable, zlib.error, *fetching.FAILURES) as error:
                    self._fail(fetching.describe(error))
                except Exception:
                    log.exception("the feed %s broke its reader", self.status.address)
                    self._fail("it could not be read; the log has the details")
                await asyncio.sleep(max(self._wait(), self._least_wait) / SECOND)

    def _wait(self) -> int:
        """A failure is soon tried again, as the site may only be starting, and then ever less often."""
        failures, every = self.status.failures, self._feed.every
        back_off: int = min(FIRST_RETRY, every) * 2 ** min(failures - 1, 30)
        return min(back_off, max(every, LONGEST_BACK_OFF)) if failures else every

    def _fail(self, problem: str) -> None:
        if problem != self.status.problem:
            log.warning("the feed %s: %s", self.status.address, problem)
        self.status.problem = problem
        self.status.failures += 1
        self._conditions = {}

    async def _poll(self, session: aiohttp.ClientSession) -> None:
        feed, limits = self._feed, self._service.config.limits
        async with session.get(
            fetching.as_written(feed.url), headers=self._conditions, allow_redirects=False
        ) as response:
            if response.status == 304:
                return
            if response.status != 200:
                self._least_wait = fetching.retry_after(response.headers)
                raise BadInput("bad feed", fetching.describe_status(response))
            data = await fetching.read_feed(response, feed.max_bytes)
        content_type = response.headers.get("Content-Type", "")
        zone = ZoneInfo(self._service.config.of(feed.publisher).timezone)
        parsed = await asyncio.to_thread(
            parse_feed, data, feed.publisher, feed, limits, content_type, feed.url, zone=zone
        )
        await self._record(parsed.events)
        if pages := self._service.pages.of(feed.publisher):
            pages.enrich(event.article for event in parsed.events if isinstance(event, ArticleUpdate))
        self._conditions = fetching.conditions(response.headers)
        self.status.entries, self.status.last_read, self.status.problem = len(parsed.events), iso(wall_time()), None
        if parsed.problems:
            self.status.problem = f"{len(parsed.problems)} entries cannot be used; the first: {parsed.problems[0][1]}"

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
