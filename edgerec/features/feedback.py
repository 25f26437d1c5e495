"""What our own lists cause. It is given only the `shown` and `click` events that are marked as ours."""

from collections import OrderedDict
from collections.abc import Iterator

from msgspec.structs import replace

from edgerec.domain.events import Click, Shown
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY, MINUTE
from edgerec.readers import VISIT_GAP

MAX_REMEMBERED = 20_000
# How soon after a click its view arrives.
CLICK_TO_VIEW = 2 * MINUTE


class Feedback(Stateful):
    # By reader, or by request id for an anonymous one.
    lists: Kept[OrderedDict[str, Shown]]
    # By reader and article: the time of the last click whose view is yet to come, and how many there are.
    awaited: Kept[OrderedDict[str, tuple[int, int]]]
    last_shown: Kept[int]
    last_click: Kept[int]

    def __init__(self) -> None:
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
        while len(self.lists) > MAX_REMEMBERED or next(iter(self.lists.values())).time < shown.time - VISIT_GAP:
            self.lists.popitem(last=False)

    def on_click(self, click: Click) -> Shown | None:
        """Returns the list of ours that was clicked on, if it is known."""
        self.last_click = max(self.last_click, click.time)
        key = f"{click.reader or ''}\n{click.article}"
        time, count = self.awaited.pop(key, (0, 0))
        self.awaited[key] = (click.time, count + 1 if click.time - time <= CLICK_TO_VIEW else 1)
        while len(self.awaited) > MAX_REMEMBERED or next(iter(self.awaited.values()))[0] < click.time - CLICK_TO_VIEW:
            self.awaited.popitem(last=False)
        shown = self.lists.get(click.reader or click.request_id or "")
        return shown if shown and click.article in shown.articles else None

    def claim_view(self, reader: str | None, article: str, time: int) -> bool:
        """Whether this view comes of a click on one of our lists. Each click accounts for one view."""
        key = f"{reader or ''}\n{article}"
        clicked, count = self.awaited.pop(key, (0, 0))
        if count > 1:
            self.awaited[key] = (clicked, count - 1)
        return abs(time - clicked) <= CLICK_TO_VIEW

    def reader_ids(self) -> Iterator[str]:
        yield from self.lists
        yield from (key.partition("\n")[0] for key in self.awaited)

    def merge_readers(self, alias: str, kept: str) -> None:
        if shown := self.lists.get(alias):
            self.on_shown(replace(shown, reader=kept))
        self.forget(alias)

    def forget(self, reader: str) -> None:
        self.lists.pop(reader, None)
        for key in [key for key in self.awaited if key.startswith(f"{reader}\n")]:
            del self.awaited[key]
