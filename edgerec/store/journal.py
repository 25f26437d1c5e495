"""Appends to the journal. Every call blocks, and all come from one thread at a time."""

import os
from contextlib import suppress
from pathlib import Path
from time import monotonic

from edgerec.store.folder import private, sync_directory
from edgerec.store.segments import segment_path

SYNC_SECONDS = 1.0
SEGMENT_BYTES = 64 * 2**20


class Journal:
    def __init__(self, folder: Path, position: int) -> None:
        # The number of the last line written.
        self.position = position
        self._folder = folder
        self._file: int | None = None
        self._size = 0
        self._is_torn = False
        self._unsynced_since: float | None = None

    def append(self, lines: list[bytes]) -> None:
        """Hands whole lines to the kernel, where they outlive this process. On an error none remains."""
        if self._size >= SEGMENT_BYTES:
            self.close()
        file = self._open()
        data = memoryview(b"".join(lines))
        try:
            self._mend(file)
            written = 0
            while written < len(data):
                written += os.pwrite(file, data[written:], self._size + written)
            self._unsynced_since = self._unsynced_since or monotonic()
            if self.seconds_to_sync() == 0:
                self.sync()
        except OSError:
            self._is_torn = True
            with suppress(OSError):
                self._mend(file)
            raise
        self._size += len(data)
        self.position += len(lines)

    def seconds_to_sync(self) -> float | None:
        if self._unsynced_since is None:
            return None
        return max(0.0, self._unsynced_since + SYNC_SECONDS - monotonic())

    def sync(self) -> None:
        if self._file is not None and self._unsynced_since is not None:
            self._unsynced_since = monotonic()
            os.fsync(self._file)
            self._unsynced_since = None

    def close(self) -> None:
        """Ends the segment. The next append starts another."""
        if self._file is not None:
            self._mend(self._file)
            self.sync()
            os.close(self._file)
            self._file, self._size = None, 0

    def _open(self) -> int:
        if self._file is None:
            path = segment_path(self._folder, self.position + 1)
            self._file = private(path, os.O_WRONLY | os.O_CREAT)
            sync_directory(self._folder)
        return self._file

    def _mend(self, file: int) -> None:
        if self._is_torn:
            os.ftruncate(file, self._size)
            self._is_torn = False
