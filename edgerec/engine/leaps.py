"""A leap in time that may yet be taken back, and the evidence for and against it. See undoing.py."""

from msgspec import Struct

from edgerec.domain.events import AnyEvent, Tick
from edgerec.domain.times import DAY, HOUR

LEAP = 2 * HOUR
# A new time that has run for this long, or for this many events, stands.
PROBATION, MOST_EVENTS = HOUR, 200_000
# No reader expires on the word of one event.
WITNESSES = 2


class Leap(Struct, kw_only=True):
    before: int
    after: int
    # The earliest time to go back to. It is not `before` where the saved state has a leap of its own.
    earliest: int
    # The publisher as it was, and all events since.
    state: bytes
    events: list[AnyEvent] = []
    # How many events have had the new time, and the old.
    for_new: int = 0
    for_old: int = 0
    # The machine's clock has spoken, so only it can take the leap back.
    is_by_clock: bool = False

    def is_at_new_time(self, time: int) -> bool:
        return abs(time - self.after) <= abs(time - self.before)

    def is_at_old_time(self, time: int) -> bool:
        return time > self.earliest - LEAP and not self.is_at_new_time(time)

    def hear(self, event: AnyEvent) -> bool:
        """Counts an event that says what time it is, and returns whether the leap is now refuted."""
        if self.is_at_new_time(event.time):
            # After a stop a later time is to be expected.
            self.for_new += WITNESSES * (event.clock == "stop") if isinstance(event, Tick) else 1
            self.is_by_clock |= isinstance(event, Tick)
            return False
        if isinstance(event, Tick) or not self.is_at_old_time(event.time):
            return self.is_at_old_time(event.time)
        self.for_old += 1
        # After a pause of hours or days, an event or two may simply be late.
        benefit_of_doubt = 2 if self.after - self.before < 7 * DAY else 0
        return not self.is_by_clock and self.for_old >= max(self.for_new, 1) + benefit_of_doubt

    def is_confirmed_by(self, time: int) -> bool:
        return time >= self.after + PROBATION and self.is_at_new_time(time)
