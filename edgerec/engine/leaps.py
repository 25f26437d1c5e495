"""A publisher's leaps in time: the evidence for and against them, and the time that is safe to delete by.

undoing.py acts on these.
"""

from msgspec import Struct

from edgerec.domain.events import AnyEvent, Tick
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY, HOUR

LEAP = 2 * HOUR
# A shorter one may well be a night or a holiday, after which events can be late.
LONG_LEAP = 7 * DAY
# A step of the machine's clock, either way, has this long to be put right.
BELIEVED_AFTER = DAY
# How long the state from before a step is kept. By then the rankings have little use for their old counts.
PROBATION, MOST_EVENTS = HOUR, 10_000
# More events than this at the time of a long leap are no strays.
FEW_EVENTS = 10


class Undo(Struct):
    """The publisher as it was, and all events since."""

    state: bytes
    events: list[AnyEvent] = []


class Leap(Struct, kw_only=True):
    # 0 for a publisher's first event, until another gives an earlier time.
    before: int
    after: int
    # The earliest time to go back to. It is not `before` where the saved state has a leap of its own.
    earliest: int
    undo: Undo | None
    # How many events have had the new time, and the old.
    for_new: int = 0
    for_old: int = 0
    # The machine's clock has spoken, so only it can take the leap back.
    is_by_clock: bool = False

    @property
    def is_first(self) -> bool:
        return not self.earliest

    def is_at_new_time(self, time: int) -> bool:
        return abs(time - self.after) <= (abs(time - self.before) if self.before else LEAP) or (
            self.is_first and time > self.after
        )

    def is_at_old_time(self, time: int) -> bool:
        return time > self.earliest - LEAP and not self.is_at_new_time(time)

    def hear(self, event: AnyEvent) -> None:
        """Counts an event that says what time it is."""
        if isinstance(event, Tick):
            self.is_by_clock = True
            return
        self.for_new += self.is_at_new_time(event.time)
        if self.is_at_old_time(event.time):
            self.for_old += 1
            self.before = self.before or event.time

    def is_refuted_by(self, event: AnyEvent) -> bool:
        if self.is_by_clock:
            return isinstance(event, Tick) and self.is_at_old_time(event.time)
        return self.for_new <= self._most_strays and self.for_old >= (self.for_new if self._is_long else 3)

    def is_confirmed_by(self, event: AnyEvent) -> bool:
        if self.is_by_clock:
            return self.is_first or (event.time >= self.after + PROBATION and self.is_at_new_time(event.time))
        return self.for_new > self._most_strays

    @property
    def _is_long(self) -> bool:
        return not self.is_first and self.after - self.before >= LONG_LEAP

    @property
    def _most_strays(self) -> int:
        return FEW_EVENTS if self._is_long else 1


class Leaps(Stateful):
    """Each `now` is the publisher's time."""

    # The latest, while the next events may yet refute it.
    pending: Kept[Leap | None]
    # How far the machine's clock has lately stepped ahead, and to when.
    gap: Kept[int]
    stepped_to: Kept[int]
    # What was still in doubt when that step came. Retention no longer waits for it, but the clock may take it back.
    earlier_gap: Kept[int]
    # For an hour after the clock has taken a leap back: how far off that was, and the right time.
    refuted: Kept[tuple[int, int] | None]
    # How often the publisher's time has gone back.
    returns: Kept[int]

    def __init__(self) -> None:
        self.pending = self.refuted = None
        self.gap = self.stepped_to = self.earlier_gap = self.returns = 0

    def doubted(self, now: int) -> int:
        """How much of the time that the machine's clock says has passed may not have."""
        return self.gap if now < self.stepped_to + BELIEVED_AFTER else 0

    def settled(self, now: int) -> int:
        """The time that has surely come. Whatever is deleted for its age goes by this."""
        time = now - self.doubted(now)
        return min(time, self.pending.before) if self.pending else time

    def note_step(self, now: int, to: int) -> None:
        """A further step within the day adds to the doubt and does not prolong it, so retention always catches up."""
        if to < now:
            self.earlier_gap = max(min(self.earlier_gap, self.earlier_gap + self.gap - (now - to)), 0)
            self.gap, self.stepped_to = max(self.gap - (now - to), 0), self.stepped_to - (now - to)
        elif self.doubted(to):
            self.gap += to - now
        else:
            self.earlier_gap = self.earlier_gap + self.gap if self.doubted(now) else 0
            self.gap, self.stepped_to = to - now, to

    def has_refuted(self, now: int, time: int) -> bool:
        """Whether the clock has lately shown this time to be wrong. One replica's may well stay so."""
        return self.refuted is not None and abs(time - now - self.refuted[0]) < PROBATION // 2

    def may_return_to(self, now: int, time: int) -> bool:
        """Whether an earlier time is what it would now be, had a recent step ahead been a mistake."""
        is_pending = self.pending is not None and self.pending.is_by_clock and self.pending.is_at_old_time(time)
        return is_pending or (now - self.stepped_to < LONG_LEAP and time > now - self.gap - self.earlier_gap - LEAP)
