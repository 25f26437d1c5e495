"""The snapshots' bucket, in the layout of a NATS object store, so that `nats object` can list, get and remove them.

An object is its chunks on one subject, then its description on another. nats-py's client for it is not used:
its `put` cannot be stopped by another replica, its `get` never returns if chunks are missing, its `delete`
leaves a tombstone for good, and its `list` may be answered by a copy that is behind.
"""

import json
import re
from base64 import urlsafe_b64encode
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from io import BytesIO
from mmap import mmap

import msgspec
from nats.js import api
from nats.js import errors as jetstream

from edgerec.store.shared.broker import Broker, is_missing_message, seconds_since_quorum
from edgerec.store.shared.streams import bucket_stream

CHUNK_BYTES = 128 * 2**10
# An upload's first chunk is too short to hold anything but the snapshot's header.
FIRST_CHUNK_BYTES = 16
# A follower campaigns after 4 seconds without its leader at the soonest.
LEADER_SECONDS = 3
MANY_TOMBSTONES = 100
_ROLLUP = {"Nats-Rollup": "sub"}


class Entry(msgspec.Struct):
    """What describes an object."""

    name: str
    nuid: str = ""
    description: str | None = None
    size: int = 0
    chunks: int = 0
    deleted: bool = False
    # Of its message.
    number: int = 0


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    # How many chunks there are under each nuid, whether or not an entry names it.
    chunks: dict[str, int] = field(default_factory=dict)


class Bucket:
    def __init__(self, broker: Broker) -> None:
        self._broker, self._stream = broker, bucket_stream(broker.name)
        self._chunks, self._entries = f"$O.{broker.name}.C.", f"$O.{broker.name}.M."
        # As it was at the last listing.
        self.stream = api.StreamConfig()

    async def listing(self) -> Listing:
        """Also removes the tombstones that `nats object rm` and release 0.1.0 leave."""
        live, tombstones = list[tuple[api.RawStreamMsg, Entry]](), list[int]()
        async for number, message in self._messages(f"{self._entries}>"):
            entry = msgspec.json.decode(message.data or b"", type=Entry)
            entry.number = number
            if not entry.deleted:
                live.append((message, entry))
                continue
            tombstones.append(number)
            if len(tombstones) == MANY_TOMBSTONES and not live and await self._purge_before_first_chunk(number):
                return await self.listing()
        if len(tombstones) >= MANY_TOMBSTONES:
            # The live entries move past them, so that one purge takes them all.
            for message, _ in live:
                await self._broker.patient.publish(message.subject or "", message.data or b"", headers=dict(_ROLLUP))
            await self._broker.patient.purge_stream(self._stream, tombstones[-1] + 1, f"{self._entries}>")
            return await self.listing()
        for number in tombstones:
            await self._broker.overwrite(self._stream, number)
        # Counted after the entries are read, so that an upload that ends meanwhile does not look damaged.
        info = await self._broker.patient.stream_info(self._stream, f"{self._chunks}>")
        if seconds_since_quorum(info) > LEADER_SECONDS:
            raise TimeoutError
        self.stream = info.config
        counts = {subject.removeprefix(self._chunks): count for subject, count in (info.state.subjects or {}).items()}
        return Listing([entry for _, entry in live], counts)

    async def upload(
        self, name: str, description: str, data: bytes | mmap, size: int, confirm: Callable[[], Awaitable[None]]
    ) -> None:
        """`confirm` may refuse, once other replicas can see the upload and before it holds any state.

        Each chunk is stored only if the one before it is still there, so `remove_chunks` ends an upload for good.
        """
        # The broker's replies hold a chunk in base64.
        step, digest, previous = min(CHUNK_BYTES, self._broker.max_payload // 2), sha256(), 0
        starts = [0, *range(FIRST_CHUNK_BYTES, size, step)]
        for start, end in zip(starts, [*starts[1:], size], strict=True):
            digest.update(chunk := data[start:end])
            headers = {"Nats-Expected-Last-Subject-Sequence": str(previous)}
            previous = (await self._broker.patient.publish(self._chunks + name, chunk, headers=headers)).seq
            if not start:
                await confirm()
        info = api.ObjectInfo(
            name=name,
            bucket=self._broker.name,
            nuid=name,
            description=description,
            size=size,
            chunks=len(starts),
            mtime=datetime.now(UTC).isoformat(),
            digest=f"SHA-256={urlsafe_b64encode(digest.digest()).decode()}",
            options=api.ObjectMetaOptions(max_chunk_size=step),
        )
        subject = self._entries + urlsafe_b64encode(name.encode()).decode()
        await self._broker.patient.publish(subject, json.dumps(info.as_dict()).encode(), headers=dict(_ROLLUP))

    async def download(self, entry: Entry) -> bytes:
        """Whatever chunks there are: a snapshot has a checksum of its own."""
        data = BytesIO()
        async for _, chunk in self._messages(self._chunks + entry.nuid):
            data.write(chunk.data or b"")
        return data.getvalue()

    async def remove(self, entry: Entry) -> None:
        await self._broker.overwrite(self._stream, entry.number)
        await self.remove_chunks(entry.nuid)

    async def remove_chunks(self, nuid: str) -> None:
        """One by one, as a purge would leave their bytes in the broker's files."""
        if not re.fullmatch(r"[\w-]+", nuid):
            return
        subject = self._chunks + nuid
        async for number, _ in self._messages(subject):
            await self._broker.overwrite(self._stream, number)
        if await self._next(subject, 1):
            await self._broker.patient.purge_stream(self._stream, subject=subject)

    async def _purge_before_first_chunk(self, tombstone: int) -> bool:
        """An entry comes after its chunks, so none before the first chunk describes a snapshot."""
        last = (await self._broker.patient.stream_info(self._stream)).state.last_seq
        chunk = await self._next(f"{self._chunks}>", 1)
        first = (chunk.seq or 0) if chunk else last
        return first > tombstone and await self._broker.patient.purge_stream(self._stream, first)

    async def _messages(self, subject: str) -> AsyncIterator[tuple[int, api.RawStreamMsg]]:
        number = 0
        while message := await self._next(subject, number + 1):
            number = message.seq or 0
            yield number, message

    async def _next(self, subject: str, number: int) -> api.RawStreamMsg | None:
        try:
            return await self._broker.patient.get_msg(self._stream, number, subject, next=True)
        except jetstream.NotFoundError as error:
            if not is_missing_message(error):
                raise
            return None
