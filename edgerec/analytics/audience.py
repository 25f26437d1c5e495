"""The audience's counts: by minute for half an hour, by day for a week, and the anonymous readers who are here now.

It holds nothing about any one reader. The reader table says which page those with an id are on. It also has the names
of the sites that they came from, as a host's name can give a reader away and must go when they are erased.
"""

from collections.abc import Callable
from datetime import datetime, timedelta, tzinfo
from functools import partial

from edgerec.analytics.hours import Hours
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY, MINUTE, SECOND, to_datetime
from edgerec.kernels.audience_counts import MOST_SITES, Periods
from edgerec.kernels.audience_views import AudienceRecorder
from edgerec.kernels.presence import Presence
from edgerec.readers import referrer_key, site_name

LIVE_MINUTES, WEEK_DAYS = 30, 7
# Room for events that are dated a little ahead, and for a wrong clock's.
_SPARE_MINUTES, _SPARE_DAYS = 6, 2
# Past these, the less counted rows stay in the totals only.
MINUTE_ROWS, DAY_ROWS = 10_000, 50_000
# More than the days can hold together.
_MOST_NAMES = (WEEK_DAYS + _SPARE_DAYS + 2) * MOST_SITES
# A longer report is of a page that was left open.
LONGEST_REPORT = 30 * MINUTE


class Audience(Stateful):
    """Articles are their keys."""

    minutes: Kept[Periods]
    days: Kept[Periods]
    anonymous: Kept[Presence]
    # By key: the names of the sites that anonymous readers came from.
    sites: Kept[dict[int, str]]

    def __init__(self, zone: tzinfo, horizon: int) -> None:
        self._zone, self._horizon = zone, min(horizon, WEEK_DAYS * DAY)
        self.minutes = Periods(_minute_at, LIVE_MINUTES + _SPARE_MINUTES, MINUTE_ROWS)
        self.days = Periods(partial(_day_at, zone), WEEK_DAYS + _SPARE_DAYS, DAY_ROWS)
        self.anonymous, self.sites = Presence(), {}
        self.on_view = AudienceRecorder(self.minutes, self.days, self.anonymous).record
        self._is_restored = False

    def restored(self) -> None:
        self._is_restored = True

    def day_of(self, time: int) -> int:
        return to_datetime(time, self._zone).toordinal()

    def site_key(self, referrer: str) -> int:
        """The key to count an anonymous reader's referrer under."""
        key = referrer_key(referrer)
        if key not in self.sites:
            if len(self.sites) >= _MOST_NAMES:
                self._drop_unused_sites()
            self.sites[key] = site_name(referrer)
        return key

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
        self.anonymous.expire(settled)
        days = len(self.days.counts)
        self.days.drop_before(settled - self._horizon)
        if len(self.days.counts) < days:
            self._drop_unused_sites()

    def set_back(self, since: int, now: int, step: int) -> None:
        """The time was `step` ahead of `now`, and has been wrong from `since` on."""
        self.minutes.set_back(now // MINUTE + 1, (now + step) // MINUTE - now // MINUTE)
        # After a shorter step, the first day holds rightly dated counts too.
        first = self.day_of(since) if since <= now and step >= DAY else self.day_of(now) + 1
        self.days.set_back(first, self.day_of(now + step) - self.day_of(now))
        self.anonymous.set_back(now, step)

    def recover_if_lacking(self, hours: Hours, key_for: Callable[[str], int]) -> None:
        """A snapshot from before the audience was counted has at least each article's views by the hour."""
        for start in () if self._is_restored else sorted(hours.tallies):
            tally = hours.tally(start, "views", "all")
            for id, views in tally.counts.items():
                self.days.at(start).add_untraced_views(key_for(id), views)
            self.days.at(start).add_untraced_views(0, tally.total - sum(tally.counts.values()))

    def _drop_unused_sites(self) -> None:
        used = {key for day in self.days.counts.values() for key in day.sites}
        self.sites = {key: name for key, name in self.sites.items() if key in used}


def _minute_at(time: int) -> tuple[int, int, int]:
    minute = time // MINUTE
    return minute, minute * MINUTE, (minute + 1) * MINUTE


def _day_at(zone: tzinfo, time: int) -> tuple[int, int, int]:
    day = to_datetime(time, zone).toordinal()
    midnight = datetime.fromordinal(day).replace(tzinfo=zone)
    return day, int(midnight.timestamp()) * SECOND, int((midnight + timedelta(days=1)).timestamp()) * SECOND
