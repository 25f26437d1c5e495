"""State as a fold over events.

The engine does no I/O and reads no clock: time comes with each event and request. The same events in
the same order give the same answers, and `recommend` changes nothing that a later answer depends on.
"""

import gc
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import msgspec

from edgerec.catalogue import Article, Description
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import AnyEvent, ArticleUpdate, PublisherRemoval, Tick
from edgerec.domain.reloading import of_the_state, reloaded
from edgerec.domain.requests import Answer, Request
from edgerec.domain.settings import Config
from edgerec.domain.state import dump, load, split_by_name
from edgerec.engine import article_queries, format1
from edgerec.engine.leaps import LEAP
from edgerec.engine.publisher import Publisher, Purpose
from edgerec.engine.removals import STARTS_NOTHING, Removals
from edgerec.engine.undoing import apply_in_doubt
from edgerec.readers import Holder
from edgerec.recommend import fill_page, find_strategy, prepare

# The version of what `dump` writes, and of the journal. Adding a field or a feature does not change it.
FORMAT = 2
# A publisher's part of the saved state has this too once it has been removed, and only this until it starts anew.
_REMOVED_AT = "removed_at"
_UNDESCRIBED = Description()
_LOADERS = {1: format1.load, FORMAT: load}


class Engine:
    def __init__(self, config: Config | None = None, purpose: Purpose = "both") -> None:
        self._purpose = purpose
        self.config = config or Config()
        self.publishers: dict[str, Publisher] = {}
        self.removals = Removals()
        # By publisher: what holds readers' ids in this process besides the state. Erasure and the rest reach these too.
        self.holders = defaultdict[str, list[Holder]](list)
        _check_strategies(self.config)

    def reconfigure(self, wanted: Config) -> tuple[list[str], bool]:
        """Takes what it can of a new config, or raises and takes nothing.

        Returns the settings that need a restart, and whether some publisher's events now count otherwise.
        """
        _check_strategies(wanted)
        old, (self.config, waiting) = self.config, reloaded(self.config, wanted, self.publishers)
        for publisher in self.publishers.values():
            publisher.reconfigure(self.config)
        return waiting, any(of_the_state(old, name) != of_the_state(self.config, name) for name in self.publishers)

    def apply(self, event: AnyEvent) -> None:
        if type(event) is PublisherRemoval:
            self.removals.add(event)
            self.publishers.pop(event.publisher, None)
            self.release(event.publisher)
            return
        if (publisher := self.publishers.get(event.publisher)) is None:
            if event.publisher in self.removals.times and type(event) in STARTS_NOTHING:
                return
            publisher = self._add(event.publisher)
        is_in_doubt = publisher.leaps.pending or publisher.leaps.refuted or publisher.is_provisional
        if is_in_doubt or event.time > publisher.now + LEAP or type(event) is Tick:
            self.publishers[event.publisher] = apply_in_doubt(publisher, event)
        else:
            publisher.apply(event)

    def is_removed(self, publisher: str) -> bool:
        """And no event has started it anew."""
        return publisher in self.removals.times and publisher not in self.publishers

    def release(self, publisher: str) -> None:
        """Has the rest of the process let go of a publisher that was removed."""
        self.holders[publisher].clear()
        for listener in self.removals.listeners:
            listener(publisher)

    def recommend(self, publisher: str, request: Request, now: int) -> Answer:
        if publisher not in self.publishers:
            if request.articles:
                return prepare(self.publisher(publisher).sources, request, now).answer()
            return Answer(find_strategy(request.strategy or self.config.of(publisher).strategy).name, [])
        return prepare(self.publishers[publisher].sources, request, now).answer()

    def fill_page(self, publisher: str, boxes: Sequence[Request], now: int) -> list[Answer]:
        if publisher not in self.publishers:
            return [self.recommend(publisher, request, now) for request in boxes]
        return fill_page(self.publishers[publisher].sources, boxes, now)

    def publisher(self, name: str) -> Publisher:
        """For reports. One that has sent nothing reads as empty."""
        return self.publishers.get(name) or Publisher(name, self.config, self._purpose, [])

    def identify(self, publisher: str, id_or_url: str) -> str:
        """The id of the article that this names, or the name itself if there is none."""
        known = self.publishers.get(publisher)
        return known.catalogue.identify(id_or_url) if known else id_or_url

    def has_article(self, publisher: str, name: str) -> bool:
        known = self.publishers.get(publisher)
        return known is not None and known.catalogue.identify(name) in known.catalogue

    def article(self, publisher: str, name: str) -> Article | None:
        known = self.publishers.get(publisher)
        return known.catalogue.get(known.catalogue.identify(name)) if known else None

    def description(self, publisher: str, name: str) -> Description:
        """An empty one if the article is unknown. It is quicker to get than the whole article."""
        known = self.publishers.get(publisher)
        return known.catalogue.description_of(name) if known else _UNDESCRIBED

    def leading_addresses(self, publisher: str, count: int) -> list[str]:
        """Those of the most read articles that are not gone, or for one with no address, its id."""
        known = self.publishers.get(publisher)
        return article_queries.leading_addresses(known, count) if known else []

    def blocked_ids(self, publisher: str, count: int) -> list[str]:
        known = self.publishers.get(publisher)
        return article_queries.blocked_ids(known, count) if known else []

    def namesakes(self, publisher: str, update: ArticleUpdate) -> list[Article]:
        known = self.publishers.get(publisher)
        return article_queries.namesakes(known, update) if known else []

    def version_replaced(self, update: ArticleUpdate, is_repeat: bool) -> int | None:
        """The time of the description that an update would replace, or None if it would add nothing."""
        if update.publisher not in self.publishers:
            return 0
        catalogue = self.publishers[update.publisher].catalogue
        known = catalogue.description_of(update.article)
        # Eviction takes an article's link and title, even if a view has brought it back since.
        is_held = is_repeat and self.has_article(update.publisher, update.article) and (known.url or known.title)
        return None if is_held or catalogue.is_up_to_date(update) else known.described_at

    def doubted_span(self) -> int:
        """By how much the machine's clock may be ahead."""
        return max((each.leaps.doubted(each.now) for each in self.publishers.values()), default=0)

    def dump(self) -> bytes:
        parts: dict[str, Any] = {name: dump(publisher) for name, publisher in self.publishers.items()}
        for name, time in sorted(self.removals.times.items()):
            parts.setdefault(name, {})[_REMOVED_AT] = time
        return msgspec.msgpack.encode(parts)

    def load(self, saved: bytes | memoryview, version: int = FORMAT, only: Collection[str] = ()) -> None:
        """Replaces all state. `only` names the publishers to take, if not all."""
        self.publishers.clear()
        self.removals.times = {}
        # Loading makes no garbage, and collecting all along doubles its time.
        gc.disable()
        try:
            for name, raw in split_by_name(saved).items():
                if not only or name in only:
                    self._load_part(name, raw, version)
        finally:
            gc.enable()

    def _load_part(self, name: str, raw: msgspec.Raw, version: int) -> None:
        if _REMOVED_AT in (attributes := split_by_name(raw)):
            self.removals.times[name] = msgspec.msgpack.decode(attributes.pop(_REMOVED_AT), type=int)
            if not attributes:
                return
            raw = msgspec.Raw(msgspec.msgpack.encode(attributes))
        _LOADERS[version](self._add(name), raw)

    def _add(self, name: str) -> Publisher:
        self.publishers[name] = Publisher(name, self.config, self._purpose, self.holders[name])
        return self.publishers[name]


def _check_strategies(config: Config) -> None:
    named = [settings.strategy for settings in config.every_publisher()]
    named += [arm.strategy for each in config.experiments.values() for arm in each.arms.values() if arm.strategy]
    for name in named:
        try:
            find_strategy(name)
        except BadInput as error:
            raise UserError(f"in the config file, {error}") from None
