"""The backup file: one line of header, then a `Backup` as MessagePack, compressed with zlib.

    edgerec-backup FORMAT SIZE SHA256

SIZE and SHA256 are of all that follows the header.
"""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from edgerec.domain.errors import UserError
from edgerec.domain.settings import Config, PublisherSettings
from edgerec.domain.times import Span
from edgerec.engine import FORMAT, Engine
from edgerec.store.folder import BALANCE_FILE, checked_format, sync_path
from edgerec.store.tokens import TOKEN_VARIABLES

ZLIB_LEVEL = 1
_MAGIC = b"edgerec-backup "
_header = re.compile(_MAGIC + rb"([0-9]{1,6}) ([0-9]{1,18}) ([0-9a-f]{64})\n").match
_LONGEST_HEADER = 128


class Backup(msgspec.Struct, kw_only=True):
    # By the machine's clock: when the state was last current.
    time: int
    # The number of the last event that it holds.
    position: int
    # What the state was kept under. Under other settings, loading it could drop some of it.
    settings: msgspec.Raw
    # The data folder's small files, by name.
    files: dict[str, bytes]
    state: msgspec.Raw


class Opened(NamedTuple):
    engine: Engine
    time: int
    position: int
    files: dict[str, bytes]


def write_backup(file: IO[bytes], engine: Engine, time: int, position: int, folder: Path) -> None:
    backup = Backup(
        time=time,
        position=position,
        settings=msgspec.Raw(msgspec.msgpack.encode(_without_secrets(engine.config), enc_hook=int)),
        files=_small_files(folder),
        state=msgspec.Raw(engine.dump()),
    )
    body = zlib.compress(msgspec.msgpack.encode(backup), ZLIB_LEVEL)
    file.write(b"%b%d %d %b\n" % (_MAGIC, FORMAT, len(body), _digest(b"%d" % FORMAT, body)))
    file.write(body)


def open_backup(path: Path) -> Opened:
    try:
        with path.open("rb") as file:
            # Any other file may be huge.
            start = file.read(_LONGEST_HEADER)
            content = start + file.read() if start.startswith(_MAGIC) else start
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    version, body = checked_body(content, str(path))
    try:
        backup = msgspec.msgpack.decode(zlib.decompress(body), type=Backup)
        config = msgspec.msgpack.decode(backup.settings, type=Config, dec_hook=lambda _, value: Span(value))
    except (msgspec.DecodeError, zlib.error) as error:
        raise UserError(f"{path} cannot be read by this release ({error}): use the one that made it") from None
    (engine := Engine(config)).load(memoryview(backup.state), version)
    return Opened(engine, backup.time, backup.position, backup.files)


def checked_body(content: bytes, name: str) -> tuple[int, memoryview]:
    """The format, and what follows the header. Raises unless every byte is as it was written."""
    if not content:
        raise UserError(f"{name} is empty")
    if not _MAGIC.startswith(content[: len(_MAGIC)]):
        raise UserError(f"{name} is not an edgerec backup: give a file that `edgerec backup` made, unpacked")
    if not (header := _header(content)):
        # A later format may have another header.
        if version := re.match(_MAGIC + rb"([0-9]{1,6}) ", content):
            checked_format(version[1].decode(), name)
        raise UserError(f"{name} is damaged or cut off in its first line: use another copy")
    version_number = checked_format(header[1].decode(), name)
    body, size = memoryview(content)[header.end() :], int(header[2])
    if len(body) < size:
        raise UserError(f"{name} is cut off after {len(content):,} of {header.end() + size:,} bytes: use another copy")
    if len(body) > size or header[3] != _digest(header[1], body):
        raise UserError(f"{name} is damaged, as its checksum does not match: use another copy")
    return version_number, body


@contextmanager
def creating(path: Path) -> Iterator[IO[bytes]]:
    """Writes a private file that appears whole or not at all, and never in place of another."""
    exists = UserError(f"{path} exists already, and a backup overwrites nothing: choose another name")
    if os.path.lexists(path):
        raise exists
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=".edgerec-backup.", suffix=".draft", delete=False) as draft:
            try:
                yield draft
                draft.flush()
                os.fsync(draft.fileno())
                _publish(Path(draft.name), path)
            finally:
                Path(draft.name).unlink(missing_ok=True)
        sync_path(path.parent)
    except FileExistsError:
        raise exists from None
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None


def _publish(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except OSError:
        # Some file systems have no links. Claiming the name first keeps the rename from replacing another's file.
        path.touch(exist_ok=False)
        draft.replace(path)


def _digest(version: bytes, body: bytes | memoryview) -> bytes:
    digest = sha256(version)
    digest.update(body)
    return digest.hexdigest().encode()


def _small_files(folder: Path) -> dict[str, bytes]:
    files = {}
    for name in (*TOKEN_VARIABLES, BALANCE_FILE):
        with suppress(FileNotFoundError):
            files[name] = (folder / name).read_bytes()
    return files


def _without_secrets(config: Config) -> dict[str, object]:
    """Only what differs from the defaults, so that a setting which a later release drops is seldom among them."""
    usual = asdict(PublisherSettings())

    def own(settings: PublisherSettings) -> dict[str, object]:
        settings = replace(settings, read_key="", write_key="", editor_keys={})
        return {name: value for name, value in asdict(settings).items() if value != usual[name]}

    publishers = {name: own(settings) for name, settings in config.publishers.items()}
    return {"defaults": own(config.defaults), "publishers": publishers, "experiments": config.experiments}
