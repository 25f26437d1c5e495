"""Snapshot files: one line of header, then the engine's state as MessagePack.

    edgerec-snapshot FORMAT POSITION SHA256

POSITION is the number of the last journal line that the state includes.
"""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from edgerec.engine import Engine
from edgerec.store.folder import FORMAT, check_format, replacing

_name = re.compile(r"([0-9]{12,18})\.snapshot").fullmatch
_header = re.compile(rb"edgerec-snapshot ([0-9]{1,6}) ([0-9]+) ([0-9a-f]{64})\n").fullmatch


@dataclass(frozen=True, order=True)
class Snapshot:
    position: int
    path: Path

    def read(self) -> bytes | None:
        """The state, or None if the file is not as it was written."""
        with self.path.open("rb") as file:
            header, state = _header(file.readline(200)), file.read()
        if not header or int(header[2]) != self.position or header[3].decode() != _digest(header[1], state):
            return None
        check_format(header[1].decode(), self.path)
        return state


def list_snapshots(folder: Path) -> list[Snapshot]:
    """Oldest first."""
    return sorted(Snapshot(int(name[1]), path) for path in folder.iterdir() if (name := _name(path.name)))


def write_snapshot(folder: Path, engine: Engine, position: int) -> None:
    state, version = engine.dump(), b"%d" % FORMAT
    with replacing(folder / f"{position:012}.snapshot") as file:
        file.write(b"edgerec-snapshot %b %d %b\n" % (version, position, _digest(version, state).encode()))
        file.write(state)


def _digest(version: bytes, state: bytes) -> str:
    digest = sha256(version)
    digest.update(state)
    return digest.hexdigest()
