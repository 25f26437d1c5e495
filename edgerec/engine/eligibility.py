"""Which articles one request may be offered. Every list passes through here, filler included."""

import re

from edgerec.config import PublisherSettings
from edgerec.engine.catalogue import Catalogue
from edgerec.events import Request
from edgerec.signals.board import Signals
from edgerec.signals.reader import Reader

# What survives ORP's round trip through a 64-bit integer.
_is_orp_id = re.compile(r"[1-9][0-9]{0,17}").fullmatch


class Eligibility:
    def __init__(
        self,
        request: Request,
        now: int,
        reader: Reader | None,
        category: str | None,
        settings: PublisherSettings,
        catalogue: Catalogue,
        signals: Signals,
    ) -> None:
        self.ruled_out = reader.known_articles() if reader else set()
        self.ruled_out.update(request.exclude)
        if request.article:
            self.ruled_out.add(request.article)
        self._oldest = now - settings.max_age
        self.fresh_since = max(now - settings.fresh_for, self._oldest)
        self.only_category = category if settings.sections == "same" else None
        self._not_category = category if settings.sections == "other" else None
        self._still_read = settings.still_read
        self._tag = request.tag
        self._now = now
        self._numeric_ids = request.numeric_ids
        self._articles = catalogue.articles
        self._signals = signals

    def allows(self, article_id: str) -> bool:
        return article_id not in self.ruled_out and self.objection(article_id) is None

    def objection(self, article_id: str) -> str | None:
        """What keeps an article out of this list, history aside, if anything."""
        article = self._articles.get(article_id)
        if article is None:
            return "unknown"
        if not article.recommendable:
            return "unrecommendable"
        if article.expires_at is not None and article.expires_at <= self._now:
            return "expired"
        born = article.published_at
        if born is None:
            born = article.first_seen
        elif born > self._now:
            return "embargoed"
        if born < self.fresh_since:
            if born < self._oldest:
                return "too old"
            if not self._signals.is_still_read(article_id, self._now, self._still_read):
                return "stale"
        if (self.only_category and article.category != self.only_category) or (
            self._not_category and article.category == self._not_category
        ):
            return "wrong section"
        if self._tag and self._tag not in article.labels:
            return "wrong section"
        if self._numeric_ids and not _is_orp_id(article_id):
            return "not a number"
        return None
