"""What a strategy is given, and what it gives back.

A strategy only ranks: it yields picks, best first, for as long as it is asked for more. The engine
drops what is not eligible and fills the list up. Ranking must change no state.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from edgerec.config import PublisherSettings
from edgerec.events import Request
from edgerec.signals.article import Article
from edgerec.signals.board import Signals
from edgerec.signals.ranking import Ranking
from edgerec.signals.reader import Reader
from edgerec.signals.situation import Situation, referrer_site, situation_of
from edgerec.times import MAX_SKEW

# The article, its score, and the reason in words.
Pick = tuple[str, float, str]


@dataclass(slots=True)
class Context:
    request: Request
    now: int
    # An article born before this is past `fresh_for`.
    fresh_since: int
    # The open article's category, if known.
    category: str | None
    reader: Reader | None
    signals: Signals
    settings: PublisherSettings
    articles: Mapping[str, Article]
    # Articles by the time when their age starts, grouped by category.
    births: Ranking
    # What this request has read or excluded, to pass over early. The engine checks again.
    ruled_out: set[str]
    is_eligible: Callable[[str], bool]
    # A strategy that can explain its scores puts each article's signals here, if the request asks.
    explanations: dict[str, dict[str, float]]

    def situation(self) -> Situation:
        request = self.request
        referrer = request.referrer and referrer_site(request.referrer)
        return situation_of(
            self.reader, request.article, self.now, self.category, request.device, request.region, referrer
        )

    def newest(self, category: str | None = None) -> Iterator[tuple[str, float]]:
        """Articles with their birth times. Starts past those under a long embargo."""
        return self.births.best(category, at_most=self.now + MAX_SKEW)


@dataclass(frozen=True)
class Strategy:
    name: str
    description: str
    rank: Callable[[Context], Iterable[Pick]]
    # Its lists take part in giving new articles a chance.
    explores: bool = False
    # Each article comes with the others of its story.
    lists_sources: bool = False
    # It looks at neither the request nor the reader, so requests can share its ranking.
    is_impersonal: bool = False


def because(reason: str, scored: Iterable[tuple[str, float]]) -> Iterator[Pick]:
    return ((article, score, reason) for article, score in scored)
