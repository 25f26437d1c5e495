"""An index of the rules in force, so that a lookup pays for a few probes however many rules there are."""

import math
from array import array
from collections.abc import Iterable
from copy import copy
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Struct

from edgerec.domain.rules import Rule
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.keys import section_key
from edgerec.kernels.rules import RuleIndex


class Entry(Struct, gc=False):
    """A rule, its place in the order in which they were made, and its target's key."""

    rule: Rule
    order: int
    key: int


class InForce:
    """The rules for one widget at one time. Of two that disagree, the one added later wins."""

    def __init__(self, articles: ArticleColumns) -> None:
        """It holds no rule."""
        self.index = RuleIndex(articles)
        # From when and until when it holds.
        self.since, self.until = -math.inf, math.inf
        self.blocks: dict[int, Entry] = {}
        # By slot, the latest first.
        self.pins: dict[int, list[Entry]] = {}
        self.shelf_lives: list[Entry] = []
        # The keys of the only categories that the widget takes.
        self.sections: list[int] = []
        self.max_premium: int | None = None
        self.min_count = 0
        self.has_factors = False
        self.greatest_label_factor = self.greatest_factor = 1.0
        self._factors: dict[int, float] = {}
        self._label_factors: dict[int, float] = {}
        # By key, the rule that stands.
        self._factor_entries: dict[int, Entry] = {}
        self._shelf_life_entries: dict[int, Entry] = {}

    def with_rules(self, entries: Iterable[Entry], now: int) -> "InForce":
        """A copy that also has these, given in order. It shares what they leave alone."""
        new, by_kind = copy(self), dict[str, list[Entry]]()
        new.index = self.index.copy()
        for entry in entries:
            rule = entry.rule
            if (rule.start is None and rule.end is None) or new._is_in_force(rule, now):
                by_kind.setdefault("boost" if rule.kind == "bury" else rule.kind, []).append(entry)
        for kind, own in by_kind.items():
            _ADDERS[kind](new, own)
        return new

    def _is_in_force(self, rule: Rule, now: int) -> bool:
        """Also narrows the time for which the index holds."""
        for edge in (rule.start, rule.end):
            if edge is not None and self.since < edge < self.until:
                self.since, self.until = (edge, self.until) if edge <= now else (self.since, edge)
        return rule.is_in_force(now)

    def _add_blocks(self, entries: list[Entry]) -> None:
        index = self.index
        self.blocks, standing = _latest(self.blocks, entries)
        index.blocked, index.blocked_by_label = index.blocked.copy(), index.blocked_by_label.copy()
        for entry in standing:
            (index.blocked if entry.rule.article else index.blocked_by_label).put(entry.key, 1)

    def _add_pins(self, entries: list[Entry]) -> None:
        pins = {slot: list(each) for slot, each in self.pins.items()}
        for entry in entries:
            pins.setdefault(entry.rule.slot or 1, []).append(entry)
        self.pins = {slot: sorted(pins[slot], key=_order_of, reverse=True) for slot in sorted(pins)}

    def _add_factors(self, entries: list[Entry]) -> None:
        index = self.index
        self._factor_entries, standing = _latest(self._factor_entries, entries)
        own, by_label = self._factors, self._label_factors = dict(self._factors), dict(self._label_factors)
        index.factors, index.factors_by_label = index.factors.copy(), index.factors_by_label.copy()
        for entry in standing:
            rule = entry.rule
            factor = (rule.factor or 1) ** (1 if rule.kind == "boost" else -1)
            (own if rule.article else by_label)[entry.key] = factor
            (index.factors if rule.article else index.factors_by_label).put(entry.key, factor)
        keys, factors = np.fromiter(own, np.int64, len(own)), np.fromiter(own.values(), np.float64, len(own))
        self.has_factors, self.greatest_label_factor = True, max([1, *by_label.values()])
        self.greatest_factor = float(factors.max(initial=self.greatest_label_factor))
        index.boosted = array("q", keys[np.argsort(-factors, kind="stable")[: (factors > 1).sum()]].tobytes())

    def _add_shelf_lives(self, entries: list[Entry]) -> None:
        self.shelf_lives = sorted(self.shelf_lives + entries, key=_order_of)
        self._shelf_life_entries, standing = _latest(self._shelf_life_entries, entries)
        self.index.shelf_lives = self.index.shelf_lives.copy()
        for entry in standing:
            self.index.shelf_lives.put(entry.key, entry.rule.life or 0)

    def _add_limits(self, entries: list[Entry]) -> None:
        """A widget's own limits stand above general ones, whichever came later."""

        def latest(name: str) -> Any:
            return next(
                (value for entry in reversed(entries) if (value := getattr(entry.rule, name)) is not None), None
            )

        if (categories := latest("categories")) is not None:
            self.sections = list(dict.fromkeys(map(section_key, categories)))
            self.index.sections = _key_set(self.sections)
        if (not_categories := latest("not_categories")) is not None:
            self.index.not_sections = _key_set(map(section_key, not_categories))
        for owner, name in ((self, "max_premium"), (self, "min_count"), (self.index, "min_views")):
            if (value := latest(name)) is not None:
                setattr(owner, name, value)


_ADDERS = {
    "block": InForce._add_blocks,
    "pin": InForce._add_pins,
    "boost": InForce._add_factors,
    "shelf-life": InForce._add_shelf_lives,
    "widget": InForce._add_limits,
}
_order_of = attrgetter("order")


def _latest(held: dict[int, Entry], entries: list[Entry]) -> tuple[dict[int, Entry], Iterable[Entry]]:
    """The latest of all for each key, and which of the new entries are among those."""
    new = {entry.key: entry for entry in entries if entry.key not in held or held[entry.key].order < entry.order}
    return held | new, new.values()


def _key_set(keys: Iterable[int]) -> KeyMap:
    held = KeyMap()
    for key in filter(None, keys):
        held.put(key, 1)
    return held
