"""The newsroom's rules, their history, and an index of those in force.

The index is built once for each stretch of time in which no rule starts or ends, so a lookup pays
for a few dict probes however many rules there are.
"""

import math
from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from edgerec.events import Rule, RuleChange
from edgerec.signals.article import Article
from edgerec.state import Kept, Stateful
from edgerec.times import DAY
from edgerec.urls import url_key

HISTORY = 2000
# A rule that has ended is kept this long, then lives on only in the history.
KEPT_AFTER_END = DAY


class HistoryEntry(Struct, array_like=True):
    time: int
    action: str
    author: str | None
    rule: Rule


@lru_cache(maxsize=4096)
def _category_label(category: str | None) -> str:
    """A rule on a category must not catch an article that merely has a tag or a keyword of that name."""
    return f"\n{category or ''}".casefold()


def target_label(rule: Rule) -> str:
    return _category_label(rule.category) if rule.category else (rule.tag or "").casefold()


def labels_of(article: Article) -> tuple[str, ...]:
    return (_category_label(article.category), *article.labels)


@dataclass(slots=True)
class InForce:
    """For one widget at one time. Of two rules that disagree, the one added later wins."""

    blocked: dict[str, Rule] = field(default_factory=dict)
    blocked_labels: dict[str, Rule] = field(default_factory=dict)
    # By slot, the latest first.
    pins: dict[int, list[Rule]] = field(default_factory=dict)
    # Above 1 is a boost, and below it a burial.
    factors: dict[str, float] = field(default_factory=dict)
    label_factors: dict[str, float] = field(default_factory=dict)
    greatest_factor: float = 1
    # Factors and articles, the greatest first.
    boosts: list[tuple[float, str]] = field(default_factory=list)
    lives: dict[str, int] = field(default_factory=dict)
    categories: frozenset[str] = frozenset()
    not_categories: frozenset[str] = frozenset()
    max_premium: float = math.inf
    min_count: int = 0
    min_views: int = 0

    def add(self, rule: Rule) -> None:
        label = target_label(rule)
        match rule.kind:
            case "block":
                (self.blocked if rule.article else self.blocked_labels)[rule.article or label] = rule
            case "pin":
                self.pins.setdefault(rule.slot or 1, []).insert(0, rule)
            case "boost" | "bury":
                factor = (rule.factor or 1) ** (1 if rule.kind == "boost" else -1)
                (self.factors if rule.article else self.label_factors)[rule.article or label] = factor
                self.greatest_factor = max(self.greatest_factor, factor)
            case "shelf-life":
                self.lives[rule.article or ""] = rule.life or 0
            case "widget":
                for name in ("categories", "not_categories"):
                    if getattr(rule, name) is not None:
                        setattr(self, name, frozenset(map(str.casefold, getattr(rule, name))))
                for name in ("max_premium", "min_count", "min_views"):
                    if getattr(rule, name) is not None:
                        setattr(self, name, getattr(rule, name))

    def block_on(self, article: Article) -> Rule | None:
        if article.id in self.blocked or self.blocked_labels.keys().isdisjoint(labels := labels_of(article)):
            return self.blocked.get(article.id)
        return next(self.blocked_labels[label] for label in labels if label in self.blocked_labels)

    def factor(self, article: Article) -> float:
        """A rule on the article itself comes first. Among those on its labels, a burial beats a boost."""
        by_label = self.label_factors
        if not by_label or article.id in self.factors:
            return self.factors.get(article.id, 1)
        if by_label.keys().isdisjoint(article.labels):
            return by_label.get(_category_label(article.category), 1)
        factors = [by_label[label] for label in labels_of(article) if label in by_label]
        return min(factors) if min(factors) < 1 else max(factors)


NO_RULES = InForce()


class Rules(Stateful):
    # In the order in which they were made.
    by_id: Kept[dict[str, Rule]]
    history: Kept[deque[HistoryEntry]]

    def __init__(self) -> None:
        self.by_id, self.history = {}, deque(maxlen=HISTORY)
        self.restored()

    def restored(self) -> None:
        self.pinned = {rule.article for rule in self.by_id.values() if rule.kind == "pin"}
        self.long_lived = {rule.article for rule in self.by_id.values() if rule.kind == "shelf-life"}
        self._by_address: dict[str, list[Rule]] | None = None
        self._widgets = {rule.widget for rule in self.by_id.values()}
        self._index: dict[str | None, tuple[float, float, InForce]] = {}

    def knows(self, rule_id: str) -> bool:
        return rule_id in self.by_id or any(entry.rule.id == rule_id for entry in self.history)

    def identify(self, article: Article, ids: Container[str]) -> None:
        """A rule that was made by address, before the article came, now takes its id. `ids` are no addresses."""
        if not (article.url and self.by_id):
            return
        if self._by_address is None:
            self._by_address = {}
            for rule in self.by_id.values():
                self._by_address.setdefault(url_key(rule.article or ""), []).append(rule)
        waiting = self._by_address.get(url_key(article.url), ())
        if found := {r.id: replace(r, article=article.id) for r in waiting if r.article and r.article not in ids}:
            self.by_id |= found
            self.restored()

    def apply(self, change: RuleChange) -> None:
        if change.rule and not self.knows(change.rule.id):
            self.by_id[change.rule.id] = change.rule
            self.history.append(HistoryEntry(change.time, "added", change.rule.author, change.rule))
        elif removed := self.by_id.pop(change.removes or "", None):
            self.history.append(HistoryEntry(change.time, "removed", change.author, removed))
        self.restored()

    def sweep(self, now: int) -> None:
        if ended := [id for id, rule in self.by_id.items() if rule.end and rule.end < now - KEPT_AFTER_END]:
            for id in ended:
                del self.by_id[id]
            self.restored()

    def in_force(self, widget: str | None, now: int) -> InForce:
        if not self.by_id:
            return NO_RULES
        widget = widget if widget in self._widgets else None
        since, until, rules = self._index.get(widget) or (0, 0, NO_RULES)
        if not since <= now < until:
            since, until, rules = -math.inf, math.inf, InForce()
            # A widget's own limits stand above general ones.
            for rule in sorted(self.by_id.values(), key=lambda rule: rule.kind == "widget" and bool(rule.widget)):
                for edge in filter(None, (rule.start, rule.end)):
                    since, until = (max(since, edge), until) if edge <= now else (since, min(until, edge))
                if rule.widget in (None, widget) and rule.is_in_force(now):
                    rules.add(rule)
            rules.boosts = sorted(((factor, id) for id, factor in rules.factors.items() if factor > 1), reverse=True)
            rules.pins = dict(sorted(rules.pins.items()))
            self._index[widget] = since, until, rules
        return rules
