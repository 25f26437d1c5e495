"""A replica's own answers. They stay here; what the others need of them goes into the log as counts."""

import secrets
from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from edgerec.analytics.attribution import Attributor
from edgerec.analytics.contest import OTHER
from edgerec.domain.events import AnyEvent, Click, Credit, Erasure, Merge, Served, ServedCounts, Shown, reader_hash
from edgerec.domain.settings import Config

MAX_WAITING = 20_000
_PER_EVENT = 200


class OwnAnswers:
    def __init__(self, config: Config) -> None:
        self.dropped = 0
        # Counts that may not have got through, to be sent again under the same ids.
        self.unshared: list[AnyEvent] = []
        self._config = config
        self._lately: dict[str, Attributor] = {}
        self._strategies: dict[str, Counter[str]] = {}
        self._widgets: dict[str, Counter[str]] = {}
        self._slots, self._filler = Counter[str](), Counter[str]()
        # An experiment's intervals need to know which reader asked.
        self._in_arms: dict[str, list[tuple[str, str | None, str | None, int]]] = {}
        self._credits: list[AnyEvent] = []

    def note(self, served: Served) -> None:
        name, strategy, request = served.publisher, served.strategy or "", served.request
        if name not in self._lately:
            self._lately[name] = Attributor(self._config.of(name))
        self._lately[name].on_served(served, strategy)
        (self._strategies.get(name) or self._strategies.setdefault(name, Counter()))[strategy] += 1
        widgets = self._widgets.get(name) or self._widgets.setdefault(name, Counter())
        widgets[(request.widget or "") if len(widgets) < _PER_EVENT else OTHER] += 1
        self._slots[name] += len(served.articles)
        self._filler[name] += served.filler
        if served.arm:
            waiting = self._in_arms.setdefault(name, [])
            if len(waiting) < MAX_WAITING:
                waiting.append((served.arm, request.reader, None, served.time))
            else:
                self.dropped += 1

    def on_event(self, event: AnyEvent, place: str) -> None:
        """`place` is where the event is in the log. Replicas that claim the same click then count once."""
        if not (lately := self._lately.get(event.publisher)):
            return
        if isinstance(event, Click) and not event.strategy and (ours := lately.on_click(event)):
            self._credits.append(
                Credit(
                    publisher=event.publisher,
                    time=event.time,
                    event_id=f"credit-{place}",
                    strategy=ours.strategy,
                    arm=ours.arm if event.vote_weight else None,
                    reader=event.reader if ours.arm else None,
                    team=event.team,
                    was_shown=bool(ours.shown_clicks),
                    is_crowded=event.is_crowded,
                )
            )
        elif isinstance(event, Shown):
            lately.on_shown(event)
        elif isinstance(event, Merge):
            lately.merge_readers(event.alias, event.reader)
        elif isinstance(event, Erasure):
            self._forget(event.publisher, lambda reader: reader_hash(event.publisher, reader) == event.hash)

    def on_gap(self) -> None:
        """Any reader may have been erased in the part of the log that a snapshot stood in for."""
        for publisher in self._lately:
            self._forget(publisher, lambda _: True)

    def _forget(self, publisher: str, is_erased: Callable[[str], bool]) -> None:
        lately = self._lately[publisher]
        for reader in list(filter(is_erased, lately.reader_ids())):
            lately.forget(reader)
        counts = [each for each in self.unshared if isinstance(each, ServedCounts) and each.publisher == publisher]
        for waiting in (self._in_arms.get(publisher, []), *(each.in_arms for each in counts)):
            waiting[:] = [(arm, None if id and is_erased(id) else id, page, time) for arm, id, page, time in waiting]
        for events in (self._credits, self.unshared):
            for index, each in enumerate(events):
                if isinstance(each, Credit) and each.publisher == publisher and each.reader and is_erased(each.reader):
                    events[index] = replace(each, reader=None)

    def gather(self, now: int) -> None:
        """Fills `unshared` with all since the last call, unless it has yet to be emptied."""
        if self.unshared:
            return
        events: list[AnyEvent] = []
        for name, strategies in self._strategies.items():
            slots, filler, in_arms = self._slots.pop(name), self._filler.pop(name), self._in_arms.pop(name, [])
            counts = ServedCounts(publisher=name, time=now, strategies=dict(strategies), slots=slots, filler=filler)
            events.append(replace(counts, widgets=dict(self._widgets.pop(name))))
            for start in range(0, len(in_arms), _PER_EVENT):
                events.append(ServedCounts(publisher=name, time=now, in_arms=in_arms[start : start + _PER_EVENT]))
        events += self._credits
        self._strategies, self._credits = {}, []
        self.unshared = [each if each.event_id else replace(each, event_id=secrets.token_hex(8)) for each in events]
