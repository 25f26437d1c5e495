"""An editor's rule, as it is journalled and saved."""

from msgspec import Struct


class Rule(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """An editor's rule. formats/rules.py says which kind has which fields."""

    id: str
    kind: str
    article: str | None = None
    category: str | None = None
    tag: str | None = None
    slot: int | None = None
    factor: float | None = None
    life: int | None = None
    categories: tuple[str, ...] | None = None
    not_categories: tuple[str, ...] | None = None
    max_premium: int | None = None
    min_count: int | None = None
    min_views: int | None = None
    widget: str | None = None
    start: int | None = None
    end: int | None = None
    author: str | None = None
    note: str | None = None

    def is_in_force(self, now: int) -> bool:
        return (self.start is None or self.start <= now) and (self.end is None or now < self.end)
