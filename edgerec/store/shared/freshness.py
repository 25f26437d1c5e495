"""Whether a replica is current: it holds all that any replica had acknowledged a few seconds ago.

Each sighting says that at some time the log went no further than some message. Once that message is applied, the
replica was current at that time. Without new sightings it soon stops being current, whatever the cause.
"""

import asyncio
from collections.abc import Callable
from math import inf
from time import monotonic

from edgerec.store.shared.broker import Broker
from edgerec.store.shared.connection import FAILURES, describe
from edgerec.store.shared.peers import Peers

LEASE_SECONDS = 4.0
PROBE_SECONDS = 0.3
# JetStream replaces a dead leader in 4 to 9 seconds, and takes longer if the first vote is split.
ELECTION_SECONDS = 20
REPLACED = "the stream has been replaced by another, or has lost messages; restart this replica"


class Freshness:
    def __init__(self, broker: Broker, peers: Peers, on_growth: Callable[[], None]) -> None:
        # Numbers of messages: the last one applied, and the last known to exist.
        self.position = self.last = 0
        self.failure: str | None = None
        self._broker, self._peers, self._on_growth = broker, peers, on_growth
        self._current_at = self._confirmed_at = -inf
        self._level_at = monotonic()
        self._sightings: list[tuple[float, int]] = []

    @property
    def is_current(self) -> bool:
        return monotonic() - self._current_at < LEASE_SECONDS

    @property
    def lag_seconds(self) -> float:
        return monotonic() - self._level_at if self.position < self.last else 0

    def hear_of(self, number: int) -> None:
        if number > self.last:
            if self.position >= self.last:
                self._level_at = monotonic()
            self.last = number
            self._on_growth()

    def confirm(self, time: float, last: int) -> None:
        """The broker says that the log went no further than `last` at that time."""
        self._confirmed_at = max(self._confirmed_at, time)
        self.hear_of(last)
        self._sight(time, last)

    def ask_peers(self) -> None:
        """Nothing is acknowledged during an election, so the replicas' word stands in for the broker's.

        From inside a partition it looks the same, but then some replica cannot be heard.
        """
        if monotonic() - self._confirmed_at < ELECTION_SECONDS:
            self._sight(self._peers.all_heard_at(self._confirmed_at), self.last)

    def move_to(self, position: int) -> None:
        if position < self.position:
            self._current_at = -inf
        self.position = position
        self._settle()

    async def run(self) -> None:
        short_since = inf
        while not self._broker.is_replaced:
            await self._broker.reopen_if_closed()
            position = self.position
            try:
                extent = await self._broker.extent()
            except FAILURES as error:
                cause = describe(error) if self._broker.is_connected else "the NATS server is away"
                self.failure = f"cannot read the shared log: {cause}"
            else:
                is_led = monotonic() - extent.as_of < LEASE_SECONDS
                self.failure = None if is_led else "cannot read the shared log: its stream has no leader"
                # A new leader may be short for a moment, until it has applied what it was sent.
                short_since = min(short_since, monotonic()) if is_led and extent.last < position else inf
                self._broker.is_replaced |= monotonic() - short_since > LEASE_SECONDS / 2
                if extent.last >= position and not self._broker.is_replaced:
                    self.confirm(extent.as_of, extent.last)
            await asyncio.sleep(PROBE_SECONDS)
        self.failure, self._current_at, self._sightings = REPLACED, -inf, []

    def _sight(self, time: float, last: int) -> None:
        if not self._broker.is_replaced:
            self._sightings.append((time, last))
            self._settle()

    def _settle(self) -> None:
        for time, last in self._sightings:
            if last <= self.position:
                self._current_at = max(self._current_at, time)
        of_use_after = max(self._current_at, monotonic() - LEASE_SECONDS)
        self._sightings = [each for each in self._sightings if each[0] > of_use_after]
