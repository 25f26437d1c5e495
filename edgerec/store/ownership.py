"""What root makes in a data folder goes to the folder's owner, so that the service can still read it."""

import os
from pathlib import Path

from edgerec.domain.errors import UserError

SUBFOLDERS = ("journal", "snapshots")


def open_as_owner(path: Path, flags: int, mode: int) -> int:
    if not (owner := _other_owner(path)):
        return os.open(path, flags, mode)
    # Through a link, the folder's owner could have root hand over any file.
    descriptor = os.open(path, flags | os.O_NOFOLLOW, mode)
    try:
        if os.fstat(descriptor).st_nlink > 1 and not flags & os.O_DIRECTORY:
            return descriptor
        os.fchown(descriptor, owner.st_uid, owner.st_gid)
    except OSError as error:
        os.close(descriptor)
        raise UserError(f"cannot give {path} to its folder's owner: {error.strerror}; run this as that user") from None
    return descriptor


def make_subfolders(folder: Path) -> None:
    missing = [folder / name for name in SUBFOLDERS if not (folder / name).is_dir()]
    for path in missing:
        path.mkdir(mode=0o700, exist_ok=True)
    for path in missing:
        os.close(open_as_owner(path, os.O_RDONLY | os.O_DIRECTORY, 0o700))


def _other_owner(path: Path) -> os.stat_result | None:
    """The folder that `path` is in, if we are root and that is part of another user's data folder."""
    folder = path.parent
    top = folder.parent if folder.name in SUBFOLDERS else folder
    if os.geteuid() or not all((top / name).is_dir() for name in SUBFOLDERS):
        return None
    status = folder.stat()
    return status if status.st_uid else None
