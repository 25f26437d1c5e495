"""Keeps the garbage collector's pauses short.

A full collection walks the whole state, which holds the loop for 100 ms with 20,000 articles. So what
survives a collection is frozen, and the next walks only what is new. Frozen objects are still freed when
their last reference goes; the rare cycle among them waits for a thaw. That is a full collection, so it
comes only once the heap has grown enough for such cycles to matter.
"""

import asyncio
import gc
import sys
from collections.abc import Callable

COLLECT_SECONDS = 0.25
THAW_SECONDS, THAW_GROWTH = 24 * 3600, 1.5


def collect_and_freeze() -> None:
    gc.collect()
    gc.freeze()


def thaw_if_grown(least_blocks: int) -> int:
    """Takes and returns the fewest blocks that the heap was seen to hold since the last thaw."""
    if (blocks := sys.getallocatedblocks()) < THAW_GROWTH * least_blocks:
        return min(blocks, least_blocks)
    gc.unfreeze()
    collect_and_freeze()
    return sys.getallocatedblocks()


async def keep_pauses_short(is_overloaded: Callable[[], bool]) -> None:
    gc.freeze()
    least_blocks = sys.getallocatedblocks()
    while True:
        for _ in range(round(THAW_SECONDS / COLLECT_SECONDS)):
            await asyncio.sleep(COLLECT_SECONDS)
            # Each open connection holds its last request, and 4,000 of them take 15 ms to walk.
            if not is_overloaded():
                collect_and_freeze()
        least_blocks = thaw_if_grown(least_blocks)
