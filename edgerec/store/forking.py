"""Runs a job in a forked child, which sees the engine frozen while the server goes on.

The loop is held only for the fork. A thread would not do: encoding holds the interpreter's lock, and
the state would change under it.
"""

import asyncio
import gc
import os
import signal
import sys
import traceback
from collections.abc import Callable
from time import perf_counter
from typing import NoReturn

from edgerec.store.folder import DataFolder

_UNEXPECTED = 255


class Forker:
    def __init__(self, folder: DataFolder) -> None:
        self.longest_pause = 0.0
        self._folder = folder

    def start(self, job: Callable[[], None]) -> int:
        """The job sees the process as it is at this call. Returns the child, for `finish`."""
        started = perf_counter()
        with self._folder.checkpoint_lock() as lock:
            child = fork(job, lock)
        self.longest_pause = max(self.longest_pause, perf_counter() - started)
        return child

    async def finish(self, child: int) -> None:
        await wait_for_child(child)


def fork(job: Callable[[], None], kept: int) -> int:
    """Returns the child, in which `kept` is the only file that stays open."""
    if not (child := os.fork()):
        _be_the_child(job, kept)
    return child


async def wait_for_child(child: int) -> None:
    """Raises OSError if the job failed."""
    _, status = await asyncio.to_thread(os.waitpid, child, 0)
    if code := os.waitstatus_to_exitcode(status):
        raise OSError(code, os.strerror(code) if 0 < code < _UNEXPECTED else f"its process ended with status {code}")


def _be_the_child(job: Callable[[], None], kept: int) -> NoReturn:
    code = _UNEXPECTED
    try:
        gc.disable()
        # Inherited, these would keep clients' sockets open and pass our signals to the server's loop.
        signal.set_wakeup_fd(-1)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        os.closerange(3, kept)
        os.closerange(kept + 1, os.sysconf("SC_OPEN_MAX"))
        os.nice(10)
        job()
        code = 0
    except OSError as error:
        code = error.errno or _UNEXPECTED
    except Exception:
        traceback.print_exc(file=sys.stderr)
    finally:
        os._exit(code)
