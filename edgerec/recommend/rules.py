"""The newsroom's rules and their history.

An index of those in force is built once for each stretch of time in which no rule starts or ends. A widget's index adds
its own rules to the general one.
"""

from collections import Counter, deque
from collections.abc import Callable, Container, Iterable
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from edgerec.catalogue.names import is_same_name, name_keys
from edgerec.domain.events import RuleChange
from edgerec.domain.rules import Rule
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import DAY
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.keys import key_of, label_key, section_key
from edgerec.recommend.in_force import Entry, InForce

HISTORY = 2000
# A rule that has ended is kept this long, then lives on only in the history.
KEPT_AFTER_END = DAY
SWEPT_AT_ONCE = 500


class HistoryEntry(Struct, array_like=True):
    time: int
    action: str
    author: str | None
    rule: Rule


def target_key(rule: Rule) -> int:
    """The key of the article, the category or the label that it is on."""
    return key_of(rule.article) or section_key(rule.category) or label_key(rule.tag)


class Rules(Stateful):
    # In the order in which they were made.
    by_id: Kept[dict[str, Rule]]
    history: Kept[deque[HistoryEntry]]

    def __init__(self, articles: ArticleColumns) -> None:
        self.by_id, self.history = {}, deque(maxlen=HISTORY)
        # The keys of the articles, categories and tags that may be ranked past `max_age`.
        self.long_lived = KeyMap()
        self._none = InForce(articles)
        self.restored()

    def restored(self) -> None:
        # The ids of articles that must not be evicted, and how many rules pin each.
        self.pinned = Counter[str | None]()
        self.long_lived.clear()
        self._orders = count()
        # By id, in order: all of them, and those of each widget that have a target or need none.
        self._entries: dict[str, Entry] = {}
        self._by_widget: dict[str | None, dict[str, Entry]] = {}
        # Rules' ids, by the keys of their articles' names.
        self._by_name: dict[int, list[str]] = {}
        self._in_force: dict[str | None, InForce] = {}
        for rule in self.by_id.values():
            self._note(rule)

    def knows(self, rule_id: str) -> bool:
        return rule_id in self.by_id or any(entry.rule.id == rule_id for entry in self.history)

    def on(self, keys: Container[int]) -> list[Rule]:
        """The rules on any of these targets."""
        return [entry.rule for entry in self._entries.values() if entry.key and entry.key in keys]

    def keys_spelt_like(self, name: str) -> list[int]:
        """The targets' keys of the rules that have this name in any spelling."""
        entries = (self._entries[id] for key in name_keys(name) for id in self._by_name.get(key, ()))
        return [entry.key for entry in entries if is_same_name(entry.rule.article, name)]

    def follow(self, changed: list[int], identify: Callable[[str], str]) -> None:
        """Rules on a name that has come to mean an article take that article's id. `changed` are the names' keys."""
        for id in dict.fromkeys(id for key in changed for id in self._by_name.get(key, ())):
            rule = self.by_id[id]
            if rule.article and (article := identify(rule.article)) != rule.article:
                self._unindex(self._entries[id])
                self.by_id[id] = replace(rule, article=article)
                self._note(self.by_id[id])

    def apply(self, change: RuleChange) -> None:
        if change.rule and not self.knows(change.rule.id):
            self.by_id[change.rule.id] = change.rule
            self.history.append(HistoryEntry(change.time, "added", change.rule.author, change.rule))
            self._note(change.rule)
        elif removed := self.by_id.get(change.removes or ""):
            self.history.append(HistoryEntry(change.time, "removed", change.author, removed))
            self._remove(removed)

    def sweep(self, now: int) -> None:
        ended = [rule for rule in self.by_id.values() if rule.end and rule.end < now - KEPT_AFTER_END]
        for rule in ended[:SWEPT_AT_ONCE]:
            self._remove(rule)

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
        widget = widget if widget in self._by_widget else None
        rules = self._in_force.get(widget)
        if rules is None or not rules.since <= now < rules.until:
            general = self._none if widget is None else self.in_force(None, now)
            rules = self._in_force[widget] = general.with_rules(self._by_widget.get(widget, {}).values(), now)
        return rules

    def all_in_force(self, now: int) -> list[InForce]:
        """The general rules if there are any, and those of each widget that has its own."""
        return [self.in_force(widget, now) for widget in self._by_widget]

    def _note(self, rule: Rule) -> None:
        """A known rule keeps its place."""
        known = self._entries.get(rule.id)
        entry = self._entries[rule.id] = Entry(rule, known.order if known else next(self._orders), target_key(rule))
        if entry.key or rule.kind == "widget":
            self._by_widget.setdefault(rule.widget, {})[rule.id] = entry
        for key in _name_keys(rule):
            self._by_name.setdefault(key, []).append(rule.id)
        self._count(entry, 1)

    def _remove(self, rule: Rule) -> None:
        del self.by_id[rule.id]
        self._unindex(self._entries.pop(rule.id))
        own = self._by_widget.get(rule.widget, {})
        if own.pop(rule.id, None) and not own:
            del self._by_widget[rule.widget]

    def _unindex(self, entry: Entry) -> None:
        for key in _name_keys(entry.rule):
            self._by_name[key].remove(entry.rule.id)
            if not self._by_name[key]:
                del self._by_name[key]
        self._count(entry, -1)

    def _count(self, entry: Entry, step: int) -> None:
        """Follows a rule that comes or goes."""
        rule = entry.rule
        if rule.kind == "pin":
            self.pinned[rule.article] += step
            if not self.pinned[rule.article]:
                del self.pinned[rule.article]
        elif rule.kind == "shelf-life" and entry.key:
            self.long_lived.put(entry.key, self.long_lived.get(entry.key, 0) + step)
            if not self.long_lived.get(entry.key, 0):
                self.long_lived.discard(entry.key)
        if rule.widget is None:
            self._in_force.clear()
        else:
            self._in_force.pop(rule.widget, None)


def _name_keys(rule: Rule) -> Iterable[int]:
    return filter(None, name_keys(rule.article)) if rule.article else ()
