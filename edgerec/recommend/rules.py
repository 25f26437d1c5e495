"""The newsroom's rules, their history, and an index of those in force.

The index is built once for each stretch of time in which no rule starts or ends, so a lookup pays
for a few dict probes however many rules there are.
"""

import math
from array import array
from collections import deque
from collections.abc import Callable, Container, Iterable

from msgspec import Struct
from msgspec.structs import replace

from edgerec.catalogue.names import name_keys
from edgerec.domain.events import RuleChange
from edgerec.domain.rules import Rule
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.keys import key_of, label_key, section_key
from edgerec.kernels.rules import RuleIndex

HISTORY = 2000
# A rule that has ended is kept this long, then lives on only in the history.
KEPT_AFTER_END = DAY


class HistoryEntry(Struct, array_like=True):
    time: int
    action: str
    author: str | None
    rule: Rule


def target_key(rule: Rule) -> int:
    """The key of the article, the category or the label that it is on."""
    return key_of(rule.article) or section_key(rule.category) or label_key(rule.tag)


class InForce:
    """The rules for one widget at one time. Of two that disagree, the one added later wins."""

    def __init__(self, articles: ArticleColumns, rules: list[tuple[int, Rule]]) -> None:
        """Each rule comes with its target's key."""
        self.index = RuleIndex(articles)
        self.blocks: dict[int, Rule] = {}
        # By slot, the latest first.
        self.pins: dict[int, list[Rule]] = {}
        self.shelf_lives: list[Rule] = []
        # The keys of the only categories that the widget takes.
        self.sections: list[int] = []
        self.max_premium: int | None = None
        self.min_count = 0
        self._factors: dict[int, float] = {}
        self._label_factors: dict[int, float] = {}
        # A widget's own limits stand above general ones.
        for key, rule in sorted(rules, key=lambda each: each[1].kind == "widget" and bool(each[1].widget)):
            self._add(key, rule)
        self.pins = dict(sorted(self.pins.items()))
        self.has_factors = bool(self._factors or self._label_factors)
        self.greatest_label_factor = max([1, *self._label_factors.values()])
        self.greatest_factor = max([self.greatest_label_factor, *self._factors.values()])
        by_factor = sorted(self._factors, key=self._factors.__getitem__, reverse=True)
        self.index.boosted = array("q", [key for key in by_factor if self._factors[key] > 1])

    def _add(self, key: int, rule: Rule) -> None:
        index = self.index
        match rule.kind:
            case "block":
                self.blocks[key] = rule
                (index.blocked if rule.article else index.blocked_by_label).put(key, 1)
            case "pin":
                self.pins.setdefault(rule.slot or 1, []).insert(0, rule)
            case "boost" | "bury":
                factor = (rule.factor or 1) ** (1 if rule.kind == "boost" else -1)
                (self._factors if rule.article else self._label_factors)[key] = factor
                (index.factors if rule.article else index.factors_by_label).put(key, factor)
            case "shelf-life":
                self.shelf_lives.append(rule)
                index.shelf_lives.put(key, rule.life or 0)
            case "widget":
                self._add_limits(rule)

    def _add_limits(self, rule: Rule) -> None:
        if rule.categories is not None:
            self.sections = list(dict.fromkeys(map(section_key, rule.categories)))
            self.index.sections = _key_set(self.sections)
        if rule.not_categories is not None:
            self.index.not_sections = _key_set(map(section_key, rule.not_categories))
        if rule.max_premium is not None:
            self.max_premium = rule.max_premium
        if rule.min_count is not None:
            self.min_count = rule.min_count
        if rule.min_views is not None:
            self.index.min_views = rule.min_views


def _key_set(keys: Iterable[int]) -> KeyMap:
    held = KeyMap()
    for key in filter(None, keys):
        held.put(key, 1)
    return held


class Rules(Stateful):
    # In the order in which they were made.
    by_id: Kept[dict[str, Rule]]
    history: Kept[deque[HistoryEntry]]

    def __init__(self, articles: ArticleColumns) -> None:
        self.by_id, self.history = {}, deque(maxlen=HISTORY)
        # The keys of the articles, categories and tags that may be ranked past `max_age`.
        self.long_lived = KeyMap()
        self._articles, self._none = articles, InForce(articles, [])
        self.restored()

    def restored(self) -> None:
        # The ids of articles that must not be evicted.
        self.pinned: set[str | None] = set()
        self.long_lived.clear()
        self._keyed: list[tuple[int, Rule]] = []
        self._widgets: set[str | None] = set()
        self._name_keys: set[int] = set()
        # By widget: from when and until when it holds, and the index.
        self._in_force: dict[str | None, tuple[float, float, InForce]] = {}
        for rule in self.by_id.values():
            self._note(rule)

    def knows(self, rule_id: str) -> bool:
        return rule_id in self.by_id or any(entry.rule.id == rule_id for entry in self.history)

    def on(self, keys: Container[int]) -> list[Rule]:
        """The rules on any of these targets."""
        return [rule for key, rule in self._keyed if key and key in keys]

    def follow(self, changed: list[int], identify: Callable[[str], str]) -> None:
        """Rules on a name that has come to mean an article take that article's id. `changed` are the names' keys."""
        if self._name_keys.isdisjoint(changed):
            return
        ids = {rule.id: identify(rule.article) for rule in self.by_id.values() if rule.article}
        if moved := {id: replace(self.by_id[id], article=ids[id]) for id in ids if ids[id] != self.by_id[id].article}:
            self.by_id |= moved
            self.restored()

    def apply(self, change: RuleChange) -> None:
        if change.rule and not self.knows(change.rule.id):
            self.by_id[change.rule.id] = change.rule
            self.history.append(HistoryEntry(change.time, "added", change.rule.author, change.rule))
            self._note(change.rule)
        elif removed := self.by_id.pop(change.removes or "", None):
            self.history.append(HistoryEntry(change.time, "removed", change.author, removed))
            self.restored()

    def sweep(self, now: int) -> None:
        if ended := [id for id, rule in self.by_id.items() if rule.end and rule.end < now - KEPT_AFTER_END]:
            for id in ended:
                del self.by_id[id]
            self.restored()

    def revive(self, now: int) -> None:
        """Brings back from the history those that ran out by a time which has been taken back."""
        removed = {entry.rule.id for entry in self.history if entry.action == "removed"}
        for rule in (entry.rule for entry in self.history):
            if rule.id not in removed and (rule.end or 0) > now:
                self.by_id.setdefault(rule.id, rule)
        self.restored()

    def in_force(self, widget: str | None, now: int) -> InForce:
        if not self.by_id:
            return self._none
        widget = widget if widget in self._widgets else None
        since, until, rules = self._in_force.get(widget) or (0, 0, self._none)
        if not since <= now < until:
            own = [each for each in self._keyed if each[1].widget in (None, widget)]
            edges = [edge for _, rule in own for edge in (rule.start, rule.end) if edge is not None]
            since = max([-math.inf, *(edge for edge in edges if edge <= now)])
            until = min([math.inf, *(edge for edge in edges if edge > now)])
            rules = InForce(self._articles, [each for each in own if each[1].is_in_force(now)])
            self._in_force[widget] = since, until, rules
        return rules

    def _note(self, rule: Rule) -> None:
        key = target_key(rule)
        if key or rule.kind == "widget":
            self._keyed.append((key, rule))
        self._widgets.add(rule.widget)
        if rule.kind == "pin":
            self.pinned.add(rule.article)
        elif rule.kind == "shelf-life" and key:
            self.long_lived.put(key, 1)
        if rule.article:
            self._name_keys.update(filter(None, name_keys(rule.article)))
        self._in_force.clear()
