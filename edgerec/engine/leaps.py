"""A leap in time that may yet be taken back, and the evidence for and against it. See undoing.py."""

from msgspec import Struct

from edgerec.domain.events import AnyEvent, Tick
from edgerec.domain.times import DAY, HOUR

LEAP = 2 * HOUR
# A shorter one may well be a night or a holiday, after which events can be late.
LONG_LEAP = 7 * DAY
# A new time stands once it has run for this long and the clock or a few events have had it, or else after very many.
PROBATION, FEW_EVENTS, MOST_EVENTS = HOUR, 10, 200_000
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
        if isinstance(event, Tick):
            self.is_by_clock = True
            # After a stop a later time is to be expected.
            if event.clock == "stop":
                self.for_new += WITNESSES
            return self.is_at_old_time(event.time)
        self.for_new += self.is_at_new_time(event.time)
        self.for_old += self.is_at_old_time(event.time)
        if self.is_by_clock:
            return False
        if self.after - self.before < LONG_LEAP:
            return self.for_new == 1 and self.for_old >= 3
        return self.for_new <= min(self.for_old, FEW_EVENTS)

    def is_confirmed_by(self, time: int) -> bool:
        is_attested = self.is_by_clock or self.for_new > FEW_EVENTS
        return is_attested and time >= self.after + PROBATION and self.is_at_new_time(time)
