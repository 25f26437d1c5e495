"""The lists that have lately been shown, ours and the editors', and the views that clicks on ours cause."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from edgerec.domain.events import Click, Shown
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY, MAX_SKEW, MINUTE
from edgerec.kernels.hints import with_hint
from edgerec.readers import EXPIRED_AT_ONCE, VISIT_GAP, RecentLists, list_bytes

MAX_REMEMBERED, LISTS_PER_READER = 20_000, 20
# How soon after a click its view arrives.
CLICK_TO_VIEW = 2 * MINUTE
_time_of = attrgetter("shown.time")


class AwaitedView(NamedTuple):
    article: str
    time: int


class OpenList(Struct, array_like=True, gc=False):
    """One that may yet be clicked on."""

    shown: Shown
    # What the click model knew of its articles just before, if that was noted.
    before: bytes | None
    clicked: tuple[str, ...] = ()

    def placed(self, click: Click) -> Click:
        """With its position in the showing. On the page it also counted links that are no articles."""
        if click.position and click.request_id and click.article in self.shown.articles:
            return replace(click, position=self.shown.articles.index(click.article) + 1)
        return click


class Feedback(Stateful):
    # By reader, or for an anonymous one by request id, or else by widget. The latest comes first.
    open_lists: Kept[OrderedDict[str, list[OpenList]]]
    # By reader and article: the time of the last click whose view is yet to come, and how many there are.
    awaited: Kept[OrderedDict[str, tuple[int, int]]]
    # Of our own lists.
    last_shown: Kept[int]
    last_click: Kept[int]
    # As format 1 kept them, until they are opened.
    lists: Kept[dict[str, Shown]]

    def __init__(self, reader_lifetime: int) -> None:
        self._lifetime = reader_lifetime
        self.open_lists, self.awaited, self.lists = OrderedDict(), OrderedDict(), {}
        self.last_shown = self.last_click = 0
        self.restored()

    def restored(self) -> None:
        self.recent = RecentLists(self.open_lists, MAX_REMEMBERED, LISTS_PER_READER, _size_of)
        for shown in self.lists.values():
            self.on_shown(shown, None, is_ours=True)
        self.lists = {}

    def exists(self, now: int) -> bool:
        """Whether a list that we serve now is likely to be reported on."""
        return now - min(self.last_shown, self.last_click) < DAY

    def on_shown(self, shown: Shown, before: bytes | None, is_ours: bool) -> None:
        if is_ours:
            self.last_shown = max(self.last_shown, shown.time)
        if self.recent.add(_audience(shown), OpenList(shown, before)):
            self.recent.expire(_time_of, shown.time - VISIT_GAP, 2)

    def on_click(self, click: Click, article: int, find: Callable[[str], int]) -> OpenList | None:
        """Returns the latest list that it fits, unless that has had this click from this reader.

        `article` is the clicked one's number, and `find` gives that of a name in a list.
        """
        for each in self._lists_for(click):
            shown = each.shown
            if click.request_id and click.request_id != shown.request_id:
                continue
            is_in_box = click.request_id or not (click.widget and shown.widget) or click.widget == shown.widget
            if is_in_box and (click.article in shown.articles or article in map(find, shown.articles)):
                if click.reader and click.article in each.clicked:
                    return None
                each.clicked += (click.article,) if click.reader else ()
                return each
        return None

    def has_showing_for(self, click: Click) -> bool:
        """Whether the list with its request id has been reported, with or without its article."""
        return bool(click.request_id) and any(
            each.shown.request_id == click.request_id for each in self._lists_for(click)
        )

    def latest_with(self, reader: str, article_id: str) -> OpenList | None:
        return next((each for each in self.open_lists.get(reader, ()) if article_id in each.shown.articles), None)

    def on_our_click(self, click: Click) -> None:
        self.last_click = max(self.last_click, click.time)
        key = f"{click.reader or ''}\n{click.article}"
        time, count = self.awaited.pop(key, (0, 0))
        self.awaited[key] = (click.time, count + 1 if click.time - time <= CLICK_TO_VIEW else 1)
        self._trim_awaited(click.time - CLICK_TO_VIEW)

    def claim_view(self, reader: str | None, article: str, time: int) -> bool:
        """Whether this view comes of a click on one of our lists. Each click accounts for one view."""
        key = f"{reader or ''}\n{article}"
        clicked, count = self.awaited.pop(key, (0, 0))
        if count > 1:
            self.awaited[key] = (clicked, count - 1)
        return abs(time - clicked) <= CLICK_TO_VIEW

    def reader_ids(self, hint: int | None) -> Iterable[str]:
        return with_hint([*self.open_lists, *(key.rpartition("\n")[0] for key in self.awaited)], hint)

    def held_on(self, reader: str) -> Iterator[Shown | AwaitedView]:
        yield from (each.shown for each in self.open_lists.get(reader, ()) if each.shown.reader == reader)
        for key in self._awaited_of(reader):
            yield AwaitedView(key.removeprefix(f"{reader}\n"), self.awaited[key][0])

    def expire(self, now: int) -> bool:
        self._trim_awaited(now - min(CLICK_TO_VIEW + MAX_SKEW, self._lifetime))
        return self.recent.expire(_time_of, now - min(VISIT_GAP, self._lifetime), EXPIRED_AT_ONCE)

    def merge_readers(self, alias: str, kept: str) -> None:
        for each in reversed(self.open_lists.get(alias, ())):
            self.on_shown(replace(each.shown, reader=kept), each.before, is_ours=False)
        self.forget(alias)

    def forget(self, reader: str) -> None:
        self.recent.pop(reader)
        for key in self._awaited_of(reader):
            del self.awaited[key]

    def _lists_for(self, click: Click) -> Iterator[OpenList]:
        return chain(self.open_lists.get(_audience(click), ()), self.open_lists.get(click.request_id or "", ()))

    def _awaited_of(self, reader: str) -> list[str]:
        prefix = f"{reader}\n"
        return [key for key in self.awaited if key.startswith(prefix)]

    def _trim_awaited(self, since: int) -> None:
        while self.awaited and (len(self.awaited) > MAX_REMEMBERED or next(iter(self.awaited.values()))[0] < since):
            self.awaited.popitem(last=False)


def _size_of(listed: OpenList) -> int:
    shown = listed.shown
    text = f"{shown.reader}{shown.request_id}{shown.event_id}{shown.widget}{shown.device}{shown.team}"
    return list_bytes(shown.articles, text)


def _audience(event: Shown | Click) -> str:
    return event.reader or event.request_id or f"\n{event.widget or ''}"
