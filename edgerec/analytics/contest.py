"""Lists, showings and clicks: by our strategies, by widget, and by the teams in the contest."""

from msgspec import Struct

from edgerec.analytics.attribution import Attribution, Attributor
from edgerec.domain.events import Click, Credit, Shown
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful

# Holds the teams past `max_teams`, and the widgets past `max_widgets`.
OTHER = "(other)"


class Score(Struct, gc=False):
    lists: int = 0
    clicks: int = 0
    shown: int = 0
    # The clicks on lists whose showing was reported.
    shown_clicks: int = 0


class Contest(Stateful):
    ours: Kept[Score]
    strategies: Kept[dict[str, Score]]
    teams: Kept[dict[str, Score]]
    # Editors' lists too. Those with no name are under "".
    widgets: Kept[dict[str, Score]]

    def __init__(self, attributor: Attributor, settings: PublisherSettings) -> None:
        self.ours = Score()
        self.strategies, self.teams, self.widgets = {}, {}, {}
        self._attributor, self._settings = attributor, settings

    def count_lists(self, strategy: str, count: int) -> None:
        self.ours.lists += count
        self._strategy(strategy).lists += count

    def widget(self, name: str | None) -> Score:
        """Past the bound, the least used makes room."""
        widgets = self.widgets
        if (score := widgets.get(name or "")) is None:
            if len(widgets) - (OTHER in widgets) >= self._settings.max_widgets:
                least = min(
                    (each.lists + each.shown + each.clicks, key) for key, each in widgets.items() if key != OTHER
                )
                gone, other = widgets.pop(least[1]), widgets.setdefault(OTHER, Score())
                for count in Score.__struct_fields__:
                    setattr(other, count, getattr(other, count) + getattr(gone, count))
            score = widgets.setdefault(name or "", Score())
        return score

    def on_shown(self, shown: Shown, ours: Attribution | None) -> None:
        self.widget(ours.widget if ours else shown.widget).shown += 1
        if ours:
            self._strategy(ours.strategy).shown += 1
            self._strategy(ours.strategy).shown_clicks += ours.shown_clicks
        elif rival := self._attributor.rival_of(shown):
            self._team(rival).lists += 1

    def on_click(self, click: Click, ours: Attribution | None) -> None:
        if ours:
            self._credit(ours.strategy, ours.shown_clicks)
        elif click.strategy:
            # It repeats one that has counted.
            return
        self.widget(ours.widget if ours else click.widget).clicks += 1
        if ours or self._attributor.is_our_team(click.team):
            self.ours.clicks += 1
        elif click.team:
            self._team(click.team).clicks += 1

    def on_credit(self, credit: Credit) -> None:
        """Moves the click from wherever it was counted before its list was known."""
        self._credit(credit.strategy, credit.was_shown)
        if not self._attributor.is_our_team(credit.team):
            self.ours.clicks += 1
            if credit.team:
                self._team(credit.team).clicks -= 1

    def _credit(self, strategy: str, shown_clicks: int) -> None:
        self._strategy(strategy).clicks += 1
        self._strategy(strategy).shown_clicks += shown_clicks

    def _strategy(self, name: str) -> Score:
        return self.strategies.get(name) or self.strategies.setdefault(name, Score())

    def _team(self, name: str) -> Score:
        if name not in self.teams and len(self.teams) >= self._settings.max_teams:
            name = OTHER
        return self.teams.setdefault(name, Score())
