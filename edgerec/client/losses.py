"""Counts and reports the events and lookups that failed with no caller to raise to."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from threading import RLock
from time import monotonic
from typing import Any

from msgspec import Struct

from edgerec.client.wire import decode_event

log = logging.getLogger("edgerec.client")
QUEUE_FULL, NOT_DELIVERED, FALLBACK = "queue full", "not delivered", "fallback"
LOG_EVERY_SECONDS = 10


class Lost(Struct, frozen=True):
    """A queued event that the server rejected, or that was dropped."""

    event: dict[str, Any]
    # "queue full", "not delivered", or the server's kind of rejection.
    kind: str
    reason: str


class Losses:
    def __init__(self, on_lost: Callable[[Lost], object] | None) -> None:
        self._on_lost = on_lost
        self.reset()

    def reset(self) -> None:
        self._lock = RLock()
        self._counts: Counter[str] = Counter()
        self._quiet_until: dict[str, float] = {}
        # By kind: how many the log has not told of yet, and the last one's reason.
        self._untold: dict[str, tuple[int, str]] = {}

    def counts(self) -> Counter[str]:
        with self._lock:
            return self._counts.copy()

    def on_events(self, lines: Sequence[bytes], kind: str, reason: str) -> None:
        if lines:
            self._add(kind, reason, len(lines))
        if self._on_lost:
            for line in lines:
                try:
                    self._on_lost(Lost(decode_event(line), kind, reason))
                except Exception:
                    log.exception("edgerec: on_lost failed")

    def on_fallback(self, reason: str) -> None:
        self._add(FALLBACK, reason, 1)

    def _add(self, kind: str, reason: str, count: int) -> None:
        with self._lock:
            self._counts[kind] += count
            self._untold[kind] = (self._untold.get(kind, (0, ""))[0] + count, reason)
        self.tell()

    def tell(self, at_once: bool = False) -> None:
        """An outage must not flood the site's log, so each kind has one line in ten seconds."""
        with self._lock:
            now = monotonic()
            kinds = [kind for kind in self._untold if at_once or now >= self._quiet_until.get(kind, 0)]
            due = {kind: self._untold.pop(kind) for kind in kinds}
            self._quiet_until |= dict.fromkeys(kinds, now + LOG_EVERY_SECONDS)
        for kind, (count, reason) in due.items():
            if kind == FALLBACK:
                log.warning("edgerec: %d lookup(s) got the fallback: %s", count, reason)
            else:
                log.warning("edgerec: %d event(s) lost (%s): %s", count, kind, reason)
