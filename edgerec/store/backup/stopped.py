"""Reads a data folder that no server is using. It changes nothing there, so an older release can still open it."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config
from edgerec.domain.times import SECOND
from edgerec.engine import Engine
from edgerec.store.backup.file import Opened
from edgerec.store.folder import CHECKPOINT_LOCK_FILE, LOCK_FILE, FolderLayout
from edgerec.store.recovery import recover


def read_stopped(path: Path, config: Config, skip_damaged: bool = False) -> Opened | None:
    """None if a server is using it, or it holds no lone server's data."""
    folder = FolderLayout(path)
    try:
        with _unused(folder) as is_unused:
            if not (is_unused and folder.has_own_data):
                return None
            folder.check_format()
            position = recover(folder, engine := Engine(config), skip_damaged, mends=False)
            written = max(int(each.stat().st_mtime * SECOND) for each in folder.data_files())
            return Opened(engine, _last_current(engine, folder.last_used(), written), position, {})
    except OSError as error:
        raise UserError(f"cannot read {error.filename or path}: {error.strerror}") from None


def _last_current(engine: Engine, stopped: int, written: int) -> int:
    """A copy's files may have new times, so those count only if the server has run since its last clean stop."""
    newest = max((each.now for each in engine.publishers.values()), default=0)
    return stopped if stopped >= newest else written


@contextmanager
def _unused(folder: FolderLayout) -> Iterator[bool]:
    """Keeps a server from starting meanwhile, and waits for the checkpoint of one that was killed."""
    with ExitStack() as locks:
        is_unused = True
        try:
            for name, flags in ((LOCK_FILE, fcntl.LOCK_NB), (CHECKPOINT_LOCK_FILE, 0)):
                with suppress(FileNotFoundError):
                    fcntl.flock(locks.enter_context((folder.path / name).open("rb")), fcntl.LOCK_SH | flags)
        except BlockingIOError:
            is_unused = False
        yield is_unused
