"""A running server's backup. A forked child writes it to a pipe, so it takes no room on the server's disk."""

import asyncio
import os
from collections.abc import AsyncGenerator
from contextlib import suppress
from pathlib import Path

from edgerec.domain.clock import wall_time
from edgerec.engine import Engine
from edgerec.store.backup.file import write_backup
from edgerec.store.forking import fork, wait_for_child
from edgerec.store.log import Log, Unavailable

PIECE_BYTES = 2**16


async def stream_backup(log: Log, engine: Engine, folder: Path) -> AsyncGenerator[bytes, None]:
    """Raises `Unavailable` only before the first piece. A later failure cuts the file off, which its reader sees."""

    def write() -> None:
        # A child whose reader has gone has nothing to report.
        with suppress(BrokenPipeError), os.fdopen(inlet, "wb") as file:
            write_backup(file, engine, wall_time(), log.position, folder)

    async with log.whole_state():
        outlet, inlet = os.pipe()
        try:
            child = fork(write, inlet)
        except OSError as error:
            os.close(outlet)
            raise Unavailable(f"cannot make a backup: {error.strerror}") from None
        finally:
            os.close(inlet)
    reader, has_begun = asyncio.StreamReader(), False
    pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(outlet, "rb", buffering=0)
    )
    try:
        while piece := await reader.read(PIECE_BYTES):
            has_begun = True
            yield piece
    finally:
        pipe.close()
        try:
            await wait_for_child(child)
        except OSError as error:
            if not has_begun:
                raise Unavailable(f"cannot make a backup: {error.strerror}") from None
