"""Decides which of one publisher's pages to read, and when: unknown ones at once, and offered ones now and then."""

import logging
from collections import Counter, OrderedDict, deque
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic
from typing import Any

from edgerec.catalogue.addresses import is_home_page, without_tracking
from edgerec.domain.errors import BadInput
from edgerec.domain.events import ArticleUpdate
from edgerec.domain.times import SECOND
from edgerec.engine import Engine
from edgerec.server.pages.inspection import NOT_AN_ARTICLE, Finding, Inspector
from edgerec.server.pages.site import Site, Unreadable
from edgerec.store.log import Unavailable

log = logging.getLogger(__name__)
MOST_WAITING, MOST_REMEMBERED = 1000, 20_000
# Rechecks have workers of their own, so that no flood of new addresses starves them.
VIEWED_AT_ONCE, RECHECKED_AT_ONCE = 4, 2
FIRST_RETRY_SECONDS = 1
OUTCOMES_KEPT = 20
# How many times sooner than usual.
SECOND_LOOK = 6
# So many of the most read are read without waiting for a view, as after a warm-up.
LEADING, LEADING_EVERY_SECONDS = 100, 10


@dataclass
class Reading:
    """How the last reading of a page went."""

    finding: Finding = field(default_factory=Finding)
    failures: int = 0
    next_at: float = 0


class PageReader:
    def __init__(
        self, engine: Engine, publisher: str, site: Site, record: Callable[[ArticleUpdate], Awaitable[None]]
    ) -> None:
        # The ids in answers since the last tick.
        self.offered: set[str] = set()
        # Its publisher was removed, and a reading under way must not bring it back.
        self.is_closed = False
        self._engine, self._publisher, self._site, self._record = engine, publisher, site, record
        self._inspector = Inspector(engine, publisher, site, self._record_if_new)
        self._recheck_seconds = engine.config.of(publisher).recheck_every / SECOND
        # All by an article's id, or else by the address.
        self._readings: OrderedDict[str, Reading] = OrderedDict()
        self._viewed, self._to_recheck = Counter[str](), Counter[str]()
        self._busy: dict[str, Counter[str]] = {}
        self._leading_at = 0.0
        # The latest readings: when, of what, and why the site gave no answer, if so.
        self._outcomes: deque[tuple[float, str, str | None]] = deque(maxlen=OUTCOMES_KEPT)

    def can_read(self, name: str) -> bool:
        return self._site.address_of(name) is not None

    def problem_with(self, name: str) -> str | None:
        """Why its page gave no article, or None if that is not known yet."""
        reading = self._readings.get(self._key(name))
        return NOT_AN_ARTICLE if is_home_page(name) else reading.finding.problem if reading else None

    def recent_failures(self) -> tuple[int, list[tuple[str, str]]]:
        """How many pages were read of late, and those that the site would not give, each with the cause."""
        since = monotonic() - 2 * self._recheck_seconds
        latest = {name: problem for time, name, problem in self._outcomes if time > since}
        return len(latest), [(name, problem) for name, problem in latest.items() if problem]

    def on_view(self, name: str, views: int = 1) -> None:
        """Of an article whose page is unread, or gone."""
        if self._is_due(name):
            self._enqueue(self._viewed, self._key(name), views)

    def enrich(self, ids: Iterable[str]) -> None:
        """Reads those of these articles that have not been read."""
        for id in islice(ids, MOST_WAITING):
            if not self._engine.description(self._publisher, id).is_read:
                self._enqueue(self._to_recheck, self._key(id), 0)

    def jobs(self) -> Iterator[Coroutine[Any, Any, None]]:
        """The readings to start now."""
        offered, self.offered = self.offered, set()
        for id in offered:
            self._enqueue(self._to_recheck, id, 1)
        if monotonic() >= self._leading_at:
            self._leading_at = monotonic() + LEADING_EVERY_SECONDS
            self.enrich(self._engine.leading_addresses(self._publisher, LEADING))
            # A blocked article is never offered, and its block must follow it.
            for id in self._engine.blocked_ids(self._publisher, LEADING):
                self._enqueue(self._to_recheck, id, 1)
        for queue, at_once in ((self._viewed, VIEWED_AT_ONCE), (self._to_recheck, RECHECKED_AT_ONCE)):
            free = at_once - sum(each is queue for each in self._busy.values())
            for name, _ in queue.most_common(free) if queue else ():
                del queue[name]
                if self._is_due(name):
                    self._busy[name] = queue
                    yield self._read(name)

    def _key(self, name: str) -> str:
        id = self._engine.identify(self._publisher, name)
        return id if self._engine.has_article(self._publisher, id) else without_tracking(name)

    def _is_due(self, name: str) -> bool:
        return name not in self._busy and (name not in self._readings or monotonic() >= self._readings[name].next_at)

    def _enqueue(self, queue: Counter[str], name: str, weight: int) -> None:
        """The most wanted go first. A full queue lets its less wanted half go."""
        if self._is_due(name):
            queue[name] += weight
            if len(queue) > MOST_WAITING:
                for each, _ in queue.most_common()[MOST_WAITING // 2 :]:
                    del queue[each]

    async def _read(self, name: str) -> None:
        last, is_unreadable = self._readings.get(name) or Reading(), False
        try:
            finding = await self._inspect(name, last.finding)
        except Unreadable as error:
            finding, is_unreadable = Finding(problem=str(error)), True
        except (Unavailable, BadInput) as error:
            finding = Finding(problem=str(error))
        except Exception:
            log.exception("a page broke its reader")
            finding = Finding(problem="it could not be read; the log has the details")
        finally:
            del self._busy[name]
        # Any other problem may be over in a moment, as when a story is not yet through the site's cache.
        failures = last.failures + 1 if finding.problem not in (None, NOT_AN_ARTICLE) else 0
        seconds = min(FIRST_RETRY_SECONDS * 2 ** min(failures, 20), self._recheck_seconds)
        self._outcomes.append((monotonic(), name, finding.problem if is_unreadable else None))
        if not failures:
            # An article's page that has stopped being one is looked at once more before it counts as gone.
            is_in_doubt = (
                finding.problem not in (None, last.finding.problem)
                and self._engine.description(self._publisher, name).is_read
            )
            seconds = self._recheck_seconds / (SECOND_LOOK if is_in_doubt else 1)
        reading = Reading(finding, failures, monotonic() + seconds)
        for key in (name, self._key(name)):
            self._readings[key] = reading
            self._readings.move_to_end(key)
        while len(self._readings) > MOST_REMEMBERED:
            self._readings.popitem(last=False)

    async def _record_if_new(self, update: ArticleUpdate) -> None:
        if not self.is_closed and self._engine.version_replaced(update, is_repeat=False) is not None:
            await self._record(update)

    async def _inspect(self, name: str, last: Finding) -> Finding:
        known = self._engine.article(self._publisher, name)
        address = self._site.address_of((known and known.url) or name)
        if address is None or is_home_page(address):
            return Finding()
        return await self._inspector.inspect(address, known, last)
