"""Sets a publisher's time back, when it turns out to be hours ahead and no earlier state is at hand."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from edgerec.domain.times import HOUR, MINUTE
from edgerec.engine.leaps import LEAP
from edgerec.engine.publisher import Publisher

T = TypeVar("T")


def set_back(publisher: Publisher, now: int) -> None:
    """What is dated later than `now` moves back by the step, or to `now` where order must be kept."""
    step, features, registry = publisher.now - now, publisher.features, publisher.registry
    readers, popularity, bias = publisher.readers.columns, features.popularity, features.position_bias
    leaps = publisher.leaps
    # A step that has stood for longer than its size has misdated hours before `now` too.
    undoes_step = leaps.may_return_to(publisher.now, now) and abs(step - leaps.gap) < LEAP
    since = min(leaps.stepped_to, now + HOUR) if undoes_step else now + HOUR
    leaps.note_step(publisher.now, now)
    publisher.hours.set_back(since, publisher.hours.start_of(publisher.now) - publisher.hours.start_of(now))
    publisher.audience.set_back(since, now, step)
    publisher.totals.set_back(min(since, now + 1), step)
    publisher.now = publisher.swept_at = now
    publisher.last_event, registry.last_erasure = min(publisher.last_event, now), min(registry.last_erasure, now)
    registry.erased_at.update({hashed: now for hashed, time in registry.erased_at.items() if time > now})
    publisher.rules.revive(now)
    publisher.catalogue.backdate(now)
    for column in (
        *(readers.active_at, readers.page_times, readers.last_visits, readers.history_times),
        *(publisher.readers.impressions.times, features.teasers.first_shown, features.teasers.last_shown),
        *(publisher.catalogue.columns.last_seen, popularity.views.hit_times, popularity.clicks.hit_times),
    ):
        np.minimum(np.asarray(column), now, out=np.asarray(column))

    for counter in (popularity.votes, popularity.fast_votes, popularity.slow_votes, popularity.onward):
        if counter.newest > now:
            counter.decay.landmarks[0] -= counter.newest - now
            counter.newest = now
    np.asarray(features.teasers.landmarks)[np.asarray(features.teasers.landmarks) > now] -= step
    for sums in (popularity.reads, popularity.depths, popularity.timed_reads):
        sums.set_back(now // MINUTE, step // MINUTE + 1)
    features.covisitation.active.clock.newest = min(features.covisitation.active.clock.newest, now)
    bias.exposure.hours = _moved(bias.exposure.hours, now // HOUR, -(-step // HOUR))
    bias.exposure.restored()
    bias.newest, bias.fitted_at = min(bias.newest, now), min(bias.fitted_at, now)

    publisher.blend.clicks.last_click = min(publisher.blend.clicks.last_click, now)
    publisher.experiments.date_all(now)
    publisher.attributor.showings.since = now
    for short_lived in (publisher.attributor.lists, features.feedback.recent, features.feedback.awaited):
        short_lived.clear()


def _moved(by_time: Mapping[int, T], now: int, step: int) -> dict[int, T]:
    """An hour that has its own counts keeps them."""
    later = {time - step: each for time, each in by_time.items() if time > now}
    return later | {time: each for time, each in by_time.items() if time <= now}
