"""The replicas' snapshots in the object store.

Replicas that serve the same publishers are a group, and share its snapshots. A replica can start from any
snapshot that covers its publishers.
"""

import secrets
from dataclasses import dataclass

import msgspec

from edgerec.engine import Engine
from edgerec.store.folder import DataFolder
from edgerec.store.forking import Forker
from edgerec.store.shared.broker import Broker
from edgerec.store.snapshots import Snapshot, checked_state, write_snapshot

KEPT = 2


@dataclass(frozen=True, order=True)
class Stored:
    position: int
    name: str
    # Empty is all.
    publishers: tuple[str, ...]
    # The number of the last message before it that held an erasure.
    last_erasure: int


class SnapshotStore:
    def __init__(self, broker: Broker, folder: DataFolder, engine: Engine) -> None:
        self.forker = Forker(folder)
        # Of the snapshot that was loaded.
        self.last_erasure = 0
        self._broker, self._engine = broker, engine
        self._group = tuple(sorted(engine.config.log.publishers))
        self._outbox = folder.path / "outbox"
        self._outbox.mkdir(mode=0o700, exist_ok=True)
        for left_over in self._outbox.iterdir():
            left_over.unlink()

    async def stored(self) -> list[Stored]:
        """The newest first."""
        described = (info.description for info in await self._broker.objects() if info.description)
        return sorted((msgspec.json.decode(each, type=Stored) for each in described), reverse=True)

    async def has_snapshot_of_ours(self) -> bool:
        """With one, folding the log from its start might not give the whole state."""
        groups = [each.publishers for each in await self.stored()]
        return any(not group or not self._group or {*group} & {*self._group} for group in groups)

    async def own_position(self) -> int:
        """Of this group's newest snapshot, or -1."""
        return next((each.position for each in await self.stored() if each.publishers == self._group), -1)

    async def load(self, at_least: int) -> int | None:
        """Replaces the engine's state with the newest sound snapshot that will do, and returns its position."""
        for each in await self.stored():
            covers = not each.publishers or (self._group and {*self._group} <= {*each.publishers})
            if covers and each.position >= at_least:
                state = checked_state(await self._broker.download(each.name), each.position, each.name)
                if state is not None:
                    self._engine.load(*state, only=self._group)
                    self.last_erasure = each.last_erasure
                    return each.position
        return None

    def freeze(self, position: int) -> int:
        """Starts a snapshot of the engine as it is now, for `upload`."""
        return self.forker.start(lambda: write_snapshot(self._outbox, self._engine, position))

    async def upload(self, child: int, position: int, last_erasure: int) -> None:
        path = Snapshot.at(self._outbox, position).path
        try:
            await self.forker.finish(child)
            # Two replicas that wrote under one name at once would spoil each other's object.
            stored = Stored(position, f"{position}-{secrets.token_hex(4)}", self._group, last_erasure)
            await self._broker.upload(stored.name, msgspec.json.encode(stored).decode(), path)
        finally:
            path.unlink(missing_ok=True)
        for old in [each for each in await self.stored() if each.publishers == self._group][KEPT:]:
            await self._broker.remove(old.name)

    async def drop_all_before(self, erasure: int) -> str | None:
        """Removes the snapshots and messages up to an erasure, once every group can do without them.

        Returns what stands in the way, if anything.
        """
        stored = await self.stored()
        newest = {each.publishers: each for each in reversed(stored)}
        if behind := [each.name for each in newest.values() if each.position < erasure]:
            return f"the replicas of snapshot {behind[0]} have taken none since the erasure: start one, or remove it"
        for each in stored:
            if each.position < erasure:
                await self._broker.remove(each.name)
        await self._broker.purge_up_to(erasure)
        return None
