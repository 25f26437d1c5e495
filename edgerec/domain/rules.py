"""An editor's rule, as it is journalled and saved."""

from typing import Literal

from msgspec import Struct

RuleKind = Literal["block", "pin", "boost", "bury", "shelf-life", "widget"]
# For a rule that names none.
BOOST_FACTOR, BURY_FACTOR = 2.0, 5.0


class RuleTerms(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """What a rule says, but for its times. formats/rules.py says which kind has which fields."""

    kind: RuleKind
    article: str | None = None
    category: str | None = None
    tag: str | None = None
    slot: int | None = None
    factor: float | None = None
    categories: tuple[str, ...] | None = None
    not_categories: tuple[str, ...] | None = None
    max_premium: int | None = None
    min_count: int | None = None
    min_views: int | None = None
    widget: str | None = None
    author: str | None = None
    note: str | None = None


class Rule(RuleTerms, frozen=True, kw_only=True):
    id: str
    start: int | None = None
    end: int | None = None
    life: int | None = None

    def is_in_force(self, now: int) -> bool:
        return (self.start is None or self.start <= now) and (self.end is None or now < self.end)
