"""A publisher's analytics as plain data. The API, the dashboard and the command line all show these."""

from collections import Counter
from itertools import dropwhile, islice

from edgerec.analytics import patterns as analysis
from edgerec.analytics.contest import Score
from edgerec.analytics.hours import MEASURES, Measure, Scope, series_name
from edgerec.analytics.patterns import Report
from edgerec.domain.errors import NotFound, quoted
from edgerec.domain.times import iso
from edgerec.engine import Engine
from edgerec.engine.experiment_report import experiments
from edgerec.engine.publisher import Publisher
from edgerec.kernels.keys import key_of

STAYERS = 12
SHARED_TERMS = 8
READ_AFTER = 10
_ARM_FIELDS = ("arm", "requests", "clicks", "ctr", "ctr_interval")
_ARTICLE_FIELDS = (
    "id",
    "title",
    "url",
    "image",
    "category",
    "tags",
    "source",
    "premium",
    "video",
    "recommendable",
)


def publishers(engine: Engine) -> Report:
    """The busiest first."""
    views = {name: publisher.totals.counts["views"] for name, publisher in engine.publishers.items()}
    return {"publishers": [{"name": name, "views": views[name]} for name in sorted(views, key=lambda n: -views[n])]}


def stats(publisher: Publisher) -> Report:
    counts, zone = publisher.totals.counts, publisher.zone
    return {
        **counts,
        "filler_share": counts["filler_slots"] / counts["slots"] if counts["slots"] else None,
        "articles": len(publisher.catalogue),
        "readers": len(publisher.readers),
        "evictions": publisher.evictions(),
        "last_event": iso(publisher.now, zone) if publisher.now else None,
        "periods": [{"start": iso(start, zone), "end": iso(end, zone)} for start, end in publisher.totals.periods],
    }


def hours(publisher: Publisher, now: int, by: Measure, scope: Scope, last: int | None = None) -> Report:
    run = _run(publisher, now, by, scope, last)
    rows = [
        {
            "start": iso(hour.start, publisher.zone),
            "total": hour.tally.total,
            "top": [{**headline(publisher, article), "count": count} for article, count in hour.tally.summary().top],
            "share": hour.tally.share(),
            "jaccard": hour.continuity,
            "from_clicks": hour.from_clicks,
            "from_views": hour.from_views,
            "from_forecast": hour.from_forecast,
            "zipf": hour.tally.summary().zipf,
        }
        for hour in run
    ]
    forecast = [headline(publisher, article) for article in run[-1].tally.forecast()] if run else []
    return {"by": by, "scope": scope, "hours": rows, "forecast": forecast}


def patterns(publisher: Publisher, now: int, by: Measure, scope: Scope) -> Report:
    run = _run(publisher, now, by, scope)
    paths = analysis.rank_paths(run)
    stayers = [_stayer(publisher, *entry) for entry in islice(paths.items(), STAYERS) if len(entry[1]) > 1]
    series = series_name(by, scope)
    counts, pages = publisher.ages.counts[series], publisher.ages.pages[series]
    return {
        "by": by,
        "scope": scope,
        "total": sum(hour.tally.total for hour in run),
        "share": analysis.mean(hour.tally.share() for hour in run),
        "zipf": analysis.mean(hour.tally.summary().zipf for hour in run),
        "continuity": analysis.continuity(run, publisher.hours),
        "predicting": {
            "from_clicks": analysis.mean(hour.from_clicks for hour in run),
            "from_views": analysis.mean(hour.from_views for hour in run),
        },
        "forecast": analysis.forecast_score(run),
        "time_on_top": analysis.time_on_top(paths, run[-1].start if run else 0),
        "stayers": stayers,
        "shared_terms": _shared_terms(publisher, [stayer["id"] for stayer in stayers]),
        "ages": [
            {
                "from_hours": band * 24,
                "to_hours": (band + 1) * 24 if band < len(counts) - 1 else None,
                "pages": pages[band],
                "count": count,
                "share": count / sum(counts) if any(counts) else None,
            }
            for band, count in enumerate(counts)
        ],
    }


def _run(publisher: Publisher, now: int, by: Measure, scope: Scope, last: int | None = None) -> list[analysis.Hour]:
    starts = publisher.hours.starts(now)
    return [analysis.read_hour(publisher.hours, start, by, scope) for start in starts[-(last or len(starts)) :]]


def _stayer(publisher: Publisher, article_id: str, path: list[tuple[int, int]]) -> Report:
    known, zone = publisher.catalogue.get(article_id), publisher.zone
    return {
        **headline(publisher, article_id),
        "hours": len(path),
        "first_hour": iso(path[0][0], zone),
        "last_hour": iso(path[-1][0], zone),
        "ranks": [rank for _, rank in path],
        "created": iso(known.publish_time, zone) if known else None,
    }


def _shared_terms(publisher: Publisher, articles: list[str]) -> list[str]:
    terms = Counter[str]()
    for understood in filter(None, map(publisher.features.content.library.analyses.get, articles)):
        own = (*(name for name, _ in understood.entities), *understood.keywords)
        terms.update(list(dict.fromkeys(term.casefold() for term in own)))
    return [term for term, count in terms.most_common(SHARED_TERMS) if count > 1]


def article(publisher: Publisher, article_id: str, now: int, scope: Scope) -> Report:
    known, zone = publisher.catalogue.get(article_id), publisher.zone
    if known is None:
        raise NotFound(f"there is no article {quoted(article_id)}")
    fields = {name: getattr(known, name) for name in _ARTICLE_FIELDS}
    understood = publisher.features.content.library.analyses.get(article_id)
    dates = {name: getattr(known, name) for name in ("first_seen", "published_at", "expires_at")}
    history = [
        {
            "start": iso(start, zone),
            **{by: publisher.hours.tally(start, by, scope).counts.get(article_id, 0) for by in MEASURES},
        }
        for start in publisher.hours.starts(now)
    ]
    return {
        **fields,
        "category_is_guessed": known.category_is_guessed,
        "story": publisher.features.content.story_of(article_id),
        "language": known.language or (understood.language if understood else None),
        "keywords": understood.keywords if understood else (),
        "entities": [name for name, _ in understood.entities] if understood else (),
        "entity_kinds": dict(understood.entities) if understood else {},
        "topics": understood.topics if understood else (),
        **{name: None if date is None else iso(date, zone) for name, date in dates.items()},
        "history": list(dropwhile(lambda hour: not any(hour[by] for by in MEASURES), history)),
        "read_after": [
            {**headline(publisher, publisher.catalogue.ids[follower]), "share": share}
            for follower, share in publisher.features.covisitation.read_after(key_of(article_id), READ_AFTER)
        ],
    }


def headline(publisher: Publisher, article_id: str) -> Report:
    """An article's id, and its title if it has one."""
    title = publisher.catalogue.description_of(article_id).title
    return {"id": article_id, "title": title} if title else {"id": article_id}


def contest(publisher: Publisher) -> Report:
    """We never see other teams' requests, so their CTR is over the lists tagged with their team."""
    scores = publisher.contest
    ours = {"team": scores.team, "ours": True, **_score(scores.ours, "requests")}
    rivals = [{"team": team, "ours": False, **_score(score, "lists")} for team, score in scores.teams.items()]
    strategies = [{"strategy": name, **_score(score, "requests")} for name, score in scores.strategies.items()]
    arms = [
        {"experiment": each["name"], "ctr_over": "requests", **{key: arm[key] for key in _ARM_FIELDS}}
        for each in experiments(publisher.experiments)["experiments"]
        for arm in each["arms"]
    ]
    return {
        **_score(scores.ours, "requests"),
        "teams": sorted([ours, *rivals], key=_by_ctr),
        "strategies": sorted(strategies, key=_by_ctr),
        "arms": sorted(arms, key=_by_ctr),
    }


def _score(score: Score, over: str) -> Report:
    interval = analysis.wilson_interval(score.clicks, score.lists)
    return {over: score.lists, "clicks": score.clicks, "ctr": score.ctr, "ctr_interval": interval, "ctr_over": over}


def _by_ctr(row: Report) -> tuple[bool, float]:
    return row["ctr"] is None, -(row["ctr"] or 0)
