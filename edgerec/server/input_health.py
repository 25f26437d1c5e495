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
ALARMING_SHARE_OF_CROWDED, LEAST_CROWDED = 0.8, 40
CROWDED = (
    "events from pages have one address, or a few: behind a CDN or a second proxy, "
    "set server.client_ip_header or server.trusted_proxies"
)
MOST_NAMES = 200
UNMATCHED = "nothing describes their articles: check that the feed's ids or links match the traffic's"
OFF_ORIGIN = "their address is not on a listed origin, and nothing else describes them"


@dataclass
class InputCounts:
    """One publisher's input."""

    events: int = 0
    views: int = 0
    undated: int = 0
    # Views on a site that sends no descriptions at all, which is no fault.
    never_described: int = 0
    # Events from pages, and those of them from crowded addresses.
    from_pages: int = 0
    crowded: int = 0
    refused: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    # Views by the name of the article. Whether it is still unknown is asked later, so a story that breaks is no alarm.
    unknown: Counter[str] = field(default_factory=Counter)

    def on_page_event(self, is_crowded: bool) -> None:
        self.from_pages += 1
        self.crowded += is_crowded


class InputHealth:
    def __init__(self, engine: Engine, pages: PageReaders) -> None:
        self._engine, self._pages = engine, pages
        # By publisher. Those that neither the config nor the engine has are under "".
        self._periods = deque([defaultdict[str, InputCounts](InputCounts)], maxlen=PERIODS)

    def of(self, publisher: str) -> InputCounts:
        is_known = publisher in self._engine.publishers or publisher in self._engine.config.publishers
        return self._periods[-1][publisher if is_known else ""]

    def forget(self, publisher: str) -> None:
        for period in self._periods:
            period.pop(publisher, None)

    def on_refusal(self, publisher: str, error: BadInput, count: int = 1) -> None:
        period = self.of(publisher)
        period.events += count
        period.refused[error.kind] += count
        period.examples[error.kind] = str(error)

    def on_unknown(self, publisher: str, name: str, views: int) -> None:
        """Past the bound a view is put down to the last name, which makes the names a sample."""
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
        return [
            alarm
            for publisher in self._publishers()
            if (alarm := self._alarm(publisher) or self._page_alarm(publisher) or self._address_alarm(publisher))
        ]

    def _publishers(self) -> dict[str, None]:
        return dict.fromkeys(name for period in self._periods for name in period)

    def expects_descriptions(self, publisher: str) -> bool:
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
        periods = self._own(publisher)
        # What names no known publisher is set against all input, as it may be anyone's.
        all_input = periods if publisher else [each for period in self._periods for each in period.values()]
        unknown, refused, examples = Counter[str](), Counter[str](), dict[str, str]()
        for period in periods:
            refused.update({f"events are refused ({kind})": count for kind, count in period.refused.items()})
            examples |= {f"events are refused ({kind})": example for kind, example in period.examples.items()}
        for name, count, why in self._unknown(publisher):
            unknown[cause := f"views are on unknown articles ({why})"] += count
            examples.setdefault(cause, quoted(name, 200))
        events, views = sum(each.events for each in all_input), sum(each.views for each in periods)
        other_pages = f"views are on unknown articles ({NOT_AN_ARTICLE})"
        if unknown[other_pages] < ALARMING_SHARE_OF_OTHER_PAGES * views:
            del unknown[other_pages]
        for counts, out_of in ((refused, events), (unknown, views)):
            if counts.total() >= max(ALARMING_SHARE * out_of, LEAST_EVENTS):
                ((cause, count),) = counts.most_common(1)
                return InputAlarm(
                    publisher=publisher, share=count / max(out_of, count), cause=cause, example=examples[cause]
                )
        return None

    def _address_alarm(self, publisher: str) -> InputAlarm | None:
        """All is counted even so, but a script could hide among the readers."""
        periods = self._own(publisher)
        crowded, events = sum(each.crowded for each in periods), sum(each.from_pages for each in periods)
        if crowded < max(ALARMING_SHARE_OF_CROWDED * events, LEAST_CROWDED):
            return None
        example = 'client_ip_header = "CF-Connecting-IP"'
        return InputAlarm(publisher=publisher, share=crowded / events, cause=CROWDED, example=example)

    def _page_alarm(self, publisher: str) -> InputAlarm | None:
        """While pages cannot be read, no deletion is noticed."""
        pages = self._pages.of(publisher)
        read, failures = pages.recent_failures() if pages else (0, [])
        if len(failures) < max(ALARMING_SHARE_OF_OTHER_PAGES * read, LEAST_EVENTS):
            return None
        (name, problem), share = failures[-1], len(failures) / read
        return InputAlarm(
            publisher=publisher, share=share, cause=f"page readings fail ({problem})", example=quoted(name, 200)
        )
