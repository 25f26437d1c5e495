"""Every report that can be asked for by path. The server and the dashboard's replay answer from this table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from edgerec.analytics.hours import MEASURES, SCOPES, Measure, Scope
from edgerec.analytics.patterns import Report
from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.requests import Request
from edgerec.engine import content_reports, reports, rule_reports
from edgerec.engine.experiment_report import experiments
from edgerec.engine.publisher import Publisher
from edgerec.engine.trend_report import trends
from edgerec.recommend.why import LOOKED_DOWN_TO

TRENDS_LISTED, STORIES_LISTED = 100, 20
_WHY_FIELDS = ("reader", "article", "strategy", "widget", "device", "region", "referrer", "tag")
Choice = TypeVar("Choice", bound=str)


@dataclass(frozen=True)
class Question:
    publisher: Publisher
    now: int
    parameters: Mapping[str, str]

    @property
    def by(self) -> Measure:
        return self._choice("by", MEASURES)

    @property
    def scope(self) -> Scope:
        return self._choice("scope", SCOPES)

    @property
    def request(self) -> Request:
        fields: dict[str, Any] = {name: self.text(name) for name in _WHY_FIELDS}
        exclude = tuple(filter(None, self.parameters.get("exclude", "").split(",")))
        return Request(exclude=exclude, limit=min(self.count("limit") or 6, LOOKED_DOWN_TO), **fields)

    def text(self, name: str) -> str | None:
        return self.parameters.get(name) or None

    def count(self, name: str) -> int | None:
        given = self.parameters.get(name)
        if given and not (given.isdecimal() and len(given) < 7 and int(given)):
            raise BadInput("bad field", f"`{name}` must be a whole number from 1 to 999999, not {quoted(given)}")
        return int(given) if given else None

    def _choice(self, name: str, choices: tuple[Choice, ...]) -> Choice:
        """The first is the default."""
        given = self.parameters.get(name) or choices[0]
        for option in choices:
            if option == given:
                return option
        raise BadInput("bad field", f"`{name}` must be {' or '.join(choices)}, not {quoted(given)}")


@dataclass(frozen=True)
class Query:
    summary: str
    # Names between spaces: its optional parameters, and its reply's fields.
    parameters: str
    reply: str
    answer: Callable[[Question], Report]


QUERIES = {
    "/v1/stats": Query(
        "Totals that survive restarts.",
        "",
        "views clicks requests filler_share evictions",
        lambda q: reports.stats(q.publisher),
    ),
    "/v1/hours": Query(
        "The top six of each hour, oldest first, and a forecast of the next.",
        "by scope last",
        "hours forecast",
        lambda q: reports.hours(q.publisher, q.now, q.by, q.scope, q.count("last")),
    ),
    "/v1/patterns": Query(
        "Continuity, predicting ability, stayers, time on top, the forecast's score and the age table.",
        "by scope",
        "share zipf continuity predicting forecast time_on_top stayers ages",
        lambda q: reports.patterns(q.publisher, q.now, q.by, q.scope),
    ),
    "/v1/contest": Query(
        "Requests, clicks and CTR, by team and by strategy.",
        "",
        "requests clicks ctr teams strategies arms",
        lambda q: reports.contest(q.publisher),
    ),
    "/v1/trends": Query(
        "Articles by their clicks against what their promotion would get an average one, best first.",
        "widget device limit",
        "articles hidden_gems over_promoted page curves",
        lambda q: trends(q.publisher, q.now, q.text("widget"), q.text("device"), q.count("limit") or TRENDS_LISTED),
    ),
    "/v1/experiments": Query(
        "Each experiment's arms, with intervals that stay valid however often they are looked at.",
        "",
        "experiments",
        lambda q: experiments(q.publisher.experiments),
    ),
    "/v1/stories": Query(
        "Articles on one event, together; the most read first.",
        "limit",
        "stories",
        lambda q: content_reports.stories(q.publisher, q.now, q.count("limit") or STORIES_LISTED),
    ),
    "/v1/readers/{id}": Query(
        "All that memory holds on a reader, with their portrait and suggested interests.",
        "",
        "id views interests portrait suggested_interests",
        lambda q: content_reports.reader(q.publisher, q.parameters["id"], q.now),
    ),
    "/v1/rules": Query(
        "The rules, and their history.", "", "rules history", lambda q: rule_reports.rules(q.publisher, q.now)
    ),
    "/v1/why/{id}": Query(
        "Why an article is or is not in the list that these parameters ask for.",
        " ".join([*_WHY_FIELDS, "limit", "exclude"]),
        "shown rank why rules",
        lambda q: rule_reports.why(q.publisher, q.parameters["id"], q.request, q.now),
    ),
    "/v1/articles/{id}": Query(
        "An article, its hourly history, and what is read after it.",
        "scope",
        "id title story category keywords entities history read_after",
        lambda q: reports.article(q.publisher, q.parameters["id"], q.now, q.scope),
    ),
}
