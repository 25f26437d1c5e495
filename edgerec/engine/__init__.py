"""State as a fold over events.

The engine does no I/O and reads no clock: time comes with each event and request. The same events in
the same order give the same answers, and `recommend` changes nothing that a later answer depends on.
"""

import gc
from collections.abc import Collection

import msgspec

from edgerec.config import Config
from edgerec.engine import lookup
from edgerec.engine.publisher import Publisher
from edgerec.errors import BadInput, UserError
from edgerec.events import Answer, AnyEvent, Request
from edgerec.state import split_by_name
from edgerec.strategies import find_strategy


class Engine:
    def __init__(self, config: Config | None = None, analytics_only: bool = False) -> None:
        """With `analytics_only`, views are counted but rank nothing, which is several times as fast."""
        self._analytics_only = analytics_only
        self.config = config or Config()
        self.publishers: dict[str, Publisher] = {}
        self._unsettled: set[Publisher] = set()
        named = [settings.strategy for settings in (self.config.defaults, *self.config.publishers.values())]
        named += [
            arm.strategy for each in self.config.experiments.values() for arm in each.arms.values() if arm.strategy
        ]
        for name in named:
            try:
                find_strategy(name)
            except BadInput as error:
                raise UserError(f"in the config file, {error}") from None

    def apply(self, event: AnyEvent) -> None:
        publisher = self.publishers.get(event.publisher) or self._add(event.publisher)
        publisher.apply(event)
        self._unsettled.add(publisher)

    def recommend(self, publisher: str, request: Request, now: int) -> Answer:
        if publisher not in self.publishers:
            return Answer(find_strategy(request.strategy or self.config.of(publisher).strategy).name, [])
        return lookup.answer(self.publishers[publisher], request, now)

    def settle(self) -> None:
        """Does now what the next lookup would have to. No answer depends on whether this is called."""
        while self._unsettled:
            self._unsettled.pop().settle()
        # Events replace as many tuples as they make, so young objects pile up unnoticed by the
        # collector's count, until a lookup tips it over and pays a millisecond for them all.
        gc.collect(0)

    def publisher(self, name: str) -> Publisher:
        """For reports. One that has sent nothing reads as empty."""
        return self.publishers.get(name) or self._new(name)

    def dump(self) -> bytes:
        return msgspec.msgpack.encode({name: publisher.dump() for name, publisher in self.publishers.items()})

    def load(self, saved: bytes | memoryview, only: Collection[str] = ()) -> None:
        """Replaces all state. `only` names the publishers to take, if not all."""
        self.publishers.clear()
        # Loading makes no garbage, and collecting all along doubles its time.
        gc.disable()
        try:
            for name, raw in split_by_name(saved).items():
                if not only or name in only:
                    self._add(name).load(raw)
                    self.publishers[name].settle()
        finally:
            gc.enable()

    def _add(self, name: str) -> Publisher:
        self.publishers[name] = self._new(name)
        return self.publishers[name]

    def _new(self, name: str) -> Publisher:
        return Publisher(self.config.of(name), self.config.experiments_of(name), self._analytics_only)
