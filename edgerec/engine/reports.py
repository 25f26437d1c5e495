"""A publisher's analytics as plain data. The API, the dashboard and the command line all show these."""

from typing import Any

from edgerec.analytics.contest import Score
from edgerec.analytics.hours import Measure, Scope, jaccard
from edgerec.engine import Engine
from edgerec.engine.publisher import Publisher
from edgerec.times import HOUR, iso

Report = dict[str, Any]


def publishers(engine: Engine) -> Report:
    """The busiest first."""
    views = {name: publisher.totals.counts["views"] for name, publisher in engine.publishers.items()}
    return {"publishers": [{"name": name, "views": views[name]} for name in sorted(views, key=lambda n: -views[n])]}


def stats(publisher: Publisher) -> Report:
    counts, zone = publisher.totals.counts, publisher.zone
    return {
        **counts,
        "filler_share": counts["filler_slots"] / counts["slots"] if counts["slots"] else None,
        "articles": len(publisher.catalogue.articles),
        "readers": len(publisher.readers.by_id),
        "evictions": publisher.evictions(),
        "last_event": iso(publisher.now, zone) if publisher.now else None,
        "periods": [{"start": iso(start, zone), "end": iso(end, zone)} for start, end in publisher.totals.periods],
    }


def hours(publisher: Publisher, now: int, by: Measure, scope: Scope, last: int | None = None) -> Report:
    starts = publisher.hours.starts(now)
    rows = []
    for start in starts[-last:] if last else starts:
        tally = publisher.hours.tally(start, by, scope)
        rows.append(
            {
                "start": iso(start, publisher.zone),
                "total": tally.total,
                "top": [{**headline(publisher, article), "count": count} for article, count in tally.top()],
                "share": tally.share(),
                "jaccard": jaccard(publisher.hours.tally(start - HOUR, by, scope), tally),
            }
        )
    return {"by": by, "scope": scope, "hours": rows}


def headline(publisher: Publisher, article_id: str) -> Report:
    """An article's id, and its title if it has one."""
    article = publisher.catalogue.articles.get(article_id)
    return {"id": article_id, "title": article.title} if article and article.title else {"id": article_id}


def contest(publisher: Publisher) -> Report:
    """We never see other teams' requests, so their CTR is over the lists tagged with their team."""
    scores = publisher.contest
    ours = {"team": scores.team, "ours": True, **_score(scores.ours, "requests")}
    rivals = [{"team": team, "ours": False, **_score(score, "lists")} for team, score in scores.teams.items()]
    strategies = [{"strategy": name, **_score(score, "requests")} for name, score in scores.strategies.items()]
    return {
        **_score(scores.ours, "requests"),
        "teams": sorted([ours, *rivals], key=_by_ctr),
        "strategies": sorted(strategies, key=_by_ctr),
    }


def _score(score: Score, over: str) -> Report:
    return {over: score.lists, "clicks": score.clicks, "ctr": score.ctr, "ctr_over": over}


def _by_ctr(row: Report) -> tuple[bool, float]:
    return row["ctr"] is None, -(row["ctr"] or 0)
