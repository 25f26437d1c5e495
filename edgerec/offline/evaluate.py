"""Compares strategies on a capture, on two tasks, asking before the engine learns what came next."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from edgerec.domain.events import AnyEvent, Served, Shown, View
from edgerec.offline.cases import ListOutcome, Outcome, with_outcomes
from edgerec.offline.fold import Fold, OnRefusal
from edgerec.offline.next_read import NextRead, StrategyScores
from edgerec.offline.shown_lists import ShownLists, ShownListsReport


class EvaluationReport(Struct, kw_only=True):
    """The cases, readers and strategies are the next-read task's. A task with no case has no strategies."""

    events: int
    cases: int
    returning_cases: int
    readers: int
    baseline: str
    strategies: dict[str, StrategyScores]
    shown_lists: ShownListsReport


class Evaluation:
    def __init__(self, fold: Fold, strategies: Sequence[str], every: int, warm_up: int) -> None:
        """Asks every `every`th case of each task, from `warm_up` milliseconds after the first view or list."""
        self._fold, self._warm_up = fold, warm_up
        self._next_read = NextRead(fold.engine, strategies, every)
        self._shown_lists = ShownLists(fold.engine, strategies, every)

    def run(self, events: Iterable[AnyEvent], on_refusal: OnRefusal) -> None:
        start = None
        for event, outcome in with_outcomes(event for event in events if type(event) is not Served):
            warm_at = start or event.time + self._warm_up
            is_warm = event.time >= warm_at
            # A list is asked before the engine sees it, and counts only if the engine then takes it.
            marks = self._shown_lists.ask(outcome) if is_warm and isinstance(outcome, ListOutcome) else None
            if not self._fold.apply(event, on_refusal) or not isinstance(event, (View, Shown)):
                continue
            start = warm_at
            if marks:
                self._shown_lists.add_case(event, marks)
            elif is_warm and type(event) is View:
                self._next_read.after(event, outcome if isinstance(outcome, Outcome) else None)

    def report(self, baseline: str) -> EvaluationReport:
        return EvaluationReport(
            events=self._fold.applied,
            cases=self._next_read.sample.cases,
            returning_cases=self._next_read.returning_cases,
            readers=self._next_read.sample.readers,
            baseline=baseline,
            strategies=self._next_read.scores(baseline),
            shown_lists=self._shown_lists.report(baseline),
        )
