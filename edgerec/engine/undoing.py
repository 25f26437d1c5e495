"""Makes a leap in time reversible, as it may come of a wrong clock.

The new time counts at once, so a server that was really away catches up, but nothing is deleted by it while it is in
doubt. If the old time comes back soon, a saved state takes over, and the events in between are applied to it again, at
the old time. Without that state, the present one is set back.
"""

import msgspec
from msgspec.structs import replace

from edgerec.domain.events import AnyEvent, ArticleUpdate, Tick
from edgerec.domain.state import dump, load
from edgerec.engine.leaps import LEAP, LONG_LEAP, MOST_EVENTS, PROBATION, Leap, Undo
from edgerec.engine.publisher import TELLS_THE_TIME, Publisher
from edgerec.engine.setting_back import set_back


def apply_in_doubt(publisher: Publisher, event: AnyEvent) -> Publisher:
    """Returns the publisher, which is another object if a saved state took over."""
    leaps = publisher.leaps
    if leaps.refuted and publisher.now >= leaps.refuted[1] + PROBATION:
        leaps.refuted = None
    if leaps.has_refuted(publisher.now, event.time):
        event = replace(event, time=publisher.now)
    if type(event) in TELLS_THE_TIME:
        publisher = _judge_pending(publisher, event)
        if not publisher.is_provisional:
            _leap_if_far(publisher, event)
        elif not (isinstance(event, Tick) or (isinstance(event, ArticleUpdate) and event.is_provisional)):
            _begin(publisher, event, before=0)
    erased = publisher.registry.erased
    publisher.apply(event)
    if (leap := publisher.leaps.pending) and leap.undo:
        leap.undo.events.append(event)
        # The saved state and the events may name an erased reader.
        if publisher.registry.erased > erased or len(leap.undo.events) >= MOST_EVENTS:
            leap.undo = None
    return publisher


def _judge_pending(publisher: Publisher, event: AnyEvent) -> Publisher:
    while leap := publisher.leaps.pending:
        leap.hear(event)
        if leap.is_confirmed_by(event):
            # What the leap has held back is now due to be swept.
            publisher.leaps.pending, publisher.swept_at = None, 0
        elif leap.is_refuted_by(event):
            publisher = _take_back(event, leap, publisher)
        else:
            break
    return publisher


def _leap_if_far(publisher: Publisher, event: AnyEvent) -> None:
    """Only the machine's clock can go back: any other event is just late."""
    now, leaps, is_tick = publisher.now, publisher.leaps, isinstance(event, Tick)
    if is_tick and event.time < now - LEAP:
        _begin(publisher, event, now)
        set_back(publisher, event.time)
    elif event.time > now + LEAP and not (isinstance(event, Tick) and event.clock == "steady"):
        # A leap that is still in doubt takes in a further short one.
        if not leaps.pending or (event.time > now + LONG_LEAP and not leaps.pending.is_at_old_time(event.time)):
            _begin(publisher, event, now)
        if is_tick:
            leaps.note_step(now, event.time)


def _begin(publisher: Publisher, event: AnyEvent, before: int) -> None:
    leaps, undo = publisher.leaps, Undo(msgspec.msgpack.encode(dump(publisher)))
    earliest = min(before, leaps.pending.earliest) if leaps.pending else before
    leaps.pending, leaps.refuted = Leap(before=before, after=event.time, earliest=earliest, undo=undo), None
    leaps.pending.hear(event)


def _take_back(refuting: AnyEvent, leap: Leap, present: Publisher) -> Publisher:
    now, is_tick = present.now, isinstance(refuting, Tick)
    if leap.undo:
        publisher = _replayed(leap, leap.undo, present)
    else:
        publisher, present.leaps.pending = present, None
        if (time := refuting.time if is_tick else max(refuting.time, leap.earliest)) < now:
            set_back(publisher, time)
    publisher.leaps.refuted = (now - refuting.time, refuting.time) if is_tick else None
    publisher.leaps.returns = present.leaps.returns + 1
    return publisher


def _replayed(leap: Leap, undo: Undo, present: Publisher) -> Publisher:
    load(publisher := present.blank(), undo.state)
    for event in undo.events:
        if not isinstance(event, Tick):
            time = leap.before if publisher.is_provisional else publisher.now
            dated = replace(event, time=time) if leap.is_at_new_time(event.time) else event
            publisher = apply_in_doubt(publisher, dated)
    publisher.registry.in_process = present.registry.in_process
    return publisher
