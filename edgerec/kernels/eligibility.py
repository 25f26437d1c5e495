"""Which articles one request may be offered, and why not. Every such rule is in this file.

Strategies, pins and filler all pick inside this mask, and `why` reads its codes.
"""

from enum import IntEnum

from edgerec.kernels.articles import Mask
from edgerec.kernels.context import Context
from edgerec.kernels.counters import DecayedCounter
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.rules import RuleIndex


class Exclusion(IntEnum):
    """The exclusion reasons, in the order in which they are tested. A pin overrides all from READ on."""

    NONE = 0
    UNKNOWN = 1
    BLOCKED = 2
    UNRECOMMENDABLE = 3
    GONE = 4
    EXPIRED = 5
    EMBARGOED = 6
    NOT_NUMERIC = 7
    NOT_DRAWABLE = 8
    OPEN_PAGE = 9
    EXCLUDED = 10
    FILTERED = 11
    READ = 12
    MUTED = 13
    WRONG_SECTION = 14
    PAST_SHELF_LIFE = 15
    TOO_OLD = 16
    STALE = 17
    TOO_FEW_VIEWS = 18
    PREMIUM = 19
    OTHER_LANGUAGE = 20


# The same as C integers, since an enum's member costs more to fetch than most tests do to run.
_NONE, _UNKNOWN, _BLOCKED, _UNRECOMMENDABLE, _GONE, _EXPIRED, _EMBARGOED = range(7)
_NOT_NUMERIC, _NOT_DRAWABLE, _OPEN_PAGE, _EXCLUDED, _FILTERED, _READ, _MUTED = range(7, 14)
_WRONG_SECTION, _PAST_SHELF_LIFE, _TOO_OLD, _STALE, _TOO_FEW_VIEWS, _PREMIUM, _OTHER_LANGUAGE = range(14, 21)
# One reader going on to an article keeps it alive for a day at most.
_LEAST_ONWARD = 2.0**-24


class Eligibility(Mask):
    def __init__(
        self, context: Context, rules: RuleIndex, onward: DecayedCounter, fresh_for: int, max_age: int, still_read: int
    ) -> None:
        self._context, self._rules, self._onward, self._still_read = context, rules, onward, still_read
        self._articles = self._context.readers.articles
        self._set_ages(fresh_for, max_age)
        # What the request asks for besides. A key of 0 asks nothing.
        self.needs_numeric = self.needs_drawable = False
        # The list has as many premium articles as it may.
        self.needs_free = False
        self.only_category = self.not_category = self.only_label = self.only_language = self.only_author = 0
        # 0 or 1, or below 0 either.
        self.only_premium = -1
        # The open page's, until a list runs short of articles in it.
        self.language = self._articles.languages[self._context.page]
        self.has_met_other_language = False
        # The keys of excluded articles, and of the labels that the reader has muted.
        self.excluded: KeyMap | None = None
        self.muted: KeyMap | None = None
        # For a list that is given: its articles, less those withheld. The mask is then these and no more.
        self.given: KeyMap | None = None

    def _set_ages(self, fresh_for: int, max_age: int) -> None:
        self.oldest = self._context.time - max_age
        self.fresh_since = self._context.time - min(fresh_for, max_age)

    def exclude(self, key: int) -> None:
        if self.excluded is None:
            self.excluded = KeyMap()
        self.excluded.put(key, 1)

    def allows(self, article: int) -> bool:
        if self.given is not None:
            return self.given.has(article)
        # Most of a long list is too old, which one column tells.
        return self._exclusion_by_age(article) == _NONE and self.exclusion(article) == _NONE

    def allows_pin(self, article: int) -> bool:
        return not _NONE < self.exclusion(article) < _READ

    def exclusion(self, article: int) -> int:
        """The first reason that keeps an article out, as an `Exclusion`'s value."""
        articles, context = self._articles, self._context
        if not articles.held.has(article):
            return _UNKNOWN
        withheld = self.withholding(article)
        if withheld:
            return withheld
        if self.needs_numeric and not articles.is_numeric[article]:
            return _NOT_NUMERIC
        if self.needs_drawable and not articles.is_drawable[article]:
            return _NOT_DRAWABLE
        if article == context.page:
            return _OPEN_PAGE
        if self.excluded is not None and self.excluded.has(articles.keys[article]):
            return _EXCLUDED
        if not self._passes_filters(article):
            return _FILTERED
        if context.reader and context.readers.has_read(context.reader, article):
            return _READ
        if self.muted is not None and articles.first_label_in(article, self.muted):
            return _MUTED
        if not self._is_in_section(article):
            return _WRONG_SECTION
        by_age = self._exclusion_by_age(article)
        if by_age:
            return by_age
        if articles.views[article] < self._rules.min_views:
            return _TOO_FEW_VIEWS
        if self.needs_free and articles.is_premium[article]:
            return _PREMIUM
        if self.language and articles.languages[article] and articles.languages[article] != self.language:
            self.has_met_other_language = True
            return _OTHER_LANGUAGE
        return _NONE

    def withholding(self, article: int) -> int:
        """The reasons that hold even where an editor has chosen the article."""
        articles, now = self._articles, self._context.time
        if self._rules.blocking_key(article):
            return _BLOCKED
        if not articles.is_recommendable[article]:
            return _UNRECOMMENDABLE
        if articles.is_gone[article]:
            return _GONE
        if articles.expiry_times[article] <= now:
            return _EXPIRED
        if articles.publish_times[article] > now and articles.is_dated[article]:
            return _EMBARGOED
        return _NONE

    def _passes_filters(self, article: int) -> bool:
        articles = self._articles
        if self.only_premium >= 0 and articles.is_premium[article] != self.only_premium:
            return False
        if self.only_language and articles.languages[article] != self.only_language:
            return False
        return not self.only_author or articles.has_label(article, self.only_author)

    def _is_in_section(self, article: int) -> bool:
        articles, rules = self._articles, self._rules
        if self.only_category and articles.categories[article] != self.only_category:
            return False
        if self.not_category and articles.categories[article] == self.not_category:
            return False
        if rules.sections.size and not rules.sections.has(articles.sections[article]):
            return False
        if rules.not_sections.size and (
            rules.not_sections.has(articles.sections[article]) or articles.first_label_in(article, rules.not_sections)
        ):
            return False
        return not self.only_label or articles.has_label(article, self.only_label)

    def _exclusion_by_age(self, article: int) -> int:
        now, published = self._context.time, self._articles.publish_times[article]
        if self._rules.shelf_lives.size:
            life = self._rules.shelf_life(article)
            if life >= 0:
                return _PAST_SHELF_LIFE if now - published > life else _NONE
        if published >= self.fresh_since:
            return _NONE
        if published < self.oldest:
            return _TOO_OLD
        if self._onward.is_among_best(article, self._still_read) and self._onward.value(article, now) >= _LEAST_ONWARD:
            return _NONE
        return _STALE


class Within(Mask):
    """The part of a mask that lies in one category."""

    def __init__(self, mask: Mask, context: Context) -> None:
        self._mask, self._articles, self._category = mask, context.readers.articles, context.category

    def allows(self, article: int) -> bool:
        return self._articles.categories[article] == self._category and self._mask.allows(article)


class Unread(Mask):
    """What a reader might have chosen, for learning: all but the open page and what they had viewed before."""

    def __init__(self, context: Context, chosen: int) -> None:
        self._context, self._chosen = context, chosen

    def allows(self, article: int) -> bool:
        context = self._context
        return article == self._chosen or not (
            article == context.read(0) or context.readers.has_viewed(context.reader, article)
        )
