"""The lists that have lately been shown, ours and the editors', and the views that clicks on ours cause."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from edgerec.domain.events import Click, Shown
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY, MAX_SKEW, MINUTE
from edgerec.kernels.hints import with_hint
from edgerec.readers import VISIT_GAP

MAX_REMEMBERED, LISTS_PER_READER = 20_000, 20
# How soon after a click its view arrives.
CLICK_TO_VIEW = 2 * MINUTE


class AwaitedView(NamedTuple):
    article: str
    time: int


class OpenList(Struct, array_like=True, gc=False):
    """One that may yet be clicked on."""

    shown: Shown
    # What the click model knew of its articles just before, if that was noted.
    before: bytes | None
    clicked: tuple[str, ...] = ()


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

    def restored(self) -> None:
        for shown in self.lists.values():
            self.on_shown(shown, None, is_ours=True)
        self.lists = {}

    def exists(self, now: int) -> bool:
        """Whether a list that we serve now is likely to be reported on."""
        return now - min(self.last_shown, self.last_click) < DAY

    def on_shown(self, shown: Shown, before: bytes | None, is_ours: bool) -> None:
        if is_ours:
            self.last_shown = max(self.last_shown, shown.time)
        key = _audience(shown)
        if lists := self.open_lists.get(key):
            self.open_lists.move_to_end(key)
            lists.insert(0, OpenList(shown, before))
            del lists[LISTS_PER_READER:]
        else:
            self.open_lists[key] = [OpenList(shown, before)]
            self._trim_lists(shown.time - VISIT_GAP)

    def on_click(self, click: Click, article: int, find: Callable[[str], int]) -> OpenList | None:
        """Returns the latest list that it fits, unless that has had this click from this reader.

        `article` is the clicked one's number, and `find` gives that of a name in a list.
        """
        for each in chain(self.open_lists.get(_audience(click), ()), self.open_lists.get(click.request_id or "", ())):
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
        self._trim_lists(now - min(VISIT_GAP, self._lifetime))
        self._trim_awaited(now - min(CLICK_TO_VIEW + MAX_SKEW, self._lifetime))
        return False

    def merge_readers(self, alias: str, kept: str) -> None:
        for each in reversed(self.open_lists.get(alias, ())):
            self.on_shown(replace(each.shown, reader=kept), each.before, is_ours=False)
        self.forget(alias)

    def forget(self, reader: str) -> None:
        self.open_lists.pop(reader, None)
        for key in self._awaited_of(reader):
            del self.awaited[key]

    def _awaited_of(self, reader: str) -> list[str]:
        prefix = f"{reader}\n"
        return [key for key in self.awaited if key.startswith(prefix)]

    def _trim_lists(self, since: int) -> None:
        lists = self.open_lists
        while lists and (len(lists) > MAX_REMEMBERED or next(iter(lists.values()))[0].shown.time < since):
            lists.popitem(last=False)

    def _trim_awaited(self, since: int) -> None:
        while self.awaited and (len(self.awaited) > MAX_REMEMBERED or next(iter(self.awaited.values()))[0] < since):
            self.awaited.popitem(last=False)


def _audience(event: Shown | Click) -> str:
    return event.reader or event.request_id or f"\n{event.widget or ''}"
