"""Lists and clicks, by our strategies and by the teams in the contest. CTR is clicks over lists, not over slots."""

from msgspec import Struct

from edgerec.analytics.attribution import Attributor
from edgerec.domain.events import Credit, Shown
from edgerec.domain.state import Kept, Stateful

# Holds the teams past `max_teams`.
OTHER_TEAMS = "(other)"


class Score(Struct, gc=False):
    lists: int = 0
    clicks: int = 0

    @property
    def ctr(self) -> float | None:
        return self.clicks / self.lists if self.lists else None


class Contest(Stateful):
    ours: Kept[Score]
    strategies: Kept[dict[str, Score]]
    teams: Kept[dict[str, Score]]

    def __init__(self, attributor: Attributor, max_teams: int) -> None:
        self.ours = Score()
        self.strategies = {}
        self.teams = {}
        self._attributor, self._max_teams = attributor, max_teams

    def count_lists(self, strategy: str, count: int) -> None:
        self.ours.lists += count
        self._strategy(strategy).lists += count

    def on_shown(self, shown: Shown) -> None:
        if rival := self._attributor.rival_of(shown):
            self._team(rival).lists += 1

    def on_click(self, strategy: str | None, team: str | None) -> None:
        if strategy:
            self._strategy(strategy).clicks += 1
        if strategy or self._attributor.is_our_team(team):
            self.ours.clicks += 1
        elif team:
            self._team(team).clicks += 1

    def on_credit(self, credit: Credit) -> None:
        """Moves the click from wherever it was counted before its list was known."""
        self._strategy(credit.strategy).clicks += 1
        if not self._attributor.is_our_team(credit.team):
            self.ours.clicks += 1
            if credit.team:
                self._team(credit.team).clicks -= 1

    def _strategy(self, name: str) -> Score:
        return self.strategies.get(name) or self.strategies.setdefault(name, Score())

    def _team(self, name: str) -> Score:
        if name not in self.teams and len(self.teams) >= self._max_teams:
            name = OTHER_TEAMS
        return self.teams.setdefault(name, Score())
