"""Runs the chores in a forked child, which sees the engine frozen while the server goes on.

The loop is held only for the fork. A thread would not do: encoding holds the interpreter's lock, and
the state would change under it.
"""

import asyncio
import gc
import logging
import os
import shutil
import signal
import sys
import traceback
from contextlib import suppress
from time import monotonic, perf_counter
from typing import NoReturn

from edgerec.engine import Engine
from edgerec.store.chores import do_chores
from edgerec.store.folder import DataFolder
from edgerec.store.recorder import Recorder
from edgerec.store.snapshots import list_snapshots
from edgerec.times import SECOND

log = logging.getLogger(__name__)

CHECK_SECONDS = 0.2
RETRY_SECONDS = 10
# With less free space than this, or than a tenth of the disk, answers are no longer journalled.
RESERVE_BYTES = 2**30
_UNEXPECTED = 255


class Housekeeper:
    def __init__(self, folder: DataFolder, engine: Engine, recorder: Recorder) -> None:
        self.snapshots = 0
        self.longest_pause = 0.0
        self.failure: str | None = None
        self._folder, self._engine, self._recorder = folder, engine, recorder
        # What the recorder had got to at the last snapshot.
        self._position = max((snapshot.position for snapshot in list_snapshots(folder.snapshots)), default=0)
        self._work = 0.0
        self._done_at = monotonic()
        self._closing = asyncio.Event()
        self._task = asyncio.create_task(self._run())

    async def close(self) -> None:
        """Takes a last snapshot, so that the next start is quick."""
        self._closing.set()
        await self._task
        if self._recorder.position > self._position:
            await self._do_chores()

    async def _run(self) -> None:
        while not self._closing.is_set():
            with suppress(OSError):
                disk = await asyncio.to_thread(shutil.disk_usage, self._folder.path)
                self._recorder.is_short_of_space = disk.free < min(RESERVE_BYTES, disk.total / 10)
            if self._is_due():
                await self._do_chores()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), CHECK_SECONDS)

    def _is_due(self) -> bool:
        settings, waited = self._engine.config.storage, monotonic() - self._done_at
        if self.failure:
            return waited >= RETRY_SECONDS
        return (
            (self._recorder.work_seconds - self._work) * SECOND >= settings.snapshot_work
            or self._recorder.position - self._position >= settings.snapshot_events
            or waited * SECOND >= settings.snapshot_every
        )

    async def _do_chores(self) -> None:
        position, work = self._recorder.position, self._recorder.work_seconds
        try:
            _, status = await asyncio.to_thread(os.waitpid, self._fork(position), 0)
            code = os.waitstatus_to_exitcode(status)
        except OSError as error:
            code = error.errno or _UNEXPECTED
        self._done_at = monotonic()
        if code:
            cause = os.strerror(code) if 0 < code < _UNEXPECTED else f"its process ended with status {code}"
            self.failure = f"cannot take a snapshot: {cause}"
            log.error(self.failure)
            return
        if self.failure:
            log.info("snapshots can be taken again")
        self.snapshots += position > self._position
        self._position, self._work, self.failure = position, work, None

    def _fork(self, position: int) -> int:
        started = perf_counter()
        with self._folder.chores_lock() as lock:
            child = os.fork()
            if not child:
                self._be_the_child(position, lock)
        self.longest_pause = max(self.longest_pause, perf_counter() - started)
        return child

    def _be_the_child(self, position: int, lock: int) -> NoReturn:
        code = _UNEXPECTED
        try:
            gc.disable()
            # Inherited, these would keep clients' sockets open and pass our signals to the server's loop.
            signal.set_wakeup_fd(-1)
            for number in (signal.SIGTERM, signal.SIGINT):
                signal.signal(number, signal.SIG_IGN)
            os.closerange(3, lock)
            os.closerange(lock + 1, os.sysconf("SC_OPEN_MAX"))
            os.nice(10)
            do_chores(self._folder, self._engine, position)
            code = 0
        except OSError as error:
            code = error.errno or _UNEXPECTED
        except Exception:
            traceback.print_exc(file=sys.stderr)
        finally:
            os._exit(code)
