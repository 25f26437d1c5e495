"""Stories, and what is held on a reader, as plain data."""

from collections import Counter
from heapq import nlargest
from itertools import chain, islice

from edgerec.analytics.contest import audience
from edgerec.analytics.patterns import Report
from edgerec.engine.publisher import Publisher
from edgerec.engine.reports import headline
from edgerec.errors import NotFound
from edgerec.signals.portrait import learned_weights, portrait_of
from edgerec.signals.reader import Reader, Trail
from edgerec.times import iso

# Stories are looked for among this many of the most read articles, and of the newest.
LOOKED_AT = 300
ARTICLES_LISTED = 20
TAGS_LISTED = 8
PORTRAIT_LISTED = 50


def stories(publisher: Publisher, now: int, limit: int) -> Report:
    """The most read of late first. Resonance here is for all readers: the number of articles."""
    content, votes = publisher.signals.content, publisher.signals.votes
    lively = (
        id for id, _ in chain(islice(votes.best(), LOOKED_AT), islice(publisher.catalogue.births.best(), LOOKED_AT))
    )
    found = {content.story_of(id): content.story_mates(id) for id in lively if id in content.library.analyses}
    read = {story: sum(votes.value(id, now) for id in mates) for story, mates in found.items()}
    rows = []
    for story in nlargest(limit, found, key=lambda story: (read[story], len(found[story]))):
        ids = nlargest(ARTICLES_LISTED, found[story], key=lambda id: votes.value(id, now))
        articles = [publisher.catalogue.articles[id] for id in ids]
        labels = Counter(label for article in articles for label in article.labels)
        rows.append(
            {
                "id": story,
                "resonance": len(found[story]),
                "votes": read[story],
                "sources": list(dict.fromkeys(article.source for article in articles if article.source)),
                "tags": [label for label, _ in labels.most_common(TAGS_LISTED)],
                "articles": [headline(publisher, article.id) | {"source": article.source} for article in articles],
            }
        )
    return {"stories": rows}


def reader(publisher: Publisher, reader_id: str, now: int) -> Report:
    holders = (publisher.readers.by_id, publisher.experiments.participants)
    if not any(reader_id in holder for holder in holders) and audience(reader_id, None) not in publisher.contest.recent:
        raise NotFound("memory holds nothing on this reader")
    known, zone = publisher.readers.by_id.get(reader_id) or Reader(), publisher.zone

    def listed(trail: Trail) -> list[Report]:
        return [{"id": id, "time": iso(time, zone)} for id, time in zip(trail.articles, trail.times, strict=True)]

    articles, depth, interests = publisher.catalogue.articles, publisher.settings.history_length, known.interests or {}
    portrait, learned = portrait_of(known, articles, now, depth), learned_weights(known, articles, now, depth)
    suggested = nlargest(TAGS_LISTED, (label for label in learned if label not in interests), key=learned.__getitem__)
    return {
        "id": reader_id,
        "last_active": iso(known.active_at, zone) if known.active_at else None,
        "views": listed(known),
        "actions": {action: listed(trail) for action, trail in (known.actions or {}).items()},
        "referrer": known.page_referrer,
        "earlier_referrer": known.earlier_referrer,
        "lists_served": [
            {"time": iso(served.time, zone), "articles": served.articles}
            for served in publisher.contest.recent.get(audience(reader_id, None) or "", ())
        ],
        "experiment_arms": list(publisher.experiments.participants.get(reader_id, ())),
        "interests": interests,
        "portrait": {label: portrait[label] for label in nlargest(PORTRAIT_LISTED, portrait, key=portrait.__getitem__)},
        "suggested_interests": suggested,
    }
