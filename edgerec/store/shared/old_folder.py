"""What a replica's data folder holds from before: a lone server's journal and snapshots, or an unsent snapshot."""

import logging
import shutil

from edgerec.domain.clock import wall_time
from edgerec.domain.times import SECOND
from edgerec.store.folder import MOVED_FILE, DataFolder, replacing

log = logging.getLogger(__name__)


class OldFolder:
    def __init__(self, folder: DataFolder, lifetime: int) -> None:
        self._folder, self._lifetime, self._marker = folder, lifetime, folder.path / MOVED_FILE
        # Release 0.1.0 wrote each snapshot there before its upload.
        shutil.rmtree(folder.path / "outbox", ignore_errors=True)

    @property
    def has_unmoved_data(self) -> bool:
        return self._folder.has_own_data

    def mark_moved(self) -> None:
        with replacing(self._marker) as file:
            file.write(b"This folder's journal and snapshots were copied to the shared log, and may be removed.\n")
        log.info("moved the state in %s to the shared log", self._folder.path)

    def clear_if_due(self, has_erasure: bool) -> None:
        """Moved files are kept as a way back, until an erasure or journal_age requires them to go."""
        if not (self._marker.exists() and (files := self._folder.data_files())):
            return
        if has_erasure or self._marker.stat().st_mtime * SECOND < wall_time() - self._lifetime:
            for path in files:
                path.unlink()
            log.info("removed the journal and snapshots that were moved from %s", self._folder.path)
