"""The data folder: its lock, its tokens, and where things lie in it."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from edgerec.domain.clock import wall_time
from edgerec.domain.errors import UserError, quoted
from edgerec.engine import FORMAT
from edgerec.store.ownership import make_subfolders, open_as_owner
from edgerec.store.tokens import TOKEN_VARIABLES, checked_token, read_token

LOCK_FILE, CHECKPOINT_LOCK_FILE = "lock", "chores-lock"
BALANCE_FILE, MOVED_FILE = "address-balance", "moved-to-log"


def private(path: str | Path, flags: int) -> int:
    """An opener for files that only their owner may read."""
    return open_as_owner(Path(path), flags, 0o600)


def sync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Writes a file so that a crash leaves either the old one or the whole new one."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with open(draft, "wb", opener=private) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        sync_path(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def checked_format(version: str, path: Path | str) -> int:
    if version not in map(str, range(1, FORMAT + 1)):
        raise UserError(
            f"{path} is in format {quoted(version)}, and this edgerec reads 1 to {FORMAT}: use a newer release"
        )
    return int(version)


class FolderLayout:
    """Only reads the folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.journal, self.snapshots = path / "journal", path / "snapshots"

    @property
    def has_own_data(self) -> bool:
        """A lone server's, which has not been moved to a shared log."""
        return not (self.path / MOVED_FILE).exists() and bool(self.data_files())

    def data_files(self) -> list[Path]:
        folders = (each for each in (self.journal, self.snapshots) if each.exists())
        return [path for each in folders for path in each.iterdir() if path.is_file() and path.suffix != ".draft"]

    def check_format(self) -> int:
        """Returns it, or 0 for a new folder."""
        marker = self.path / "format"
        return checked_format(marker.read_text(errors="replace").strip(), self.path) if marker.exists() else 0

    def last_used(self) -> int:
        """What the machine's clock said at the last clean stop, or 0. A file's own time may come from another clock."""
        try:
            return int((self.path / "stopped-at").read_bytes())
        except (OSError, ValueError):
            return 0


class DataFolder(FolderLayout):
    """Holds the folder's lock until closed, or until the process dies."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            make_subfolders(path)
            self._lock = private(path / LOCK_FILE, os.O_RDWR | os.O_CREAT)
        except OSError as error:
            raise UserError(f"cannot use {path} as the data folder: {error.strerror}") from None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise UserError(f"another edgerec is using {path}: stop it, or choose another folder") from None
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        # The checkpoint of a server that was killed may still be running.
        with self.checkpoint_lock():
            for draft in (*self.journal.glob(".*.draft"), *self.snapshots.glob(".*.draft")):
                draft.unlink()
            # A crash can fall between gzipping a segment and removing its plain form.
            for packed in self.journal.glob("*.jsonl.gz"):
                packed.with_suffix("").unlink(missing_ok=True)
        # Marked before any snapshot is written, so that an older release stops at once and with a clear message.
        if self.check_format() < FORMAT:
            with replacing(self.path / "format") as file:
                file.write(b"%d\n" % FORMAT)

    @contextmanager
    def checkpoint_lock(self) -> Iterator[int]:
        """Waits for the lock. A child that is forked in the block holds it until it exits."""
        lock = private(self.path / CHECKPOINT_LOCK_FILE, os.O_RDWR | os.O_CREAT)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield lock
        finally:
            os.close(lock)

    def token(self, name: str) -> str:
        """From the environment, else from the folder, where it is made on first use."""
        variable = TOKEN_VARIABLES[name]
        if os.environ.get(variable):
            return checked_token(os.environ[variable], variable)
        if not (self.path / name).exists():
            with replacing(self.path / name) as file:
                file.write(secrets.token_hex(24).encode() + b"\n")
        return read_token(self.path / name)

    def mark_used(self) -> None:
        with suppress(OSError), replacing(self.path / "stopped-at") as file:
            file.write(b"%d\n" % wall_time())

    def close(self) -> None:
        os.close(self._lock)
