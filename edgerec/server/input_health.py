"""Whether a real share of the last few minutes' input was refused, or was on articles that nothing describes."""

import asyncio
import logging
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from time import monotonic

from edgerec.domain.errors import BadInput, quoted
from edgerec.engine import Engine
from edgerec.reports.operations import InputAlarm
from edgerec.server.pages import PageReaders
from edgerec.server.pages.inspection import NOT_AN_ARTICLE

log = logging.getLogger(__name__)
PERIOD_SECONDS, PERIODS = 60, 3
CHECK_SECONDS = 2
ALARMING_SHARE, LEAST_EVENTS = 0.2, 5
# A tag in the site's footer also reports front pages and sections, which is no fault.
ALARMING_SHARE_OF_OTHER_PAGES = 0.8
MOST_NAMES = 200
UNMATCHED = "nothing describes their articles: check that the feed's ids or links match the traffic's"
OFF_ORIGIN = "their address is not on a listed origin, and nothing else describes them"


@dataclass
class InputCounts:
    """One publisher's input."""

    events: int = 0
    undated: int = 0
    # Views on a site that sends no descriptions at all, which is no fault.
    never_described: int = 0
    refused: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    # Views by the name of the article. Whether it is still unknown is asked later, so a story that breaks is no alarm.
    unknown: Counter[str] = field(default_factory=Counter)


class InputHealth:
    def __init__(self, engine: Engine, pages: PageReaders) -> None:
        self._engine, self._pages = engine, pages
        # By publisher. Those that neither the config nor the engine has are under "".
        self._periods = deque([defaultdict[str, InputCounts](InputCounts)], maxlen=PERIODS)

    def of(self, publisher: str) -> InputCounts:
        is_known = publisher in self._engine.publishers or publisher in self._engine.config.publishers
        return self._periods[-1][publisher if is_known else ""]

    def on_refusal(self, publisher: str, error: BadInput) -> None:
        period = self.of(publisher)
        period.events += 1
        period.refused[error.kind] += 1
        period.examples[error.kind] = str(error)

    def on_unknown(self, publisher: str, name: str, views: int) -> None:
        """Past the bound a view is put down to the last name, which makes the names a sample."""
        if not self._expects_descriptions(publisher):
            self.of(publisher).never_described += views
            return
        unknown = self.of(publisher).unknown
        unknown[name if name in unknown or len(unknown) < MOST_NAMES else next(reversed(unknown))] += views

    async def run(self) -> None:
        """Starts new periods, and logs each alarm once."""
        logged, period_end = set[tuple[str, str]](), monotonic() + PERIOD_SECONDS
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            alarms = {(alarm.publisher, alarm.cause): alarm for alarm in self.alarms()}
            for key in alarms.keys() - logged:
                log.warning("%s", alarms[key].in_full())
            logged = set(alarms)
            if monotonic() >= period_end:
                self._periods.append(defaultdict(InputCounts))
                period_end = monotonic() + PERIOD_SECONDS

    def undated_views(self) -> int:
        return sum(each.undated for period in self._periods for each in period.values())

    def unknown_views(self) -> int:
        counts = [each for period in self._periods for each in period.values()]
        unnamed = sum(each.refused["unknown article"] + each.never_described for each in counts)
        return unnamed + sum(views for publisher in self._publishers() for _, views, _ in self._unknown(publisher))

    def alarms(self) -> list[InputAlarm]:
        return [alarm for publisher in self._publishers() if (alarm := self._alarm(publisher))]

    def _publishers(self) -> dict[str, None]:
        return dict.fromkeys(name for period in self._periods for name in period)

    def _expects_descriptions(self, publisher: str) -> bool:
        known = self._engine.publishers.get(publisher)
        return bool(
            (known and known.is_described) or self._pages.of(publisher) or self._engine.config.has_feed(publisher)
        )

    def _own(self, publisher: str) -> list[InputCounts]:
        return [period[publisher] for period in self._periods if publisher in period]

    def _unknown(self, publisher: str) -> Iterator[tuple[str, int, str]]:
        """Names, their views and the cause, the most viewed first. A page that is being read is none of them."""
        pages = self._pages.of(publisher)
        for name, views in sum((each.unknown for each in self._own(publisher)), Counter[str]()).most_common():
            if self._engine.description(publisher, name).described_at:
                continue
            if not (pages and "/" in name):
                yield name, views, UNMATCHED
            elif cause := pages.problem_with(name) if pages.can_read(name) else OFF_ORIGIN:
                yield name, views, cause if cause in (NOT_AN_ARTICLE, OFF_ORIGIN) else f"the site answers: {cause}"

    def _alarm(self, publisher: str) -> InputAlarm | None:
        counts, examples, periods = Counter[str](), dict[str, str](), self._own(publisher)
        # What names no known publisher is set against all input, as it may be anyone's.
        all_input = periods if publisher else [each for period in self._periods for each in period.values()]
        events = max(sum(each.events for each in all_input), 1)
        for period in periods:
            counts.update({f"refused ({kind})": count for kind, count in period.refused.items()})
            examples |= {f"refused ({kind})": example for kind, example in period.examples.items()}
        for name, views, why in self._unknown(publisher):
            counts[cause := f"on unknown articles ({why})"] += views
            examples.setdefault(cause, quoted(name, 200))
        if counts[other_pages := f"on unknown articles ({NOT_AN_ARTICLE})"] < ALARMING_SHARE_OF_OTHER_PAGES * events:
            del counts[other_pages]
        if counts.total() < max(ALARMING_SHARE * events, LEAST_EVENTS):
            return None
        ((cause, count),) = counts.most_common(1)
        return InputAlarm(publisher=publisher, share=min(count / events, 1), cause=cause, example=examples[cause])
