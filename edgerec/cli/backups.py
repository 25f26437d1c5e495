"""`edgerec backup` and `restore`."""

import logging
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.filesize import decimal
from typer import Argument, Option

from edgerec.cli import options
from edgerec.cli.locations import find_config
from edgerec.cli.progress import messages
from edgerec.client import Client
from edgerec.domain.clock import wall_time
from edgerec.domain.errors import UserError, quoted
from edgerec.domain.times import iso
from edgerec.domain.wording import counted, listed, nearest
from edgerec.formats.id_lists import read_ids
from edgerec.reports.storage import PostBackup
from edgerec.reports.terminal import plain, printable

if TYPE_CHECKING:
    from edgerec.engine import Engine
    from edgerec.store.backup.file import Opened

File = Annotated[Path, Argument(metavar="FILE")]
NAMES_SHOWN = 10


def backup(
    file: File,
    to: options.ServerUrl = None,
    config: options.ConfigFile = None,
    data_dir: options.DataDir = None,
    token_file: options.TokenFile = None,
) -> None:
    """Write all state to one new file, from the running server or else from its data folder."""
    from edgerec.store.backup.file import checked_body, creating, write_backup
    from edgerec.store.backup.stopped import read_stopped

    settings = options.configured(config, data_dir=data_dir)
    folder = Path(settings.server.data_dir)
    with creating(file) as draft:
        if stopped := None if to else read_stopped(folder, settings):
            source = f"the stopped folder {folder}, read with {config or find_config(data_dir) or 'no config file'},"
            write_backup(draft, stopped.engine, stopped.time, stopped.position, folder)
        else:
            client = Client(*options.server(settings, to, token_file, data_dir), timeout=options.LONG_TIMEOUT_SECONDS)
            source, content = client.url, client.call(PostBackup())
            checked_body(content, f"the reply of {source}")
            draft.write(content)
    print(printable(f"Backed up {source} to {file} ({decimal(file.stat().st_size)})."))


def restore(
    file: File,
    into: Annotated[Path, Option(metavar="DATA_DIR", help="A folder that is new, or holds no data.")],
    erasures_from: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Apply the erasures and removals of a later backup, or of a stopped data folder."),
    ] = None,
    erase: Annotated[Path | None, Option(metavar="FILE", help="Erase these readers: one id a line.")] = None,
    publisher: Annotated[
        str | None, Option(metavar="NAME", help="Whose readers --erase lists. [default: the backup's only one]")
    ] = None,
) -> None:
    """Check a backup, and make a new data folder from it."""
    from edgerec.store.backup import restoring
    from edgerec.store.backup.file import open_backup

    logging.basicConfig(format="warning: %(message)s")
    if publisher and not erase:
        raise UserError("--publisher goes with --erase; a restore always holds every publisher")
    restoring.check_free(into)
    opened, now = open_backup(file), wall_time()
    lines = [_erase_listed(opened, erase, publisher, now)] if erase else []
    for path in erasures_from or ():
        lines += _catch_up(opened.engine, path)
    if expired := restoring.expire(opened, now):
        lines.append(f"Left out {counted(expired, 'reader')} past reader_lifetime.")
    if not (erase or erasures_from):
        lines.append("Readers erased since then are back. To prevent that, restore with --erasures-from or --erase.")
    restoring.write_folder(opened, into)
    names = sorted(opened.engine.publishers)
    more = [f"{len(names) - NAMES_SHOWN:,} more"] * (len(names) > NAMES_SHOWN)
    summary = f"Restored {listed(names[:NAMES_SHOWN] + more) or 'no publisher'}, as of {iso(opened.time)}."
    for line in (summary, *lines, f"Next, with its config: edgerec serve --data-dir {shlex.quote(str(into))}"):
        print(printable(line))


def _catch_up(engine: "Engine", path: Path) -> list[str]:
    from edgerec.store.backup import restoring
    from edgerec.store.backup.file import open_backup
    from edgerec.store.backup.stopped import read_stopped

    later = read_stopped(path, engine.config, skip_damaged=True) if path.is_dir() else open_backup(path)
    if not later:
        raise UserError(f"{path} is in use, or holds no data: run `edgerec backup` on its server, and give that file")
    if engine.publishers and not engine.publishers.keys() & {*later.engine.publishers, *later.engine.removals.times}:
        raise UserError(f"{path} has none of the backup's publishers, so it knows none of their erasures")
    removed = restoring.apply_removals(engine, later.engine)
    if lost := restoring.lost_erasures(engine, later.engine):
        warning = f"warning: {path} no longer remembers {counted(lost, 'erasure')}: give the backups in between too"
        messages.print(plain(warning))
    erased = restoring.apply_erasures(engine, later.engine)
    return [
        f"Left out {counted(erased, 'reader')} erased up to {iso(later.time)}, by {path}.",
        *(f"Left out {name}, which has been removed since." for name in removed),
    ]


def _erase_listed(opened: "Opened", path: Path, name: str | None, now: int) -> str:
    from edgerec.store.backup import restoring

    publishers = opened.engine.publishers
    if not name and len(publishers) != 1:
        raise UserError(f"give --publisher; the backup has {', '.join(list(publishers)[:NAMES_SHOWN]) or 'none'}")
    if (name := name or next(iter(publishers))) not in publishers:
        hint = f"; the nearest is {quoted(nearest(name, publishers))}" if publishers else ""
        raise UserError(f"the backup has no publisher {quoted(name)}{hint}")
    ids = read_ids(path, publishers[name].registry.all_ids().__contains__)
    erased = restoring.erase_ids(opened, name, ids, now)
    return f"Left out {counted(erased, 'reader')}, by the {counted(len(ids), 'id')} in {path}."
