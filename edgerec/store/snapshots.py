"""Snapshot files: one line of header, then the engine's state as MessagePack.

    edgerec-snapshot FORMAT POSITION SHA256

POSITION is the number of the last journal line that the state includes. A twin is a second copy, for when no earlier
snapshot may stay.
"""

import re
import shutil
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from edgerec.engine import FORMAT, Engine
from edgerec.store.folder import checked_format, replacing

_name = re.compile(r"([0-9]{12,18})(-twin)?\.snapshot").fullmatch
_header = re.compile(rb"edgerec-snapshot ([0-9]{1,6}) ([0-9]+) ([0-9a-f]{64})\n").match


class SavedState(NamedTuple):
    state: memoryview
    version: int


@dataclass(frozen=True, order=True)
class Snapshot:
    position: int
    path: Path

    @classmethod
    def at(cls, folder: Path, position: int) -> "Snapshot":
        return cls(position, folder / f"{position:012}.snapshot")

    def make_twin(self) -> None:
        twin = self.path.with_name(f"{self.position:012}{'' if '-twin' in self.path.name else '-twin'}.snapshot")
        with self.path.open("rb") as source, replacing(twin) as file:
            shutil.copyfileobj(source, file, 2**20)

    def read(self) -> SavedState | None:
        return checked_state(self.path.read_bytes(), self.position, str(self.path))


def checked_state(snapshot: bytes, position: int, name: str) -> SavedState | None:
    """The state, or None if the snapshot is not as it was written."""
    header = _header(snapshot)
    if not header or int(header[2]) != position:
        return None
    state = memoryview(snapshot)[header.end() :]
    if header[3].decode() != _digest(header[1], state):
        return None
    return SavedState(state, checked_format(header[1].decode(), name))


def list_snapshots(folder: Path) -> list[Snapshot]:
    """Oldest first."""
    return sorted(Snapshot(int(name[1]), path) for path in folder.iterdir() if (name := _name(path.name)))


def write_snapshot(folder: Path, engine: Engine, position: int) -> None:
    state = engine.dump()
    with replacing(Snapshot.at(folder, position).path) as file:
        file.write(header_of(FORMAT, position, state))
        file.write(state)


def header_of(version: int, position: int, state: bytes) -> bytes:
    return b"edgerec-snapshot %d %d %b\n" % (version, position, _digest(b"%d" % version, state).encode())


def _digest(version: bytes, state: bytes | memoryview) -> str:
    digest = sha256(version)
    digest.update(state)
    return digest.hexdigest()
