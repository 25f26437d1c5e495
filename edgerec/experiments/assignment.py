"""Experiments: which arm a request belongs to, and how each arm's readers behave.

An arm's label is `experiment~arm~kind`, where kind is the kind of reader. It travels in the request
id and in the `served` event, so a click finds its arm with nothing looked up.
"""

from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Iterable
from copy import copy
from itertools import accumulate
from operator import add
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct
from msgspec.structs import astuple

from edgerec.domain.events import Click, Credit
from edgerec.domain.requests import Request
from edgerec.domain.settings import Experiment, PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import SECOND
from edgerec.experiments.bandit import Bandit
from edgerec.experiments.chance import draw, draw_for
from edgerec.experiments.statistics import Ratio
from edgerec.kernels.hints import with_hint
from edgerec.readers import EXPIRED_AT_ONCE, Visit

# Each is a sum over readers, against another.
VISIT_MEASURES = {
    "bounce_rate": ("bounces", "visits"),
    "seconds_on_site": ("seconds", "visits"),
    "articles_per_visit": ("pages", "visits"),
}
MEASURES = {"ctr": ("clicks", "requests"), "shown_ctr": ("shown_clicks", "shown"), **VISIT_MEASURES}
MAX_PARTICIPANTS = 200_000


class Participant(Struct, array_like=True, gc=False):
    """One reader's sums in one arm. Their visits are tracked by the reader table."""

    requests: int = 0
    clicks: int = 0
    visits: int = 0
    bounces: int = 0
    pages: int = 0
    seconds: float = 0
    # The pages of their present visit that these sums hold.
    depth: int = 0
    shown: int = 0
    # Clicks on lists whose showing was reported.
    shown_clicks: int = 0
    # When they last asked, or 0 if that is not known.
    asked_at: int = 0

    def count_visit(self) -> None:
        self.visits, self.bounces, self.pages, self.depth = self.visits + 1, self.bounces + 1, self.pages + 1, 1

    def count_view(self, before: Visit, after: Visit) -> None:
        if not (self.depth and before.pages) or after.previous_end != before.previous_end:
            self.count_visit()
            return
        self.seconds += (after.last_view - before.last_view) / SECOND
        if after.pages > before.pages:
            self.bounces -= self.depth == 1
            self.pages, self.depth = self.pages + 1, self.depth + 1


class Participation(NamedTuple):
    # As `experiment~arm`.
    arm: str
    sums: Participant


class ArmResults(Struct):
    # Each anonymous request is a unit of its own, and counts for CTR only.
    readers: int = 0
    anonymous: int = 0
    ratios: dict[str, Ratio] = {}
    # So is each showing to someone who made no request in this arm, as of a cached list.
    anonymous_shown: int = 0
    # Clicks from addresses that sent more than one reader would.
    crowded_clicks: int = 0

    def change(self, old: Participant, new: Participant) -> None:
        for measure, (y, n) in MEASURES.items():
            ratio = self.ratios.get(measure) or self.ratios.setdefault(measure, Ratio())
            ratio.move(getattr(old, y), getattr(old, n), getattr(new, y), getattr(new, n))


class Experiments(Stateful):
    # By `experiment~arm`, as are each reader's sums.
    results: Kept[dict[str, ArmResults]]
    participants: Kept[OrderedDict[str, dict[str, Participant]]]
    bandits: Kept[dict[str, Bandit]]
    # By label.
    requests: Kept[dict[str, int]]

    def __init__(self, experiments: dict[str, Experiment], settings: PublisherSettings) -> None:
        self.results, self.participants, self.bandits, self.requests = {}, OrderedDict(), {}, {}
        self.configure(experiments, settings)

    def configure(self, experiments: dict[str, Experiment], settings: PublisherSettings) -> None:
        self.running, self._lifetime = experiments, settings.reader_lifetime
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
        luck = draw(f"{name}\n{request.reader}") if request.reader else draw_for(name, request, now)
        arm = list(self.running[name].arms)[bisect_right(edges, luck * edges[-1], hi=len(edges) - 1)]
        return f"{name}~{arm}~{kind}", self._settings[name, arm]

    def shares(self, name: str, kind: str = "") -> dict[str, float]:
        arms = self.running[name].arms
        if self._is_bandit(name):
            weights = self.bandits.get(name, Bandit()).shares_for(kind, list(arms))
        else:
            weights = [arm.share for arm in arms.values()]
        return {arm: weight / sum(weights) for arm, weight in zip(arms, weights, strict=True)}

    def on_served(self, label: str, reader: str | None, is_in_visit: bool, time: int) -> None:
        """A reader who joins during a visit is counted from their open page on."""
        self.requests[label] = self.requests.get(label, 0) + 1
        key = label.rpartition("~")[0]
        results = self._results(key)
        if not reader:
            results.anonymous += 1
            results.change(Participant(), Participant(requests=1))
            return
        own = self.participants[reader] = self.participants.pop(reader, {})
        results.readers += key not in own
        participant = own.setdefault(key, Participant())
        if len(self.participants) > MAX_PARTICIPANTS:
            self.participants.popitem(last=False)
        old = copy(participant)
        participant.requests, participant.asked_at = participant.requests + 1, time
        if is_in_visit and not participant.depth:
            participant.count_visit()
        results.change(old, participant)

    def on_shown(self, label: str, reader: str | None, early_clicks: int) -> None:
        key = label.rpartition("~")[0]
        known, results = self.participants.get(reader or "", {}).get(key), self._results(key)
        results.anonymous_shown += known is None
        old = copy(participant := known or Participant())
        participant.shown += 1
        participant.shown_clicks += early_clicks
        results.change(old, participant)

    def on_click(self, label: str, click: Click | Credit, was_shown: int) -> None:
        """A click has its own reading of `bandit_requests`.

        Captures, format 1 journals and replicas' credits have none, and go by the answers that they hold.
        """
        name, arm, kind = label.split("~")
        known, results = self.participants.get(click.reader or "", {}), self._results(f"{name}~{arm}")
        old = copy(participant := known.get(f"{name}~{arm}") or Participant(requests=1, shown=was_shown))
        participant.clicks += 1
        participant.shown_clicks += was_shown
        results.change(old, participant)
        results.crowded_clicks += click.is_crowded
        if self._is_bandit(name) and (requests := getattr(click, "requests", None) or self.bandit_requests(label)):
            self.bandits.setdefault(name, Bandit()).on_click(kind, arm, requests, self.running[name].memory)

    def on_view(self, reader: str, before: Visit, after: Visit) -> None:
        for key, participant in self.participants[reader].items():
            old = copy(participant)
            participant.count_view(before, after)
            self.results[key].change(old, participant)

    def bandit_requests(self, label: str) -> dict[str, int] | None:
        """For each arm of this label's experiment, if that is a bandit: the requests of its kind of reader."""
        name, _, kind = label.split("~")
        if not self._is_bandit(name):
            return None
        return {arm: self.requests.get(f"{name}~{arm}~{kind}", 0) for arm in self.running[name].arms}

    def reader_ids(self, hint: int | None) -> Iterable[str]:
        return with_hint(dict.keys(self.participants), hint)

    def held_on(self, reader: str) -> Iterable[Participation]:
        return [Participation(*each) for each in self.participants.get(reader, {}).items()]

    def expire(self, now: int) -> bool:
        """Their sums stay in the results."""
        for _ in range(EXPIRED_AT_ONCE):
            oldest = next(iter(self.participants.values()), None)
            if not oldest or max(each.asked_at for each in oldest.values()) >= now - self._lifetime:
                return False
            self.participants.popitem(last=False)
        return True

    def date_all(self, latest: int) -> None:
        """Those with no time, or a later one, take this."""
        for own in self.participants.values():
            for participant in own.values():
                participant.asked_at = min(participant.asked_at or latest, latest)

    def merge_readers(self, alias: str, kept: str) -> None:
        """Their sums stay in the arms where they were earned."""
        for key, merged in self.participants.pop(alias, {}).items():
            own = self.participants.setdefault(kept, {})
            if key in own:
                both = Participant(*map(add, astuple(own[key]), astuple(merged)))
                both.asked_at = max(own[key].asked_at, merged.asked_at)
                self.results[key].change(merged, Participant())
                self.results[key].change(own[key], both)
                self.results[key].readers -= 1
                merged = both
            own[key] = merged

    def forget(self, reader: str) -> None:
        self.participants.pop(reader, None)

    def _results(self, key: str) -> ArmResults:
        if key not in self.results:
            # In the config's order, so that the first arm is still the baseline once the experiment has ended.
            name = key.partition("~")[0]
            for arm in self.running[name].arms if name in self.running else ():
                self.results.setdefault(f"{name}~{arm}", ArmResults())
        return self.results.get(key) or self.results.setdefault(key, ArmResults())

    def _is_bandit(self, name: str) -> bool:
        return name in self.running and self.running[name].mode == "bandit"
