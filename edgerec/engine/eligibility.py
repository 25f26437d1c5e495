"""Which articles one request may be offered. Every list passes through here, pins and filler included."""

import re
from typing import Literal

from edgerec.config import PublisherSettings
from edgerec.engine.catalogue import Catalogue
from edgerec.engine.rules import InForce
from edgerec.events import Request
from edgerec.signals.article import Article
from edgerec.signals.board import Signals
from edgerec.signals.reader import Reader

Objection = Literal[
    "unknown",
    "blocked",
    "unrecommendable",
    "expired",
    "embargoed",
    "not a number",
    "not drawable",
    "past its shelf life",
    "too old",
    "stale",
    "wrong section",
    "too few views",
]
_is_web_address = re.compile(r"https?://|/", re.I).match
# What survives ORP's round trip through a 64-bit integer.
_is_orp_id = re.compile(r"[1-9][0-9]{0,17}").fullmatch


def ruled_out_for(request: Request, reader: Reader | None) -> set[str]:
    """What the reader has read, the open page, and what the request excludes."""
    ruled_out = reader.known_articles() if reader else set()
    ruled_out.update(request.exclude)
    if request.article:
        ruled_out.add(request.article)
    return ruled_out


class Eligibility:
    def __init__(
        self,
        request: Request,
        now: int,
        reader: Reader | None,
        category: str | None,
        settings: PublisherSettings,
        rules: InForce,
        catalogue: Catalogue,
        signals: Signals,
    ) -> None:
        self.rules = rules
        self.ruled_out = ruled_out_for(request, reader)
        self.oldest = now - settings.max_age
        self.fresh_since = max(now - settings.fresh_for, self.oldest)
        self.only_category = category if settings.sections == "same" else None
        self._not_category = category if settings.sections == "other" else None
        self._is_narrowed = bool(
            self.only_category or self._not_category or request.tag or rules.categories or rules.not_categories
        )
        self._request, self._now, self._still_read = request, now, settings.still_read
        self._articles, self._signals = catalogue.articles, signals

    def allows(self, article_id: str) -> bool:
        return article_id not in self.ruled_out and self.objection(article_id) is None

    def objection(self, article_id: str, is_pinned: bool = False) -> Objection | None:
        """What keeps an article out of this list, history aside. A pin overrides all from age on."""
        article, rules = self._articles.get(article_id), self.rules
        if article is None:
            return "unknown"
        if article_id in rules.blocked or (rules.blocked_labels and rules.block_on(article)):
            return "blocked"
        if not article.recommendable:
            return "unrecommendable"
        if article.expires_at is not None and article.expires_at <= self._now:
            return "expired"
        born = article.published_at
        if born is None:
            born = article.first_seen
        elif born > self._now:
            return "embargoed"
        if self._request.numeric_ids and not _is_orp_id(article_id):
            return "not a number"
        if self._request.drawable and not (article.title and _is_web_address(article.url or "")):
            return "not drawable"
        if is_pinned:
            return None
        if article_id in rules.lives:
            if self._now - born > rules.lives[article_id]:
                return "past its shelf life"
        elif born < self.fresh_since:
            if born < self.oldest:
                return "too old"
            if not self._signals.is_still_read(article_id, self._now, self._still_read):
                return "stale"
        if self._is_narrowed and not self._is_in_section(article):
            return "wrong section"
        return "too few views" if article.views < rules.min_views else None

    def _is_in_section(self, article: Article) -> bool:
        category, rules, tag = (article.category or "").casefold(), self.rules, self._request.tag
        return (
            self.only_category in (None, article.category)
            and (self._not_category is None or self._not_category != article.category)
            and (tag is None or tag in article.labels)
            and (not rules.categories or category in rules.categories)
            and category not in rules.not_categories
        )
