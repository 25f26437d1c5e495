"""Checks of the config file and the data folder. They need no server."""

import os
import pwd
import shlex
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from edgerec.cli.setup.findings import Finding
from edgerec.domain.settings import Config
from edgerec.store.ownership import SUBFOLDERS

LEAST_FREE_BYTES = 2**29


def check_config(path: Path | None, config: Config) -> Iterator[Finding]:
    if path is None:
        yield Finding("config", "warning", "There is none, so the defaults hold.", "`edgerec init URL` writes one.")
        return
    yield Finding("config", "ok", str(path.absolute()))
    status, name = path.stat(), shlex.quote(str(path))
    if status.st_mode & stat.S_IROTH and any(each.all_keys() for each in config.publishers.values()):
        yield Finding("config", "problem", "It holds keys, and every user may read it.", f"chmod o-rwx {name}")
    with suppress(OSError, KeyError):
        user = pwd.getpwuid(Path(config.server.data_dir).stat().st_uid)
        by_group = status.st_mode & stat.S_IRGRP and status.st_gid in os.getgrouplist(user.pw_name, user.pw_gid)
        if not (user.pw_uid in (0, status.st_uid) or by_group or status.st_mode & stat.S_IROTH):
            text = f"{user.pw_name}, who owns the data folder, may not read it."
            yield Finding("config", "problem", text, f"chown {user.pw_name} {name}")


def check_folder(folder: Path) -> Iterator[Finding]:
    name = shlex.quote(str(folder.absolute()))
    try:
        status = folder.stat()
        places = [folder, *(folder / each for each in SUBFOLDERS if (folder / each).is_dir())]
        inside = [each for place in places for each in place.iterdir() if each.name != "lost+found"]
    except FileNotFoundError:
        above = next(each for each in folder.absolute().parents if each.exists())
        advice = "The server makes it at its first start. If it has run, give its folder as data_dir or --data-dir."
        if not os.access(above, os.W_OK):
            advice = f"You may not write in {above}: make the folder for the server's user, or change data_dir."
        yield Finding("folder", "warning", f"{name} does not exist.", advice)
        return
    except OSError as error:
        advice = "Run this with sudo." if isinstance(error, PermissionError) else "Change data_dir."
        yield Finding("folder", "problem", f"Cannot read {name}: {error.strerror}.", advice)
        return
    free = shutil.disk_usage(folder).free
    yield Finding("folder", "ok", f"{name}, with {free / 1e9:,.1f} GB free")
    if free < LEAST_FREE_BYTES:
        advice = "Free some space, or lower journal_bytes. On a full disk events are refused."
        yield Finding("folder", "problem", "Its disk is nearly full.", advice)
    statuses = {each: own for each in (folder, *inside) if (own := _status(each))}
    # Root can read anyone's files.
    if foreign := [each for each, own in statuses.items() if status.st_uid not in (0, own.st_uid)]:
        text = f"Not all in it is its owner's, such as {foreign[0].name}, so the server may not start."
        yield Finding("folder", "problem", text, f"chown -R {_user_name(status.st_uid)}: {name}")
    if locked := [each for each, own in statuses.items() if own.st_mode & 0o600 != 0o600]:
        text = f"Its owner may not read and write {locked[0].name}."
        yield Finding("folder", "problem", text, f"chmod -R u+rwX {name}")
    is_open = any(own.st_mode & stat.S_IROTH for each, own in statuses.items() if each != folder)
    if is_open and status.st_mode & stat.S_IXOTH:
        text = "Every user may read files in it, and it holds tokens and readers' ids."
        yield Finding("folder", "problem", text, f"chmod -R o-rwx {name}")


def _status(path: Path) -> os.stat_result | None:
    """A running server removes files at any moment."""
    with suppress(FileNotFoundError):
        return path.stat()
    return None


def _user_name(uid: int) -> str:
    with suppress(KeyError):
        return pwd.getpwuid(uid).pw_name
    return str(uid)
