"""One publisher's readers. The one longest away leaves past `max_readers`, or after `reader_lifetime`."""

from collections import OrderedDict
from collections.abc import Iterator
from itertools import islice

import msgspec

from edgerec.config import PublisherSettings
from edgerec.signals.reader import Reader
from edgerec.state import Kept, Stateful

# Bounds the pause when many expire at once, as after a long silence.
_EXPIRED_PER_SWEEP = 2000
_READERS_PER_CHUNK = 10_000


class Readers(Stateful):
    by_id: Kept[OrderedDict[str, Reader]]
    evictions: Kept[int]

    def __init__(self, settings: PublisherSettings) -> None:
        self.by_id = OrderedDict()
        self.evictions = 0
        self._settings = settings

    def dump(self) -> dict[str, object]:
        entries = iter(self.by_id.items())
        chunks = iter(lambda: dict(islice(entries, _READERS_PER_CHUNK)), {})
        return {"by_id": list(chunks), "evictions": self.evictions}

    def load_attribute(self, name: str, raw: msgspec.Raw) -> None:
        """Readers load in chunks and share their article ids, or loading would double their memory."""
        if name != "by_id":
            super().load_attribute(name, raw)
            return
        shared = dict[str, str]().setdefault
        for chunk in msgspec.msgpack.decode(raw, type=list[msgspec.Raw]):
            readers = msgspec.msgpack.decode(chunk, type=dict[str, Reader])
            for reader in readers.values():
                reader.articles = tuple(map(shared, reader.articles, reader.articles))
                reader.page = reader.page and shared(reader.page, reader.page)
            self.by_id.update(readers)

    def see(self, reader_id: str, time: int) -> Reader:
        """The reader that an event names, added if they are new."""
        reader = self.by_id.get(reader_id)
        if reader is None:
            reader = self.by_id[reader_id] = Reader()
            while len(self.by_id) > self._settings.max_readers:
                self._evict()
        else:
            self.by_id.move_to_end(reader_id)
        if time > reader.active_at:
            reader.active_at = time
        return reader

    def reader_ids(self) -> Iterator[str]:
        return reversed(self.by_id)

    def forget(self, reader_id: str) -> None:
        self.by_id.pop(reader_id, None)

    def sweep(self, now: int) -> None:
        for _ in range(min(len(self.by_id), _EXPIRED_PER_SWEEP)):
            if next(iter(self.by_id.values())).active_at >= now - self._settings.reader_lifetime:
                break
            self._evict()

    def _evict(self) -> None:
        self.by_id.popitem(last=False)
        self.evictions += 1
