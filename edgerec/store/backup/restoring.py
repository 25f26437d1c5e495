"""Brings a backup's state up to date in memory, and only then writes it as a new data folder."""

from collections.abc import Collection
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from edgerec.domain.errors import UserError
from edgerec.domain.events import PublisherRemoval, Tick, reader_hash
from edgerec.engine import Engine
from edgerec.engine.leaps import LEAP
from edgerec.engine.publisher import Publisher
from edgerec.store.backup.file import Opened
from edgerec.store.folder import BALANCE_FILE, MOVED_FILE, DataFolder, FolderLayout, replacing
from edgerec.store.snapshots import list_snapshots, write_snapshot
from edgerec.store.tokens import TOKEN_VARIABLES


def apply_removals(engine: Engine, later: Engine) -> list[str]:
    """Returns the publishers that it took out."""
    held = set(engine.publishers)
    for name in later.removals.since(engine.removals.times):
        engine.apply(PublisherRemoval(publisher=name, time=later.removals.times[name]))
    return sorted(held - engine.publishers.keys())


def apply_erasures(engine: Engine, later: Engine) -> int:
    """Returns how many readers that took out."""
    shared = [(each, later.publishers[name]) for name, each in engine.publishers.items() if name in later.publishers]
    return sum(_erase(each, known.registry.erasures_unknown_to(each.registry)) for each, known in shared)


def lost_erasures(engine: Engine, later: Engine) -> int:
    """How many were made since, but too long ago for the later state to remember."""
    registries = ((each.registry, later.publisher(name).registry) for name, each in engine.publishers.items())
    return sum(max(known.erased - own.erased - len(known.erasures), 0) for own, known in registries)


def erase_ids(backup: Opened, name: str, readers: Collection[str], now: int) -> int:
    publisher = backup.engine.publishers[name]
    time = max(publisher.now, now if _is_live(publisher, backup) else 0)
    return _erase(publisher, {reader_hash(name, reader): time for reader in readers})


def expire(backup: Opened, now: int) -> int:
    """Moves time on to now. A server would take so long a gap for a wrong clock, and delete nothing for a day.

    Returns how many readers that took out.
    """
    engine, expired = backup.engine, 0
    for name, publisher in list(engine.publishers.items()):
        if _is_live(publisher, backup) and now > publisher.now + LEAP:
            expired += len(publisher.readers.numbers)
            tick = Tick(publisher=name, time=now)
            engine.apply(tick)
            while engine.publishers[name].is_expiring:
                engine.apply(tick)
            expired -= len(engine.publishers[name].readers.numbers)
    return expired


def check_free(path: Path) -> None:
    try:
        if FolderLayout(path).data_files():
            raise UserError(f"{path} holds data already, and a restore overwrites nothing: choose a new folder")
    except OSError as error:
        raise UserError(f"cannot use {path} as the data folder: {error.strerror}") from None


def write_folder(backup: Opened, path: Path) -> None:
    """Tokens that the folder has already are kept. On a failure, all that was added is removed."""
    missing = [each for each in (path, *path.parents) if not each.exists()]
    before = set[Path]() if missing else {*path.glob("*"), *path.glob("*/*")}
    folder = DataFolder(path)
    with ExitStack() as stack:
        stack.callback(folder.close)
        check_free(path)
        try:
            _write(backup, folder)
        except BaseException as error:
            added = sorted({*path.glob("*"), *path.glob("*/*")} - before, reverse=True)
            for each in (*added, *missing):
                with suppress(OSError):
                    each.rmdir() if each.is_dir() else each.unlink()
            if isinstance(error, OSError):
                raise UserError(f"cannot write to {path}: {error.strerror}") from None
            raise


def _write(backup: Opened, folder: DataFolder) -> None:
    """The snapshot comes last, so a restore that is killed before it can be run again."""
    # A replica would take the data for a leftover, and delete it.
    (folder.path / MOVED_FILE).unlink(missing_ok=True)
    files = {name: backup.files[name] for name in TOKEN_VARIABLES if name in backup.files}
    with suppress(KeyError, msgspec.DecodeError):
        balances = msgspec.json.decode(backup.files[BALANCE_FILE], type=dict[str, msgspec.Raw])
        files[BALANCE_FILE] = msgspec.json.encode(
            {name: each for name, each in balances.items() if not backup.engine.is_removed(name)}
        )
    for name, content in files.items():
        if not (folder.path / name).exists():
            with replacing(folder.path / name) as file:
                file.write(content)
    # A replica whose state came from a folder may be at 0.
    write_snapshot(folder.snapshots, backup.engine, max(backup.position, 1))
    list_snapshots(folder.snapshots)[0].make_twin()


def _is_live(publisher: Publisher, backup: Opened) -> bool:
    """Its time was the machine's. That of an old capture is not, and stands still."""
    return abs(backup.time - publisher.now) <= LEAP


def _erase(publisher: Publisher, times: dict[str, int]) -> int:
    if times and publisher.leaps.pending:
        # Its copy of the state may name them.
        publisher.leaps.pending.undo = None
    return publisher.registry.erase_all(times)
