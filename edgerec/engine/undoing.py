"""Makes a leap in time reversible, as it may come of a wrong clock.

When an event is hours away from a publisher's time, the state is saved first. The new time counts at once, so a server
that was really away catches up. But if the old time comes back within the hour, the saved state takes over, and the
events in between are applied to it again, at the old time.
"""

import msgspec
from msgspec.structs import replace

from edgerec.domain.events import AnyEvent, Erasure, Tick
from edgerec.domain.state import dump, load
from edgerec.engine.leaps import LEAP, LONG_LEAP, MOST_EVENTS, PROBATION, Leap
from edgerec.engine.publisher import TELLS_THE_TIME, Publisher
from edgerec.engine.setting_back import set_back
from edgerec.readers import anonymous, ids_in


def apply_in_doubt(publisher: Publisher, event: AnyEvent) -> Publisher:
    """Returns the publisher, which is another object if a leap was taken back."""
    if publisher.refuted and publisher.now >= publisher.refuted[1] + PROBATION:
        publisher.refuted = None
    if publisher.has_refuted(event.time):
        event = replace(event, time=publisher.now)
    if type(event) in TELLS_THE_TIME and not publisher.is_provisional:
        if publisher.leap and publisher.leap.is_confirmed_by(event.time):
            publisher.leap = None
        while publisher.leap and publisher.leap.hear(event):
            publisher = _take_back(event, publisher.leap, publisher)
        _leap_if_far(publisher, event)
    erased = publisher.registry.erased
    publisher.apply(event)
    if leap := publisher.leap:
        leap.events.append(event)
        if publisher.registry.erased > erased:
            _erase_from(leap, event, publisher, publisher.registry.erased_after(erased))
        if len(leap.events) >= MOST_EVENTS:
            publisher.leap = None
    return publisher


def _leap_if_far(publisher: Publisher, event: AnyEvent) -> None:
    """Only the machine's clock can go back: any other event is just late."""
    is_back = isinstance(event, Tick) and event.time < publisher.now - LEAP
    is_ahead = event.time > publisher.now + LEAP and not (isinstance(event, Tick) and event.clock == "steady")
    if (leap := publisher.leap) and is_ahead:
        # A leap that is still in doubt takes in a further short one.
        is_ahead = event.time > publisher.now + LONG_LEAP and not leap.is_at_old_time(event.time)
    if is_back or is_ahead:
        state = msgspec.msgpack.encode(dump(publisher))
        earliest = min(publisher.now, publisher.leap.earliest) if publisher.leap else publisher.now
        publisher.leap = Leap(before=publisher.now, after=event.time, earliest=earliest, state=state)
        publisher.leap.hear(event)
        publisher.refuted, publisher.last_leap = None, (publisher.now, event.time)
    if is_back:
        set_back(publisher, event.time)


def _take_back(refuting: AnyEvent, leap: Leap, present: Publisher) -> Publisher:
    publisher = _saved(leap, present)
    for event in leap.events:
        if not isinstance(event, Tick):
            # An erasure must cover every event that may really have come before it.
            time = max(publisher.now, refuting.time) if isinstance(event, Erasure) else publisher.now
            dated = replace(event, time=time) if leap.is_at_new_time(event.time) else event
            publisher = apply_in_doubt(publisher, dated)
    publisher.refuted = (present.now - refuting.time, refuting.time) if isinstance(refuting, Tick) else None
    publisher.registry.erased, publisher.registry.erasures = present.registry.erased, present.registry.erasures
    publisher.registry.in_process = present.registry.in_process
    return publisher


def _erase_from(leap: Leap, cause: AnyEvent, present: Publisher, hashes: set[str]) -> None:
    """Each of the two states may know ids of the reader's that the other does not."""
    if not isinstance(cause, Erasure):
        leap.events[-1] = anonymous(cause)
        return
    earlier = _saved(leap, present)
    count = earlier.registry.erased
    for hashed in sorted(hashes):
        apply_in_doubt(earlier, Erasure(publisher=cause.publisher, time=min(cause.time, earlier.now), hash=hashed))
    for hashed in sorted(earlier.registry.erased_after(count) - hashes):
        present.registry.erase(replace(cause, hash=hashed, hint=None))
    leap.state = msgspec.msgpack.encode(dump(earlier))
    is_erased = present.registry.erased_since
    leap.events = [anonymous(each) if is_erased(ids_in(each), cause.time) else each for each in leap.events]


def _saved(leap: Leap, present: Publisher) -> Publisher:
    load(earlier := present.blank(), leap.state)
    return earlier
