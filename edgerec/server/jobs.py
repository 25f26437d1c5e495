"""The server's background work, which follows its config."""

import asyncio
from collections.abc import Coroutine

from edgerec.domain.settings import FeedSettings
from edgerec.server.browser_events import keep_releasing, keep_saving_weights, release_waiting
from edgerec.server.feed_poller import FeedPoller
from edgerec.server.service import Service
from edgerec.server.widget_routes import compress_files


class Jobs:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._tasks: set[asyncio.Task[None]] = set()
        self._feeds: dict[FeedSettings, tuple[FeedPoller, asyncio.Task[None]]] = {}
        self._serves_pages = False
        for job in (service.vitals.watch_loop(), service.inputs.run(), service.timekeeper.run()):
            self._start(job)

    async def follow_config(self) -> None:
        """A feed whose settings are unchanged goes on as it was."""
        service, feeds = self._service, dict.fromkeys(self._service.config.feeds)
        for gone in self._feeds.keys() - feeds:
            self._feeds.pop(gone)[1].cancel()
        for feed in feeds:
            if feed not in self._feeds:
                self._feeds[feed] = (poller := FeedPoller(service, feed)), self._start(poller.run())
        service.feeds = [self._feeds[feed][0].status for feed in feeds]
        if service.has_browser_surface and not self._serves_pages:
            self._serves_pages = True
            self._start(service.pages.run(lambda: service.log.is_ready))
            self._start(keep_releasing(service))
            self._start(keep_saving_weights(service))
            await asyncio.to_thread(compress_files)

    async def close(self) -> None:
        for task in (tasks := list(self._tasks)):
            task.cancel()
        await asyncio.wait(tasks)
        if self._serves_pages:
            try:
                await release_waiting(self._service)
            finally:
                self._service.weights.save()

    def _start(self, job: Coroutine[None, None, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(job))
        task.add_done_callback(self._tasks.discard)
        return task
