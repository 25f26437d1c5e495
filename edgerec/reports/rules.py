"""Editors' rules as the API has them, and why an article is or is not in a list."""

from collections.abc import Callable
from datetime import UTC, tzinfo
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from msgspec import Meta, to_builtins
from msgspec.structs import asdict

from edgerec.domain.errors import quoted
from edgerec.domain.requests import Request
from edgerec.domain.rules import Rule, RuleTerms
from edgerec.domain.steps import Steps
from edgerec.domain.times import Span, iso
from edgerec.reports.calls import (
    MOST,
    ArticleName,
    Count,
    PublisherCall,
    Reply,
    ReportCall,
    SteppedCall,
    Time,
    title_of,
)

if TYPE_CHECKING:
    from edgerec.engine.publisher import Publisher

T = TypeVar("T")
_SEARCHED_IN_A_STEP = 256


class WrittenRule(RuleTerms, frozen=True, kw_only=True):
    """A rule with its times in words, as it is sent and as the history has it."""

    id: str | None = None
    start: str | None = None
    end: str | None = None
    life: str | None = None

    def in_a_line(self) -> str:
        terms = {name: value for name, value in to_builtins(self).items() if name not in _NOT_TERMS}
        words = (f"{name} {' '.join(each) if isinstance(each, tuple) else each}" for name, each in terms.items())
        return f"{self.kind} {', '.join(words)}" + (f" ({self.note})" if self.note else "")


class RuleRow(WrittenRule, frozen=True, kw_only=True):
    id: str
    in_force: bool
    # Only in the reply to a new rule.
    warning: str | None = None


_NOT_TERMS = ("id", "kind", "author", "note", "in_force", "warning")


def written(rule: Rule, zone: tzinfo = UTC) -> WrittenRule:
    start, end = (iso(time, zone) if time else None for time in (rule.start, rule.end))
    in_words: dict[str, Any] = {"start": start, "end": end, "life": rule.life and str(Span(rule.life))}
    return WrittenRule(**asdict(rule) | in_words)


def rule_row(rule: Rule, zone: tzinfo, now: int, warning: str | None = None) -> RuleRow:
    return RuleRow(**asdict(written(rule, zone)), in_force=rule.is_in_force(now), warning=warning)


def added_rule(name: str, publisher: "Publisher", rule: Rule, now: int) -> RuleRow:
    from edgerec.recommend.rules import target_key

    warning = None
    if not publisher.catalogue:
        warning = f"publisher {quoted(name)} has no articles yet"
    elif rule.article and rule.article not in publisher.catalogue:
        warning = f"article {quoted(rule.article)} is not in the catalogue yet"
    elif (rule.category or rule.tag) and not publisher.catalogue.has_any(target_key(rule)):
        warning = f"no article has the {'category' if rule.category else 'tag'} {quoted(rule.category or rule.tag)} yet"
    elif rule.kind in ("pin", "boost") and rule.article and rule.is_in_force(now):
        warning = _clash(publisher, rule, rule.article, now)
    return rule_row(rule, publisher.zone, now, warning)


def _clash(publisher: "Publisher", rule: Rule, article: str, now: int) -> str | None:
    in_force = publisher.rules.in_force(rule.widget, now)
    if in_force.index.blocking_key(publisher.catalogue.find(article)):
        return "it is blocked, and stays out until that is lifted"
    for entry in in_force.pins.get(rule.slot or 0, ()):
        if (other := entry.rule.article) and other != article:
            return f"it takes the slot of “{title_of(publisher, other) or other}”"
    return None


class PostRule(PublisherCall[RuleRow], frozen=True):
    """Adds a rule. It holds from the next answer on."""

    ROUTE = "POST /v1/rules"


class Removal(Reply):
    removed: str


class DeleteRule(PublisherCall[Removal], frozen=True, kw_only=True):
    """Lifts a rule. It stays in the history."""

    ROUTE = "DELETE /v1/rules/{id}"
    id: str
    author: str | None = None


class ChangeRow(Reply):
    time: Time
    action: str
    author: str | None
    rule: WrittenRule


class RulesReport(Reply):
    rules: list[RuleRow]
    history: list[ChangeRow]
    # By id, of the articles that they name.
    titles: dict[str, str]
    # How many rules match `q`, whatever `last` is.
    count: int


class GetRules(SteppedCall[RulesReport], frozen=True, kw_only=True):
    """The rules and their history, oldest first."""

    ROUTE = "GET /v1/rules"
    last: Count = MOST
    q: Annotated[str, Meta(description="an article's id or address, or a part of a category, tag, author or note")] = ""

    def steps(self, publisher: "Publisher", now: int) -> Steps[RulesReport]:
        rules, changes, zone = list(publisher.rules.by_id.values()), list(publisher.rules.history), publisher.zone
        if query := self.q.strip():
            matches = _matcher(publisher, query)
            rules = yield from _filtered(rules, matches)
            changes = yield from _filtered(changes, lambda change: matches(change.rule))
        report = RulesReport([], [], {}, len(rules))

        def add_title(rule: Rule) -> None:
            if rule.article and (title := title_of(publisher, rule.article)):
                report.titles[rule.article] = title

        for rule in rules[-self.last :]:
            report.rules.append(rule_row(rule, zone, now))
            add_title(rule)
            yield
        for change in changes[-self.last :]:
            report.history.append(
                ChangeRow(iso(change.time, zone), change.action, change.author, written(change.rule, zone))
            )
            add_title(change.rule)
            yield
        return report


def _matcher(publisher: "Publisher", query: str) -> Callable[[Rule], bool]:
    spelt_alike = publisher.rules.on(set(publisher.rules.keys_spelt_like(query)))
    articles, words = {publisher.catalogue.identify(query), *(rule.article for rule in spelt_alike)}, query.casefold()

    def matches(rule: Rule) -> bool:
        texts = filter(None, (rule.category, rule.tag, rule.author, rule.note))
        return rule.article in articles or words in "\n".join(texts).casefold()

    return matches


def _filtered(items: list[T], is_wanted: Callable[[T], bool]) -> Steps[list[T]]:
    wanted: list[T] = []
    for first in range(0, len(items), _SEARCHED_IN_A_STEP):
        wanted += filter(is_wanted, items[first : first + _SEARCHED_IN_A_STEP])
        yield
    return wanted


class WhyReport(Reply):
    article: str
    shown: bool
    rank: int | None
    strategy: str
    # In an editor's words.
    why: str
    # Those on the article, its category or its labels.
    rules: list[RuleRow]
    # The ids, settings and scores behind `why`.
    detail: str | None = None


class GetWhy(ReportCall[WhyReport], frozen=True, kw_only=True):
    """Why an article is or is not in the list that these parameters ask for."""

    ROUTE = "GET /v1/why/{id}"
    id: ArticleName
    request: Request = Request()

    def answer(self, publisher: "Publisher", now: int) -> WhyReport:
        from edgerec.recommend.why import explain

        said = explain(publisher.sources, publisher.catalogue.identify(self.id), self.request, now)
        rules = [rule_row(rule, publisher.zone, now) for rule in said.rules]
        return WhyReport(said.article, said.is_shown, said.rank, said.strategy, said.words, rules, said.detail)
