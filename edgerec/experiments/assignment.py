"""Experiments: which arm a request belongs to, and how each arm's readers behave.

An arm's label is `experiment~arm~kind`, where kind is the kind of reader. It travels in the request
id and in the `served` event, so a click finds its arm with nothing looked up.
"""

from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Iterator
from copy import copy
from itertools import accumulate
from zlib import crc32

from msgspec import Struct

from edgerec.domain.events import View
from edgerec.domain.requests import Request
from edgerec.domain.settings import Experiment, PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import SECOND
from edgerec.experiments.bandit import UPDATE_EVERY, Bandit
from edgerec.experiments.chance import draw, draw_for
from edgerec.experiments.statistics import Ratio
from edgerec.readers import VISIT_GAP

# Each is a sum over readers, against another.
MEASURES = {
    "ctr": ("clicks", "requests"),
    "bounce_rate": ("bounces", "visits"),
    "seconds_on_site": ("seconds", "visits"),
    "articles_per_visit": ("pages", "visits"),
}
MAX_PARTICIPANTS = 200_000


class Participant(Struct, array_like=True, gc=False):
    """One reader's sums in one arm, and where they are in their visit."""

    requests: int = 0
    clicks: int = 0
    visits: int = 0
    bounces: int = 0
    pages: int = 0
    seconds: float = 0
    page: str | None = None
    page_time: int = 0
    depth: int = 0

    def open_page(self, page: str | None, time: int) -> None:
        if time < self.page_time:
            return
        if time - self.page_time > VISIT_GAP:
            self.visits, self.bounces, self.pages, self.depth = self.visits + 1, self.bounces + 1, self.pages + 1, 1
        else:
            self.seconds += (time - self.page_time) / SECOND
            if page != self.page:
                self.bounces -= self.depth == 1
                self.pages, self.depth = self.pages + 1, self.depth + 1
        self.page, self.page_time = page, time


class ArmResults(Struct):
    # Each anonymous request is a unit of its own, and counts for CTR only.
    readers: int = 0
    anonymous: int = 0
    ratios: dict[str, Ratio] = {}

    def change(self, old: Participant, new: Participant) -> None:
        for measure, (y, n) in MEASURES.items():
            ratio = self.ratios.get(measure) or self.ratios.setdefault(measure, Ratio())
            ratio.move(getattr(old, y), getattr(old, n), getattr(new, y), getattr(new, n))


class Experiments(Stateful):
    # By `experiment~arm`, as are each reader's sums.
    results: Kept[dict[str, ArmResults]]
    participants: Kept[OrderedDict[str, dict[str, Participant]]]
    bandits: Kept[dict[str, Bandit]]

    def __init__(self, experiments: dict[str, Experiment], settings: PublisherSettings) -> None:
        self.results, self.participants, self.bandits = {}, OrderedDict(), {}
        self.running = experiments
        self._settings = {
            (name, arm_name): arm.applied_to(settings)
            for name, experiment in experiments.items()
            for arm_name, arm in experiment.arms.items()
        }
        self._by_widget = {experiment.widget: name for name, experiment in experiments.items()}

    def assign(self, request: Request, is_returning: bool, now: int) -> tuple[str, PublisherSettings] | None:
        """The arm's label and settings. A request that names a strategy takes no part."""
        name = self._by_widget.get(request.widget) or self._by_widget.get(None)
        if name is None or request.strategy:
            return None
        visits = "a" if request.reader is None else "r" if is_returning else "f"
        kind = f"{visits}{crc32((request.device or '').encode()) % 4096:x}"
        edges = list(accumulate(self.shares(name, kind).values()))
        luck = draw(name, request.reader) if request.reader else draw_for(name, request, now)
        arm = list(self.running[name].arms)[bisect_right(edges, luck * edges[-1], hi=len(edges) - 1)]
        return f"{name}~{arm}~{kind}", self._settings[name, arm]

    def shares(self, name: str, kind: str = "") -> dict[str, float]:
        arms = self.running[name].arms
        if self.running[name].mode == "bandit":
            weights = self.bandits.get(name, Bandit()).shares_for(kind, list(arms))
        else:
            weights = [arm.share for arm in arms.values()]
        return {arm: weight / sum(weights) for arm, weight in zip(arms, weights, strict=True)}

    def on_served(self, label: str, reader: str | None, page: str | None, time: int) -> None:
        self._count(label, reader, requests=1, page=(page, time))

    def on_click(self, reader: str | None, label: str) -> None:
        self._count(label, reader, clicks=1)

    def on_view(self, view: View) -> None:
        for key, participant in self.participants.get(view.reader or "", {}).items():
            old = copy(participant)
            participant.open_page(view.article, view.time)
            self.results[key].change(old, participant)

    def reader_ids(self) -> Iterator[str]:
        return iter(self.participants)

    def forget(self, reader: str) -> None:
        self.participants.pop(reader, None)

    def _count(
        self,
        label: str,
        reader: str | None,
        requests: int = 0,
        clicks: int = 0,
        page: tuple[str | None, int] | None = None,
    ) -> None:
        name, arm, kind = label.split("~")
        results = self.results.get(f"{name}~{arm}") or self.results.setdefault(f"{name}~{arm}", ArmResults())
        if reader and (requests or f"{name}~{arm}" in self.participants.get(reader, ())):
            own = self.participants[reader] = self.participants.pop(reader, {})
            results.readers += f"{name}~{arm}" not in own
            participant = own.setdefault(f"{name}~{arm}", Participant())
            if len(self.participants) > MAX_PARTICIPANTS:
                self.participants.popitem(last=False)
        else:
            participant, page = Participant(requests=clicks), None
            results.anonymous += requests
        old = copy(participant)
        participant.requests += requests
        participant.clicks += clicks
        # A request on an article opens a visit if no view has, but within one only views move it on.
        if page and page[0] and page[1] - participant.page_time > VISIT_GAP:
            participant.open_page(*page)
        results.change(old, participant)

        if name in self.running and self.running[name].mode == "bandit":
            bandit = self.bandits.get(name) or self.bandits.setdefault(name, Bandit())
            bandit.add(kind, arm, requests, clicks)
            if requests and bandit.requests % UPDATE_EVERY == 0:
                bandit.update(list(self.running[name].arms), self.running[name].memory)
