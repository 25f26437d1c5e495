"""Keeps the garbage collector's pauses short.

A full collection walks the whole state, which holds the loop for 100 ms with 20,000 articles. So what
survives a collection is frozen, and the next walks only what is new. Frozen objects are still freed when
their last reference goes; the rare cycle among them waits for the daily thaw.
"""

import asyncio
import gc
from collections.abc import Callable

COLLECT_SECONDS = 0.25
THAW_SECONDS = 24 * 3600


def collect_and_freeze() -> None:
    gc.collect()
    gc.freeze()


async def keep_pauses_short(is_overloaded: Callable[[], bool]) -> None:
    gc.freeze()
    while True:
        for _ in range(round(THAW_SECONDS / COLLECT_SECONDS)):
            await asyncio.sleep(COLLECT_SECONDS)
            # Each open connection holds its last request, and 4,000 of them take 15 ms to walk.
            if not is_overloaded():
                collect_and_freeze()
        gc.unfreeze()
        collect_and_freeze()
