"""What a view does to the audience's counts."""

from edgerec.kernels.audience_counts import OWN_PAGE, Periods
from edgerec.kernels.context import Context
from edgerec.kernels.presence import Presence


class AudienceRecorder:
    def __init__(self, minutes: Periods, days: Periods, anonymous: Presence) -> None:
        self._minutes, self._days, self._anonymous = minutes, days, anonymous

    def record(self, article: int, before: Context, referrer: int, has_previous: bool) -> None:
        readers, reader, time = before.readers, before.reader, before.time
        key = readers.articles.keys[article]
        minute, day = self._minutes.at(time), self._days.at(time)
        site = OWN_PAGE if has_previous else referrer
        minute.add_view(key, site)
        day.add_view(key, site)
        # A reload names the same `previous` again.
        if before.page_key and not (readers.pages[reader] == article and readers.is_in_visit(reader, time)):
            minute.add_onward(before.page_key)
            day.add_onward(before.page_key)
        if not reader:
            if has_previous:
                # The context has no page if the view came from this same one.
                self._anonymous.leave(before.page_key or key, time)
            self._anonymous.arrive(key, time)
