"""The one place that decides whose a list or a click is.

A click is ours if it carries a request id that we signed, if it is on a list that we lately served
to that reader, or if it is tagged with our team.
"""

from collections import OrderedDict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from edgerec.domain.events import Click, Served, Shown
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import MAX_SKEW

MAX_AUDIENCES = 100_000
LISTS_PER_AUDIENCE = 8


class ServedList(Struct, array_like=True, gc=False):
    time: int
    strategy: str
    team: str | None
    articles: tuple[str, ...]
    arm: str | None = None


class Attributor(Stateful):
    # By audience, the latest first.
    recent: Kept[OrderedDict[str, list[ServedList]]]

    def __init__(self, settings: PublisherSettings) -> None:
        self.recent = OrderedDict()
        self.team = str(settings.team) or None
        self._window = settings.attribution_window

    def on_served(self, served: Served, strategy: str) -> None:
        request, recent = served.request, self.recent
        key = _audience(request.reader, request.article)
        if not key:
            return
        entry = ServedList(served.time, strategy, request.team, served.articles, served.arm)
        if lists := recent.get(key):
            recent.move_to_end(key)
            lists.insert(0, entry)
            del lists[LISTS_PER_AUDIENCE:]
            return
        recent[key] = [entry]
        oldest = served.time - self._window - MAX_SKEW
        while len(recent) > MAX_AUDIENCES or next(iter(recent.values()))[0].time < oldest:
            recent.popitem(last=False)

    def earner(self, click: Click) -> Click | ServedList | None:
        """What names the strategy and the arm that earned a click: the click itself, or a list lately served."""
        if click.strategy:
            return click
        for served in self.recent.get(_audience(click.reader, click.previous), ()):
            our_team = self.team or served.team
            names_a_rival = click.team and our_team and click.team != our_team
            in_time = -MAX_SKEW <= click.time - served.time <= self._window
            if in_time and click.article in served.articles and not names_a_rival:
                return served
        return None

    def is_marked_ours(self, event: Shown | Click) -> bool:
        """By the event alone. Rankings learn only from these, as `served` events may be lost."""
        return bool(event.request_id) or self.is_our_team(event.team)

    def is_our_team(self, team: str | None) -> bool:
        return team is not None and team == self.team

    def rival_of(self, shown: Shown) -> str | None:
        """The team whose list was shown, unless it was ours."""
        if not shown.team or shown.team == self.team or shown.strategy:
            return None
        was_served = any((s.team, s.articles) == (shown.team, shown.articles) for s in self.lists_of(shown.reader))
        return None if was_served else shown.team

    def lists_of(self, reader: str | None) -> Sequence[ServedList]:
        return self.recent.get(_audience(reader, None), ())

    def reader_ids(self) -> Iterator[str]:
        return (key.removeprefix("reader ") for key in self.recent if key.startswith("reader "))

    def forget(self, reader: str) -> None:
        self.recent.pop(_audience(reader, None), None)


def _audience(reader: str | None, page: str | None) -> str:
    """Who saw a list. All that identifies an anonymous reader is the page that they were on."""
    return f"reader {reader}" if reader else f"page {page}" if page else ""
