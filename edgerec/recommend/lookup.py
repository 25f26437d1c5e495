"""What a strategy is given, and what it gives back.

A strategy only ranks: it yields picks from inside the lookup's mask, best first, for as long as it is asked for more.
Ranking must change no state.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from heapq import merge
from itertools import chain, takewhile

from edgerec.catalogue import Catalogue
from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.languages import language_code
from edgerec.domain.requests import Request
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.times import DAY, LONGEST_WINDOW, MAX_SKEW, MINUTE, Span
from edgerec.experiments.assignment import Experiments
from edgerec.features import Features
from edgerec.features.content import NEWEST_PER_LABEL
from edgerec.kernels.articles import Mask
from edgerec.kernels.context import Context
from edgerec.kernels.eligibility import Eligibility
from edgerec.kernels.keys import author_key, context_key, label_key, section_key
from edgerec.kernels.picks import Origin, Pick, Top, read_ranking
from edgerec.readers import Readers
from edgerec.readers.referrers import referrer_key
from edgerec.recommend.blend import Blend
from edgerec.recommend.blend.explanations import Explanations
from edgerec.recommend.rules import Rules


@dataclass(frozen=True, slots=True)
class Sources:
    """The parts of a publisher's state that a lookup reads."""

    settings: PublisherSettings
    catalogue: Catalogue
    readers: Readers
    features: Features
    blend: Blend
    rules: Rules
    experiments: Experiments
    # Writes a time in the publisher's zone.
    in_words: Callable[[int], str]


class Lookup:
    """One request with its names resolved: the request context, and the mask of what it may be offered."""

    __slots__ = (
        "context",
        "eligibility",
        "explanations",
        "given",
        "now",
        "request",
        "rules",
        "settings",
        "sources",
        "tag",
    )

    def __init__(
        self, sources: Sources, settings: PublisherSettings, request: Request, now: int, context: Context | None = None
    ) -> None:
        """`settings` are the publisher's, or those of the request's arm. The boxes of a page share a `context`."""
        self.sources, self.settings, self.request, self.now = sources, settings, request, now
        readers = sources.readers
        reader = readers.numbers.get(request.reader, 0)
        if context is None:
            page, page_key = sources.catalogue.resolve(request.article)
            context = Context(readers.columns, reader, now, context_key(request.device), context_key(request.region))
            if request.articles and not request.article:
                # As the click model learns it, where a click does not say on which page it was.
                page = readers.columns.pages[reader] * readers.columns.is_in_visit(reader, now)
            context.on_page(page, page_key, context_key(request.category), referrer_key(request.referrer))
            context.is_public = request.is_public
        rules, onward = sources.rules.in_force(request.widget, now), sources.features.popularity.onward
        mask = Eligibility(context, rules.index, onward, settings.fresh_for, settings.max_age, settings.still_read)
        self.context, self.rules, self.eligibility = context, rules, mask
        # The articles of a given list, with 0 for each unknown one.
        self.given: list[int] | None = None
        self.tag = request.tag and request.tag.casefold()
        # The signals behind the scores, if the request asks and the strategy can tell.
        self.explanations = Explanations() if request.explain else None

        mask.needs_numeric, mask.needs_drawable = request.numeric_ids, request.drawable
        for name in request.exclude:
            if article := sources.catalogue.find(name):
                mask.exclude(sources.catalogue.columns.keys[article])
        if settings.sections == "same":
            mask.only_category = context.category
        elif settings.sections == "other":
            mask.not_category = context.category
        if self.tag:
            mask.only_label = label_key(self.tag)
        if request.premium is not None:
            mask.only_premium = request.premium
        if request.language:
            mask.only_language, mask.language = context_key(known_language(request.language)), 0
        if request.author:
            mask.only_author = author_key(request.author)
        if reader in readers.interests:
            mask.muted = readers.interest_keys(reader, below=0)
            # To ask for a section by name is to want it.
            mask.muted.discard(mask.only_label)

    @property
    def window(self) -> int:
        return known_window(self.request.window)

    @property
    def category(self) -> str | None:
        """The open page's."""
        return self.sources.catalogue.descriptions[self.context.page].category or self.request.category

    def picks(self, top: Top, reason: str, origin: Origin = "strategy", mask: Mask | None = None) -> Iterator[Pick]:
        """Reads a ranking inside the mask, a list's length at first and then ever further."""
        return read_ranking(
            top, mask or self.eligibility, len(self.given or ()) or self.request.limit, self.now, reason, origin
        )

    def newest(self, since: int, section: int = 0) -> Iterator[int]:
        """Eligible articles, the newest first. It reads only the lookup's own sections, and no long embargo."""
        catalogue, mask = self.sources.catalogue, self.eligibility
        publish_time, until = catalogue.columns.publish_time, self.now + MAX_SKEW
        found: Iterable[int]
        if self.tag:
            labelled = self.sources.features.content.labelled.get(self.tag, [])
            found = takewhile(lambda article: publish_time(article) >= since, labelled)
            if len(labelled) > NEWEST_PER_LABEL // 2:
                # That list may have dropped older ones.
                older = catalogue.recency.newest(since, min(publish_time(labelled[-1]), until))
                found = chain(found, (each for each in filter(mask.allows, older) if each not in labelled))
        else:
            own = section or (mask.only_category and section_key(self.category))
            indexes = [
                catalogue.recency.newest(since, until, key) for key in ([own] if own else self.rules.sections or [0])
            ]
            found = indexes[0] if len(indexes) == 1 else merge(*indexes, key=publish_time, reverse=True)
        return filter(mask.allows, found)


@lru_cache(maxsize=64)
def known_window(text: str | None) -> int:
    with suppress(ValueError):
        if MINUTE <= (window := Span.parse(text) if text else DAY) <= LONGEST_WINDOW:
            return window
    raise BadInput("bad field", f'`window` must be a length of time from "1m" to "7d", not {quoted(text)}')


def known_language(name: str) -> str:
    if code := language_code(name):
        return code
    raise BadInput("bad field", f"`language` must be a language's code or name, such as de, not {quoted(name)}")
