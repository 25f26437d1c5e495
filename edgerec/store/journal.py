"""Appends to the journal. Every call blocks, and all come from one thread at a time."""

import os
from contextlib import suppress
from pathlib import Path
from time import monotonic

from edgerec.domain.settings import StorageSettings
from edgerec.store.folder import private, sync_path
from edgerec.store.segments import segment_path

SYNC_SECONDS = 1.0
# Lets a quiet site's segments expire too.
SEGMENT_SECONDS = 3600


class Journal:
    def __init__(self, folder: Path, position: int, settings: StorageSettings) -> None:
        # The number of the last line written.
        self.position = position
        self._folder = folder
        self._segment_bytes = settings.segment_bytes
        self._file: int | None = None
        self._opened_at = 0.0
        self._size = 0
        self._before_append = (position, 0)
        self._is_torn = False
        self._unsynced_since: float | None = None

    def append(self, lines: list[bytes], sync: bool = False) -> None:
        """Hands whole lines to the kernel, where they outlive this process. On an error none remains."""
        if self._size >= self._segment_bytes or monotonic() - self._opened_at > SEGMENT_SECONDS:
            self.close()
        file = self._open()
        data = memoryview(b"".join(lines))
        self._before_append = (self.position, self._size)
        try:
            self._mend(file)
            written = 0
            while written < len(data):
                written += os.pwrite(file, data[written:], self._size + written)
            self._unsynced_since = self._unsynced_since or monotonic()
            if sync or self.seconds_to_sync() == 0:
                self.sync()
        except OSError:
            self.take_back()
            raise
        self._size += len(data)
        self.position += len(lines)

    def take_back(self) -> None:
        """Undoes the last append. If the disk will not have that either, the next call tries again."""
        self.position, self._size = self._before_append
        self._is_torn = True
        if self._file is not None:
            with suppress(OSError):
                self._mend(self._file)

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
            self._file = private(segment_path(self._folder, self.position + 1), os.O_WRONLY | os.O_CREAT)
            self._opened_at = monotonic()
            sync_path(self._folder)
        return self._file

    def _mend(self, file: int) -> None:
        if self._is_torn:
            os.ftruncate(file, self._size)
            self._is_torn = False
