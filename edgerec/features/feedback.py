"""What our own lists cause. It is given only the `shown` and `click` events that are marked as ours."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from edgerec.domain.events import Click, Shown
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY, MAX_SKEW, MINUTE
from edgerec.kernels.hints import with_hint
from edgerec.readers import VISIT_GAP

MAX_REMEMBERED = 20_000
# How soon after a click its view arrives.
CLICK_TO_VIEW = 2 * MINUTE


class AwaitedView(NamedTuple):
    article: str
    time: int


class Feedback(Stateful):
    # By reader, or by request id for an anonymous one.
    lists: Kept[OrderedDict[str, Shown]]
    # By reader and article: the time of the last click whose view is yet to come, and how many there are.
    awaited: Kept[OrderedDict[str, tuple[int, int]]]
    last_shown: Kept[int]
    last_click: Kept[int]

    def __init__(self, reader_lifetime: int) -> None:
        self._lifetime = reader_lifetime
        self.lists, self.awaited = OrderedDict(), OrderedDict()
        self.last_shown = self.last_click = 0

    def exists(self, now: int) -> bool:
        """Whether a list that we serve now is likely to be reported on."""
        return now - min(self.last_shown, self.last_click) < DAY

    def on_shown(self, shown: Shown) -> None:
        self.last_shown = max(self.last_shown, shown.time)
        key = shown.reader or shown.request_id or ""
        self.lists.pop(key, None)
        self.lists[key] = shown
        self._trim_lists(shown.time - VISIT_GAP)

    def on_click(self, click: Click) -> Shown | None:
        """Returns the list of ours that was clicked on, if it is known."""
        self.last_click = max(self.last_click, click.time)
        key = f"{click.reader or ''}\n{click.article}"
        time, count = self.awaited.pop(key, (0, 0))
        self.awaited[key] = (click.time, count + 1 if click.time - time <= CLICK_TO_VIEW else 1)
        self._trim_awaited(click.time - CLICK_TO_VIEW)
        shown = self.lists.get(click.reader or click.request_id or "")
        return shown if shown and click.article in shown.articles else None

    def claim_view(self, reader: str | None, article: str, time: int) -> bool:
        """Whether this view comes of a click on one of our lists. Each click accounts for one view."""
        key = f"{reader or ''}\n{article}"
        clicked, count = self.awaited.pop(key, (0, 0))
        if count > 1:
            self.awaited[key] = (clicked, count - 1)
        return abs(time - clicked) <= CLICK_TO_VIEW

    def reader_ids(self, hint: int | None) -> Iterable[str]:
        return with_hint([*self.lists, *(key.rpartition("\n")[0] for key in self.awaited)], hint)

    def held_on(self, reader: str) -> Iterator[Shown | AwaitedView]:
        if reader in self.lists:
            yield self.lists[reader]
        for key in self._awaited_of(reader):
            yield AwaitedView(key.removeprefix(f"{reader}\n"), self.awaited[key][0])

    def expire(self, now: int) -> bool:
        self._trim_lists(now - min(VISIT_GAP, self._lifetime))
        self._trim_awaited(now - min(CLICK_TO_VIEW + MAX_SKEW, self._lifetime))
        return False

    def merge_readers(self, alias: str, kept: str) -> None:
        if shown := self.lists.get(alias):
            self.on_shown(replace(shown, reader=kept))
        self.forget(alias)

    def forget(self, reader: str) -> None:
        self.lists.pop(reader, None)
        for key in self._awaited_of(reader):
            del self.awaited[key]

    def _awaited_of(self, reader: str) -> list[str]:
        prefix = f"{reader}\n"
        return [key for key in self.awaited if key.startswith(prefix)]

    def _trim_lists(self, since: int) -> None:
        while self.lists and (len(self.lists) > MAX_REMEMBERED or next(iter(self.lists.values())).time < since):
            self.lists.popitem(last=False)

    def _trim_awaited(self, since: int) -> None:
        while self.awaited and (len(self.awaited) > MAX_REMEMBERED or next(iter(self.awaited.values()))[0] < since):
            self.awaited.popitem(last=False)
