"""The one place that decides whose a list, a showing or a click is.

One is ours if it carries a request id that we signed, if it matches a list that we lately served to that reader, or if
it is tagged with our team. A click counts once, and for the box that was clicked.
"""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from edgerec.analytics.showings import Showings
from edgerec.domain.events import Click, Served, Shown
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import MAX_SKEW
from edgerec.kernels.hints import with_hint
from edgerec.readers import EXPIRED_AT_ONCE, RecentLists, list_bytes

MAX_AUDIENCES = 100_000
LISTS_PER_AUDIENCE = 8
MAX_WIDGETS = 200
_READER = "reader "
_time_of = attrgetter("time")


class ServedList(Struct, array_like=True, gc=False):
    time: int
    strategy: str
    team: str | None
    articles: tuple[str, ...]
    arm: str | None = None
    widget: str | None = None
    was_shown: bool = False
    clicked: tuple[str, ...] = ()
    # Those that the reader has since been shown in a list that is not ours.
    shown_elsewhere: tuple[str, ...] = ()


class Attribution(NamedTuple):
    strategy: str
    arm: str | None
    widget: str | None
    # For a click, whether its list's showing was reported. For a showing, how many clicks came ahead of it.
    shown_clicks: int


class Attributor(Stateful):
    # By audience, the latest first.
    recent: Kept[OrderedDict[str, list[ServedList]]]
    showings: Kept[Showings]
    # For each widget that has been shown: whether a list in it was ever ours.
    is_our_widget: Kept[dict[str, bool]]

    def __init__(self, settings: PublisherSettings) -> None:
        self.recent, self.showings, self.is_our_widget = OrderedDict(), Showings(settings.request_lifetime), {}
        self.team = str(settings.team) or None
        self._window = settings.attribution_window
        self._kept_for = min(self._window + MAX_SKEW, settings.reader_lifetime)
        self.restored()

    def restored(self) -> None:
        self.lists = RecentLists(self.recent, MAX_AUDIENCES, LISTS_PER_AUDIENCE, _size_of)

    def on_served(self, served: Served, strategy: str) -> None:
        request = served.request
        if key := _audience(request.reader, request.article):
            entry = ServedList(served.time, strategy, request.team, served.articles, served.arm, request.widget)
            if self.lists.add(key, entry):
                self.lists.expire(_time_of, served.time - self._kept_for, 2)

    def on_shown(self, shown: Shown) -> Attribution | None:
        """None if the list is not ours. Nor is a contest's, whose CTR is over requests."""
        lists = self.lists_of(shown.reader)
        served = next((each for each in lists if _is_showing_of(shown, each)), None)
        if shown.widget and not self.is_our_widget.get(shown.widget):
            if len(self.is_our_widget) >= MAX_WIDGETS:
                del self.is_our_widget[next(iter(self.is_our_widget))]
            self.is_our_widget[shown.widget] = bool(served or self.is_marked_ours(shown) or shown.team)
        if shown.team:
            return None
        early_clicks = 0
        if served:
            early_clicks = 0 if served.was_shown else len(served.clicked)
            served.was_shown, served.shown_elsewhere = True, ()
        if shown.strategy and shown.request_id:
            early_clicks = self.showings.show(shown.request_id, shown.time)
            return Attribution(shown.strategy, shown.arm, shown.widget, early_clicks)
        if served:
            return Attribution(served.strategy, served.arm, shown.widget or served.widget, early_clicks)
        for each in () if self.is_marked_ours(shown) else lists:
            elsewhere = {*each.shown_elsewhere, *shown.articles}
            each.shown_elsewhere = tuple(filter(elsewhere.__contains__, each.articles))
        return None

    def on_click(self, click: Click) -> Attribution | None:
        """None if no list of ours has earned it."""
        if served := self.list_clicked(click):
            served.clicked += (click.article,)
        if click.strategy and click.request_id:
            was_shown = self.showings.click(click.request_id, click.article, click.reader, click.time)
            return None if was_shown is None else Attribution(click.strategy, click.arm, click.widget, was_shown)
        if click.strategy:
            return Attribution(click.strategy, click.arm, click.widget, bool(served and served.was_shown))
        if not served:
            return None
        return Attribution(served.strategy, served.arm, click.widget or served.widget, served.was_shown)

    def list_clicked(self, click: Click) -> ServedList | None:
        """The latest list that we served which fits the click, and has had none on its article."""
        for served in self.recent.get(_audience(click.reader, click.previous), ()):
            our_team = self.team or served.team
            names_a_rival = click.team and our_team and click.team != our_team
            in_time = -MAX_SKEW <= click.time - served.time <= self._window
            is_open = click.article in served.articles and click.article not in served.clicked
            if in_time and is_open and not names_a_rival and self._is_in_its_box(click, served):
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

    def reader_ids(self, hint: int | None) -> Iterable[str]:
        keys = with_hint(dict.keys(self.recent), hint, len(_READER))
        return [key.removeprefix(_READER) for key in keys if key.startswith(_READER)]

    held_on = lists_of

    def expire(self, now: int) -> bool:
        self.showings.expire(now)
        return self.lists.expire(_time_of, now - self._kept_for, EXPIRED_AT_ONCE)

    def merge_readers(self, alias: str, kept: str) -> None:
        if lists := self.lists.pop(_audience(alias, None)):
            lists += self.lists.pop(_audience(kept, None))
            lists.sort(key=_time_of, reverse=True)
            for each in reversed(lists):
                self.lists.add(_audience(kept, None), each)

    def forget(self, reader: str) -> None:
        self.lists.pop(_audience(reader, None))

    def _is_in_its_box(self, click: Click, served: ServedList) -> bool:
        if not click.widget:
            return click.article not in served.shown_elsewhere
        return click.widget == served.widget if served.widget else self.is_our_widget.get(click.widget, True)


def _size_of(served: ServedList) -> int:
    return list_bytes(served.articles, f"{served.team}{served.widget}")


def _is_showing_of(shown: Shown, served: ServedList) -> bool:
    if shown.widget and served.widget:
        return shown.widget == served.widget and not set(served.articles).isdisjoint(shown.articles)
    return shown.articles == served.articles


def _audience(reader: str | None, page: str | None) -> str:
    """Who saw a list. All that identifies an anonymous reader is the page that they were on."""
    return _READER + reader if reader else f"page {page}" if page else ""
