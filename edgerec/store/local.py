"""The log of a server that stands alone: a journal and snapshots in its data folder."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import perf_counter

from edgerec.engine import Engine
from edgerec.readers.registry import ERASURES_REMEMBERED
from edgerec.store.checkpointer import Checkpointer
from edgerec.store.folder import DataFolder
from edgerec.store.journal import Journal
from edgerec.store.recorder import Recorder
from edgerec.store.recovery import recover

log = logging.getLogger(__name__)
# The rest is room for erasures that are under way.
MOST_UNSCRUBBED = ERASURES_REMEMBERED // 2


class LocalLog(Recorder):
    is_ready = True

    def __init__(self, folder: DataFolder, engine: Engine, skip_damaged: bool) -> None:
        """Recovers the engine first."""
        started = perf_counter()
        if position := recover(folder, engine, skip_damaged):
            log.info("recovered up to event %d in %.1f s", position, perf_counter() - started)
        super().__init__(engine, Journal(folder.journal, position, engine.config.storage))
        self._checkpointer = Checkpointer(folder, engine, self)

    @property
    def snapshots(self) -> int:
        return self._checkpointer.snapshots

    @property
    def longest_pause(self) -> float:
        return self._checkpointer.forker.longest_pause

    def problems(self) -> list[str]:
        return list(filter(None, (self.failure, self._checkpointer.failure)))

    async def reconfigure(self, switch: Callable[[], bool]) -> None:
        if switch():
            await self._checkpointer.take_soon()

    @asynccontextmanager
    async def whole_state(self) -> AsyncIterator[None]:
        await self.catch_up()
        yield

    async def scrubbed(self) -> str | None:
        return await self._checkpointer.scrubbed()

    def is_behind_with_erasures(self, publisher: str) -> bool:
        return self._checkpointer.unscrubbed(publisher) >= MOST_UNSCRUBBED

    def out_of_reach(self) -> str | None:
        return None

    async def close(self) -> None:
        await super().close()
        await self._checkpointer.close()
