"""The audience's counts: by minute for half an hour, by day for a week, and the anonymous readers who are here now.

It holds nothing about any one reader. Where those with an id are is in the reader table.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta, tzinfo
from functools import partial

from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY, MINUTE, SECOND, to_datetime
from edgerec.kernels.audience_counts import Periods
from edgerec.kernels.audience_views import AudienceRecorder
from edgerec.kernels.keys import key_of
from edgerec.kernels.presence import Presence

LIVE_MINUTES, WEEK_DAYS = 30, 7
# Room for events that are dated a little ahead, and for a wrong clock's.
_SPARE_MINUTES, _SPARE_DAYS = 6, 2
# Past these, the less counted rows stay in the totals only.
MINUTE_ROWS, DAY_ROWS = 10_000, 50_000
# A longer report is of a page that was left open.
LONGEST_REPORT = 30 * MINUTE


class Audience(Stateful):
    """Articles are their keys."""

    minutes: Kept[Periods]
    days: Kept[Periods]
    anonymous: Kept[Presence]

    def __init__(self, zone: tzinfo, horizon: int) -> None:
        self._zone, self._horizon = zone, min(horizon, WEEK_DAYS * DAY)
        self.minutes = Periods(_minute_at, LIVE_MINUTES + _SPARE_MINUTES, MINUTE_ROWS)
        self.days = Periods(partial(_day_at, zone), WEEK_DAYS + _SPARE_DAYS, DAY_ROWS)
        self.anonymous = Presence()
        self.on_view = AudienceRecorder(self.minutes, self.days, self.anonymous).record

    def day_of(self, time: int) -> int:
        return to_datetime(time, self._zone).toordinal()

    def on_timed(self, article: int, time: int, seconds: float, is_new_read: bool) -> None:
        for periods in (self.minutes, self.days):
            periods.at(time).add_time(article, is_new_read, round(min(seconds * SECOND, LONGEST_REPORT)))

    def on_anonymous_action(self, article: int, time: int) -> None:
        """It keeps a reader present, or brings one back."""
        self.anonymous.leave(article, time)
        self.anonymous.arrive(article, time)

    def merge(self, old: int, new: int) -> None:
        """Two articles turn out to be one."""
        for counts in (*self.minutes.counts.values(), *self.days.counts.values()):
            counts.merge(old, new)
        self.anonymous.merge(old, new)

    def expire(self, settled: int) -> None:
        self.minutes.drop_before(settled - LIVE_MINUTES * MINUTE)
        self.days.drop_before(settled - self._horizon)
        self.anonymous.expire(settled)

    def set_back(self, since: int, now: int, step: int) -> None:
        """The time was `step` ahead of `now`, and has been wrong from `since` on."""
        self.minutes.set_back(now // MINUTE + 1, (now + step) // MINUTE - now // MINUTE)
        # After a shorter step, the first day holds rightly dated counts too.
        first = self.day_of(since) if since <= now and step >= DAY else self.day_of(now) + 1
        self.days.set_back(first, self.day_of(now + step) - self.day_of(now))
        self.anonymous.set_back(now, step)

    def recover(self, hours: Iterable[tuple[int, int, Mapping[str, int]]]) -> None:
        """Takes the days' views from each hour's start, total and counts by id."""
        for start, total, by_id in hours:
            for id, views in by_id.items():
                self.days.at(start).add_untraced_views(key_of(id), views)
            self.days.at(start).add_untraced_views(0, total - sum(by_id.values()))


def _minute_at(time: int) -> tuple[int, int, int]:
    minute = time // MINUTE
    return minute, minute * MINUTE, (minute + 1) * MINUTE


def _day_at(zone: tzinfo, time: int) -> tuple[int, int, int]:
    day = to_datetime(time, zone).toordinal()
    midnight = datetime.fromordinal(day).replace(tzinfo=zone)
    return day, int(midnight.timestamp()) * SECOND, int((midnight + timedelta(days=1)).timestamp()) * SECOND
