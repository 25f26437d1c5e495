"""Decides when the server is past its capacity, and which requests it then refuses.

It works on a bounded number of each lane's requests, and the others wait unbegun. It is past capacity once many have
waited long, no pause explains that, and the queue is not draining. It then refuses those that wait, and lets in only as
many as it can answer soon, until it has had no cause to refuse one for a while, or the load is one that could not have
started the shedding.
"""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import islice
from time import perf_counter, thread_time
from typing import Literal, NamedTuple

from edgerec.server.lanes import Lane, LaneTurn, current_lane

# What may be refused. Rules, erasures and health checks have no kind.
Kind = Literal["lookup", "event", "report"]

TICK_SECONDS = 0.01
# Timers are exact only to a millisecond or two.
TIMER_SLACK_SECONDS = 0.002
LATE_SECONDS, CONFIRM_SECONDS, CALM_SECONDS = 0.02, 0.02, 0.5
# A queue that has shrunk to less than this share is draining. One that has grown this much needs no more time to tell.
DRAINING, GROWING = 0.9, 1.25
# A loop that works less than this share of the time is waiting for storage or for a client.
LEAST_BUSY = 0.2
# No queue of up to this many is an overload, so 64 clients that await their replies never are one.
MOST_UNDER_WAY = 80
# How many of a lane's requests of one kind are begun at once.
MOST_OF_A_KIND = 100
# In a flood, refusals take most of the time, so a lane is also refused while its oldest request is this old. A flood is
# 5,000 requests a second: below that, slow storage or 64 clients that await their replies would keep the shedding on.
OLDEST_SECONDS, FLOOD = 0.014, 200
# A lane's lookups are refused for this long after one of its events was.
EVENTS_FIRST_SECONDS = 0.05
# A backlog that refusals have not drained in this time is of clients that retry at once, and some must be served.
DRAIN_SECONDS = 0.7


class Overloaded(Exception):
    """The request was not begun, and may be sent again."""


class _Patience(NamedTuple):
    """Past any of these, a request would not be answered soon."""

    under_way: int
    pipelined_seconds: float
    # A request takes several rounds of the loop, and a round takes as long as there are requests to read.
    backlog: int
    # This many are let in however slow the loop is.
    spared: int


_FOR_LOOKUPS, _FOR_OTHERS = _Patience(MOST_UNDER_WAY, 0.01, 128, 0), _Patience(MOST_OF_A_KIND, 0.02, 256, 24)


class _Queue(NamedTuple):
    """As it was at one moment."""

    time: float
    cpu_time: float
    lateness: float
    size: int

    def was_busy_since(self, before: "_Queue") -> bool:
        """A process that is given little of a core is busy too, which shows in late ticks."""
        seconds, late = self.time - before.time, self.lateness - before.lateness
        return self.cpu_time - before.cpu_time >= LEAST_BUSY * seconds or late >= (1 - LEAST_BUSY) * seconds


class Load:
    def __init__(self) -> None:
        self.lanes = defaultdict[str, Lane](Lane)
        # By connection, in the order in which they began: the requests under way, and when each arrived.
        self.under_way: dict[object, tuple[float, Lane, Kind]] = {}
        self.is_shedding = False
        # From this time on the loop is late, and what it reads may have been in a socket since.
        self.overdue_at = float("inf")
        self._last_active = self._judged_at = self._last_refused = self._last_late = 0.0
        # The longest wait within a connection since the queue was last judged.
        self._longest_pipelined = 0.0
        # The longest pause of the loop since requests were last prompt.
        self._pause = 0.0
        self._late: _Queue | None = None
        # Of all ticks together.
        self._lateness = 0.0
        # While shedding: when that was last reviewed, and the connections that have asked since, up to a bound.
        self._reviewed: _Queue | None = None
        self._clients: set[object] = set()
        # The lanes that have asked of late, and how many requests have passed `refuses_early` but not yet begun.
        self._asking: set[Lane] = set()
        self._expected = self._asked = 0
        # How many requests were found waiting in their sockets, since the last tick and in the one before.
        self.backlog = self._backlog_before = 0
        self._drained_at = 0.0

    @property
    def lane(self) -> Lane:
        """That of the request being handled."""
        return current_lane.get() or self.lanes[""]

    def turn(self) -> LaneTurn:
        return LaneTurn(self.lane)

    def begin(
        self, connection: object, lane: Lane, kind: Kind, arrived: float, is_pipelined: bool
    ) -> "asyncio.Future[None] | None":
        """Raises if it is refused. Otherwise `end` must follow. A future says when to go on, or raises too."""
        now = perf_counter()
        if now > self.overdue_at:
            self.on_overdue(now)
        if is_pipelined:
            self._longest_pipelined = max(self._longest_pipelined, now - arrived)
        if self.is_shedding:
            if lane.expected:
                lane.expected -= 1
                self._expected -= 1
            self._count_client(connection, is_pipelined)
            if self.refuses(lane, kind, now - arrived if is_pipelined else 0):
                raise Overloaded
        self.under_way[connection] = arrived, lane, kind
        if len(begun := lane.begun[kind]) < MOST_OF_A_KIND:
            begun[connection] = arrived
            return None
        room = lane.waiting[kind][connection] = asyncio.get_running_loop().create_future()
        return room

    def begin_if_room(self, connection: object, lane: Lane, kind: Kind, arrived: float) -> bool:
        """As `begin`, for a request that has just been read and can start at once. Otherwise it does nothing."""
        if self.is_shedding or len(begun := lane.begun[kind]) >= MOST_OF_A_KIND:
            return False
        self.under_way[connection], begun[connection] = (arrived, lane, kind), arrived
        return True

    def end(self, connection: object) -> Kind | None:
        if not (entry := self.under_way.pop(connection, None)):
            return None
        _, lane, kind = entry
        begun = lane.begun[kind]
        begun.pop(connection, None)
        if waiting := lane.waiting[kind]:
            waiting.pop(connection, None)
            while waiting and len(begun) < MOST_OF_A_KIND:
                other, room = waiting.popitem(last=False)
                if not room.cancelled():
                    begun[other] = self.under_way[other][0]
                    room.set_result(None)
        return kind

    async def begin_again(self, connection: object, kind: Kind) -> None:
        """For a request whose body shows it to be of another kind."""
        arrived, lane, _ = self.under_way[connection]
        self.end(connection)
        if room := self.begin(connection, lane, kind, arrived, is_pipelined=False):
            await room

    @asynccontextmanager
    async def waiting_for_client(self, connection: object) -> AsyncIterator[None]:
        """A body that comes slowly is no sign of load. Once it has come, its request begins like a new one."""
        entry = self.under_way.get(connection)
        self.end(connection)
        yield
        if entry and (room := self.begin(connection, entry[1], entry[2], perf_counter(), is_pipelined=False)):
            await room

    def refuses(self, lane: Lane, kind: Kind, pipelined_for: float = 0, counts_expected: bool = False) -> bool:
        """While shedding. A lane is refused only past an equal share, so one key's flood leaves the others be."""
        self._asking.add(lane)
        lane.asked += 1
        self._asked += 1
        now, begun, lanes = perf_counter(), lane.begun[kind], len(self._asking)
        if kind == "lookup":
            patience, own = _FOR_LOOKUPS, sum(map(len, lane.begun.values())) + lane.expected * counts_expected
        else:
            patience, own, pipelined_for = _FOR_OTHERS, len(begun), pipelined_for - self._pause
        is_full = min(len(self.under_way) + self._expected * counts_expected, own * lanes) >= patience.under_way
        is_slow = (
            (max(self.backlog, self._backlog_before) > patience.backlog and now < self._drained_at + DRAIN_SECONDS)
            or (lane.asked >= FLOOD and now - next(iter(begun.values()), now) > OLDEST_SECONDS)
            or (kind != "event" and now < lane.events_only_until)
        )
        is_to_blame = lane.asked * lanes >= self._asked and own >= patience.spared
        if not (is_full or (is_slow and is_to_blame) or pipelined_for > patience.pipelined_seconds):
            return False
        self._last_refused = now
        if kind == "event":
            lane.events_only_until = now + EVENTS_FIRST_SECONDS
        return True

    def refuses_early(self, connection: object, lane: Lane, kind: Kind, pipelined_for: float = 0) -> bool:
        """For a request that has only been read. Many are read before any begins, so those that pass are counted."""
        self._count_client(connection, pipelined_for > 0)
        if self.refuses(lane, kind, pipelined_for, counts_expected=True):
            return True
        lane.expected += 1
        self._expected += 1
        return False

    async def tick(self) -> float:
        """Waits a moment, and judges the queue. Returns how late the loop was."""
        due = perf_counter() + TICK_SECONDS
        self.overdue_at = self._last_active = due + TIMER_SLACK_SECONDS
        await asyncio.sleep(TICK_SECONDS)
        now = perf_counter()
        self._lateness += max(now - due - TIMER_SLACK_SECONDS, 0)
        self._judge(now)
        self._fade_counts()
        if not self.is_shedding or self.backlog <= _FOR_LOOKUPS.backlog:
            self._drained_at = now
        self.backlog, self._backlog_before = 0, self.backlog
        if now - due > TICK_SECONDS:
            # What came during the pause may be read only in the next round.
            self._last_active = now
            await asyncio.sleep(0)
        return now - due

    def on_overdue(self, now: float) -> None:
        """A loop that is late, but takes one request after another, is busy and not paused. Its round may be long."""
        if now - self._judged_at > TICK_SECONDS:
            self._judge(now)
        self._last_active = now

    def _judge(self, now: float) -> None:
        pause, self._judged_at = now - self._last_active, now
        waited = now - next(islice(self.under_way.values(), MOST_UNDER_WAY, None), (now,))[0]
        pipelined, self._longest_pipelined = self._longest_pipelined, 0.0
        if max(waited, pipelined, pause) > LATE_SECONDS:
            self._last_late = now
        if now - self._last_late > 2 * CONFIRM_SECONDS:
            self._pause, self._late = 0.0, None
        self._pause = max(self._pause, pause)
        if self.is_shedding:
            self.is_shedding = now - self._last_refused < CALM_SECONDS and self._review(now)
            if not self.is_shedding:
                self._reviewed = None
                self._clients.clear()
        # After a pause, a server within its capacity works off what came meanwhile in less than as long again.
        elif max(waited, pipelined) > LATE_SECONDS + 2 * self._pause:
            self._confirm(self._queue(now), is_pipelined=pipelined > waited)

    def _queue(self, now: float) -> _Queue:
        return _Queue(now, thread_time(), self._lateness, len(self.under_way))

    def _confirm(self, queue: _Queue, is_pipelined: bool) -> None:
        before = self._late = self._late or queue
        seconds = queue.time - before.time
        if seconds >= CONFIRM_SECONDS or (not is_pipelined and queue.size >= GROWING * before.size):
            is_standing = is_pipelined or queue.size >= DRAINING * before.size
            is_busy = queue.was_busy_since(before)
            self.is_shedding = is_standing and is_busy
            self._late, self._last_refused = None if self.is_shedding else queue, queue.time
            if self.is_shedding:
                for _, _, room in self._take_waiting():
                    room.set_exception(Overloaded())
            elif not is_busy and seconds >= CONFIRM_SECONDS:
                # Those begun are waiting for storage, which writes any number at once.
                for begun, connection, room in self._take_waiting():
                    begun[connection] = self.under_way[connection][0]
                    room.set_result(None)

    def _take_waiting(self) -> Iterator[tuple[dict[object, float], object, "asyncio.Future[None]"]]:
        """Empties the queues, oldest first. With each request come those that are begun of its lane and kind."""
        for lane in self.lanes.values():
            for kind, waiting in lane.waiting.items():
                while waiting:
                    connection, room = waiting.popitem(last=False)
                    if not room.cancelled():
                        yield lane.begun[kind], connection, room

    def _count_client(self, connection: object, is_pipelined: bool) -> None:
        """A pipelined request did not await a reply, so it counts as a client of its own."""
        if len(self._clients) <= MOST_UNDER_WAY:
            self._clients.add(object() if is_pipelined else connection)

    def _review(self, now: float) -> bool:
        """Whether to go on shedding. A few clients that retry at once, or slow storage, would keep it on for ever."""
        queue = self._queue(now)
        before = self._reviewed = self._reviewed or queue
        if now - before.time < CALM_SECONDS:
            return True
        are_many = max(len(self._clients), queue.size) > MOST_UNDER_WAY
        self._reviewed = queue
        self._clients.clear()
        return are_many and queue.was_busy_since(before)

    def _fade_counts(self) -> None:
        """Some that were expected never begin, as their client has gone or their token is wrong."""
        for lane in self._asking:
            lane.expected, lane.asked = 0, lane.asked * 3 // 4
        self._asking = {lane for lane in self._asking if lane.asked or any(lane.begun.values())}
        self._expected, self._asked = 0, sum(lane.asked for lane in self._asking)
