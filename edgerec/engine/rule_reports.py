"""The rules, and why an article is or is not in a list, as plain data."""

from msgspec import to_builtins

from edgerec.analytics.patterns import Report
from edgerec.domain.requests import Request
from edgerec.domain.rules import Rule
from edgerec.domain.times import Span, iso
from edgerec.engine.publisher import Publisher
from edgerec.recommend.why import explain


def rule_as_json(rule: Rule, publisher: Publisher, now: int) -> Report:
    times = {name: iso(time, publisher.zone) for name in ("start", "end") if (time := getattr(rule, name))}
    life = {"life": str(Span(rule.life))} if rule.life else {}
    return {**to_builtins(rule), **times, **life, "in_force": rule.is_in_force(now)}


def rules(publisher: Publisher, now: int) -> Report:
    return {
        "rules": [rule_as_json(rule, publisher, now) for rule in publisher.rules.by_id.values()],
        "history": [
            {
                "time": iso(entry.time, publisher.zone),
                "action": entry.action,
                "author": entry.author,
                "rule": {
                    key: value for key, value in rule_as_json(entry.rule, publisher, now).items() if key != "in_force"
                },
            }
            for entry in publisher.rules.history
        ],
    }


def why(publisher: Publisher, article_id: str, request: Request, now: int) -> Report:
    verdict = explain(publisher.sources, publisher.catalogue.identify(article_id), request, now)
    return {
        "article": verdict.article,
        "shown": verdict.is_shown,
        "rank": verdict.rank,
        "strategy": verdict.strategy,
        "why": verdict.words,
        "rules": [rule_as_json(rule, publisher, now) for rule in verdict.rules],
    }
