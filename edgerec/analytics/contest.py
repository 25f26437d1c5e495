"""Who earned each click: one of our strategies, or a team in the contest.

A click is ours if it carries a request id that we signed, if it is on a list that we lately served
to that reader, or if it is tagged with our team. CTR is clicks over lists, not over slots.
"""

from collections import OrderedDict
from collections.abc import Iterator

from msgspec import Struct

from edgerec.domain.events import Click, Credit, Served, Shown
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import MAX_SKEW

MAX_AUDIENCES = 100_000
LISTS_PER_AUDIENCE = 8
# Holds the teams past `max_teams`.
OTHER_TEAMS = "(other)"


class Score(Struct, gc=False):
    lists: int = 0
    clicks: int = 0

    @property
    def ctr(self) -> float | None:
        return self.clicks / self.lists if self.lists else None


class ServedList(Struct, array_like=True, gc=False):
    time: int
    strategy: str
    team: str | None
    articles: tuple[str, ...]
    arm: str | None = None


def audience(reader: str | None, page: str | None) -> str | None:
    """Who saw a list. All that identifies an anonymous reader is the page that they were on."""
    return f"reader {reader}" if reader else f"page {page}" if page else None


class Contest(Stateful):
    ours: Kept[Score]
    strategies: Kept[dict[str, Score]]
    teams: Kept[dict[str, Score]]
    # By audience, the latest first.
    recent: Kept[OrderedDict[str, list[ServedList]]]

    def __init__(self, settings: PublisherSettings) -> None:
        self.ours = Score()
        self.strategies = {}
        self.teams = {}
        self.recent = OrderedDict()
        self.team = str(settings.team) or None
        self._settings = settings

    def count_lists(self, strategy: str, count: int) -> None:
        self.ours.lists += count
        self._strategy(strategy).lists += count

    def on_credit(self, credit: Credit) -> None:
        """Moves the click from wherever it was counted for want of knowing better."""
        self._strategy(credit.strategy).clicks += 1
        if credit.team is None or credit.team != self.team:
            self.ours.clicks += 1
            if credit.team:
                self._team(credit.team).clicks -= 1

    def on_served(self, served: Served, strategy: str) -> None:
        self.count_lists(strategy, 1)
        request, recent = served.request, self.recent
        key = audience(request.reader, request.article)
        if key is None:
            return
        entry = ServedList(served.time, strategy, request.team, served.articles, served.arm)
        if lists := recent.get(key):
            recent.move_to_end(key)
            lists.insert(0, entry)
            del lists[LISTS_PER_AUDIENCE:]
            return
        recent[key] = [entry]
        oldest = served.time - self._settings.attribution_window - MAX_SKEW
        while len(recent) > MAX_AUDIENCES or next(iter(recent.values()))[0].time < oldest:
            recent.popitem(last=False)

    def on_shown(self, shown: Shown) -> None:
        if shown.team and shown.team != self.team and not self._is_our_list(shown):
            self._team(shown.team).lists += 1

    def on_click(self, click: Click) -> str | None:
        """Returns the label of the experiment's arm that earned it, if one did."""
        earner = click if click.strategy else self.lately_served(click)
        strategy = earner and earner.strategy
        if strategy:
            self._strategy(strategy).clicks += 1
        if strategy or (click.team and click.team == self.team):
            self.ours.clicks += 1
        elif click.team:
            self._team(click.team).clicks += 1
        return earner.arm if earner else None

    def reader_ids(self) -> Iterator[str]:
        return (key.removeprefix("reader ") for key in self.recent if key.startswith("reader "))

    def forget(self, reader: str) -> None:
        self.recent.pop(audience(reader, None) or "", None)

    def _is_our_list(self, shown: Shown) -> bool:
        lately = self.recent.get(audience(shown.reader, None) or "", ())
        return bool(shown.strategy) or any((s.team, s.articles) == (shown.team, shown.articles) for s in lately)

    def lately_served(self, click: Click) -> ServedList | None:
        for served in self.recent.get(audience(click.reader, click.previous) or "", ()):
            our_team = self.team or served.team
            names_a_rival = click.team and our_team and click.team != our_team
            in_time = -MAX_SKEW <= click.time - served.time <= self._settings.attribution_window
            if in_time and click.article in served.articles and not names_a_rival:
                return served
        return None

    def _strategy(self, name: str) -> Score:
        return self.strategies.get(name) or self.strategies.setdefault(name, Score())

    def _team(self, name: str) -> Score:
        if name not in self.teams and len(self.teams) >= self._settings.max_teams:
            name = OTHER_TEAMS
        return self.teams.setdefault(name, Score())
