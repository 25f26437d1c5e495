"""What the report calls articles, times and measures."""

from datetime import date, datetime

from edgerec.analytics.hours import Measure, Scope
from edgerec.reports.calls import Headline, Time
from edgerec.reports.terminal import DASH

MOST: dict[Measure, str] = {"clicks": "most clicked", "views": "most viewed"}
SCOPE_NAMES: dict[Scope, str] = {"all": "All traffic", "contest": "Contest"}


def article_name(article: Headline) -> str:
    return article.title or f"Article {article.id}"


def full_date(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def short_time(time: Time | None) -> str:
    if not time:
        return DASH
    then = datetime.fromisoformat(time)
    return f"{then.day} {then:%b %H:%M}"


def clock(time: Time) -> str:
    return f"{datetime.fromisoformat(time):%H:%M}"


def scoped(title: str, scope: Scope) -> str:
    return title if scope == "all" else f"{title}, in the contest"
