"""What is remembered of removed publishers: each one's name, and when it was last removed."""

from collections.abc import Callable, Mapping

from edgerec.domain.events import Credit, Erasure, PublisherRemoval, Served, ServedCounts, Tick

REMOVALS_REMEMBERED = 10_000
# The server makes these itself, and one may be on its way during a removal. Any other event starts the publisher anew.
STARTS_NOTHING = frozenset((Served, ServedCounts, Credit, Erasure, Tick, PublisherRemoval))


class Removals:
    def __init__(self) -> None:
        self.times: dict[str, int] = {}
        # Each lets go of what it holds for that publisher outside the engine's state.
        self.listeners: list[Callable[[str], None]] = []

    def add(self, removal: PublisherRemoval) -> None:
        """No two of a publisher's have the same time, so the time tells whether storage has caught up."""
        name = removal.publisher
        self.times[name] = max(removal.time, self.times.get(name, 0) + 1)
        if len(self.times) > REMOVALS_REMEMBERED:
            del self.times[min(self.times, key=lambda each: (self.times[each], each))]

    def since(self, earlier: Mapping[str, int]) -> list[str]:
        """The publishers that have been removed since `times` was this."""
        return [name for name, time in self.times.items() if time > earlier.get(name, 0)]
