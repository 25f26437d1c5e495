"""Folds a capture into an engine in this process: for replay, evaluation, reports and playback alike."""

from collections.abc import Callable, Iterable

from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput
from edgerec.domain.events import UNSTAMPED, AnyEvent
from edgerec.engine import Engine
from edgerec.engine.admission import Admission

# Is told of each event that was not taken.
OnRefusal = Callable[[AnyEvent, BadInput], None]
PROGRESS_EVERY = 1000


class Fold:
    def __init__(
        self, engine: Engine, on_progress: Callable[[int], None] | None = None, is_admitted: bool = False
    ) -> None:
        """`is_admitted` is for a server's own journal, where even a wrong time must stay until taken back."""
        self.engine = engine
        self.admission = Admission(engine, "events")
        self.applied = 0
        self._on_progress, self._wall, self._is_admitted = on_progress, UNSTAMPED, is_admitted

    def apply(self, event: AnyEvent, on_refusal: OnRefusal) -> AnyEvent | None:
        """Returns the event as it was admitted, or None."""
        if not UNSTAMPED < event.time <= self._wall:
            self._wall = wall_time()
        try:
            admitted = event if self._is_admitted else self.admission.admit(event, self._wall)
        except BadInput as error:
            on_refusal(event, error)
            return None
        self.engine.apply(admitted)
        self.applied += 1
        if self._on_progress and self.applied % PROGRESS_EVERY == 0:
            self._on_progress(self.applied)
        return admitted

    def run(self, events: Iterable[AnyEvent], on_refusal: OnRefusal) -> None:
        for event in events:
            self.apply(event, on_refusal)
