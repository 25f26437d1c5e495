"""One long list, shared by the requests that come in the same millisecond with no event between them.

It serves strategies that rank alike for every reader. A reader's answer is then the long list less what
they have read, exactly as if it had been made for them; whenever that might not hold, it is not used.
"""

from collections.abc import Callable

from edgerec.engine.eligibility import ruled_out_for
from edgerec.engine.selection import Selection
from edgerec.events import Answer, Offer, Request
from edgerec.signals.reader import Reader

LENGTH = 24
# Making the long list costs as much as this many short ones, so it waits until as many have asked.
WORTH_IT_FROM = 3


class SharedLists:
    def __init__(self) -> None:
        self._now = 0
        # By strategy and widget: how many have asked, or the list.
        self._lists: dict[tuple[str, str | None], int | list[Offer]] = {}

    def clear(self) -> None:
        self._lists.clear()

    def answer(
        self, strategy: str, request: Request, reader: Reader | None, now: int, select: Callable[[Request], Selection]
    ) -> Answer | None:
        if request.explain or request.tag or request.numeric_ids or request.drawable:
            return None
        if now != self._now or len(self._lists) > LENGTH:
            self._now, self._lists = now, {}
        key = (strategy, request.widget)
        offers = self._lists.get(key, 1)
        if isinstance(offers, int):
            if offers < WORTH_IT_FROM:
                self._lists[key] = offers + 1
                return None
            selection = select(Request(strategy=strategy, widget=request.widget, limit=LENGTH))
            offers = self._lists[key] = selection.offers_for_anyone()
        ruled_out = ruled_out_for(request, reader)
        chosen = [offer for offer in offers if offer.id not in ruled_out][: request.limit]
        return Answer(strategy, chosen) if len(chosen) == request.limit else None
