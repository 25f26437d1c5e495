"""Learns a site's articles from its own pages."""

import asyncio
from collections.abc import Awaitable, Callable
from operator import attrgetter

from edgerec.domain.events import ArticleUpdate
from edgerec.domain.reloading import OF_PAGE_READING
from edgerec.domain.settings import Config
from edgerec.engine import Engine
from edgerec.server import fetching
from edgerec.server.pages.reader import PageReader
from edgerec.server.pages.site import TIMEOUT, Site

TICK_SECONDS = 0.1
_settings_of = attrgetter("origins", *OF_PAGE_READING)


class PageReaders:
    """One for each publisher that lists origins. Publishers with the same origins share their rate."""

    def __init__(self, engine: Engine, record: Callable[[ArticleUpdate], Awaitable[None]]) -> None:
        self._engine, self._record = engine, record
        self._sites: dict[tuple[str, ...], Site] = {}
        self._readers: dict[str, PageReader | None] = {}

    def of(self, publisher: str) -> PageReader | None:
        """A page cannot bring a publisher into being that the config does not name."""
        if publisher not in self._readers:
            config = self._engine.config
            if publisher not in config.publishers and publisher not in self._engine.publishers:
                return None
            settings, reader = config.of(publisher), None
            if settings.origins and settings.read_pages and publisher in (config.log.publishers or (publisher,)):
                site = self._sites.setdefault(settings.origins, Site(lambda: self._session, settings))
                reader = PageReader(self._engine, publisher, site, self._record)
            self._readers[publisher] = reader
        return self._readers[publisher]

    def take_config(self, old: Config) -> None:
        """Those whose settings have changed start afresh."""
        new = self._engine.config
        for publisher in list(self._readers):
            if _settings_of(old.of(publisher)) != _settings_of(new.of(publisher)):
                self.forget(publisher)
                self._sites.pop(old.of(publisher).origins, None)
        for publisher in (*new.publishers, *self._engine.publishers):
            self.of(publisher)

    def forget(self, publisher: str) -> None:
        if reader := self._readers.pop(publisher, None):
            reader.is_closed = True

    async def run(self, is_ready: Callable[[], bool]) -> None:
        async with fetching.open_session(TIMEOUT) as self._session, asyncio.TaskGroup() as tasks:
            while True:
                for reader in filter(None, list(self._readers.values())) if is_ready() else ():
                    for job in reader.jobs():
                        tasks.create_task(job)
                await asyncio.sleep(TICK_SECONDS)
