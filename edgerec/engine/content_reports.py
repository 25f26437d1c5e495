"""Stories, and what is held on a reader, as plain data."""

from collections import Counter
from heapq import nlargest
from itertools import chain, islice

from edgerec.analytics.contest import audience
from edgerec.analytics.patterns import Report
from edgerec.domain.errors import NotFound
from edgerec.domain.times import iso
from edgerec.engine.publisher import Publisher
from edgerec.engine.reports import headline
from edgerec.kernels.articles import NEVER, Mask
from edgerec.readers import ACTIONS
from edgerec.readers.portrait import learned_weights, portrait_of

# Stories are looked for among this many of the most read articles, and of the newest.
LOOKED_AT = 300
ARTICLES_LISTED = 20
TAGS_LISTED = 8
PORTRAIT_LISTED = 50


def stories(publisher: Publisher, now: int, limit: int) -> Report:
    """The most read of late first. Resonance here is for all readers: the number of articles."""
    catalogue, content, votes = publisher.catalogue, publisher.features.content, publisher.features.popularity.votes

    def votes_for(article_id: str) -> float:
        return votes.value(catalogue.numbers[article_id], now)

    most_read = (article for article, _ in votes.top(Mask(), LOOKED_AT, now))
    lively = map(
        catalogue.ids.__getitem__, chain(most_read, islice(catalogue.recency.newest(-NEVER, NEVER), LOOKED_AT))
    )
    found = {content.story_of(id): content.story_mates(id) for id in lively if id in content.library.analyses}
    read = {story: sum(map(votes_for, mates)) for story, mates in found.items()}
    rows = []
    for story in nlargest(limit, found, key=lambda story: (read[story], len(found[story]))):
        ids = nlargest(ARTICLES_LISTED, found[story], key=votes_for)
        articles = [catalogue.article(catalogue.numbers[id]) for id in ids]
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
    holders = (publisher.readers, publisher.experiments.participants)
    if not any(reader_id in holder for holder in holders) and audience(reader_id, None) not in publisher.contest.recent:
        raise NotFound("memory holds nothing on this reader")
    catalogue, readers, zone = publisher.catalogue, publisher.readers, publisher.zone
    known, columns, depth = readers.numbers.get(reader_id, 0), readers.columns, publisher.settings.history_length
    histories = {
        action: [
            {"id": catalogue.ids[id], "time": iso(time, zone)} for id, time in columns.history(known, place, NEVER)
        ]
        for place, action in enumerate(ACTIONS)
    }
    interests, active_at = readers.interests.get(known, {}), columns.active_at[known]
    portrait = portrait_of(readers, known, catalogue, now, depth)
    learned = learned_weights(readers, known, catalogue, now, depth)
    suggested = nlargest(TAGS_LISTED, (label for label in learned if label not in interests), key=learned.__getitem__)
    return {
        "id": reader_id,
        "last_active": iso(active_at, zone) if active_at else None,
        "views": histories.pop("view"),
        "actions": {action: history for action, history in histories.items() if history},
        "referrer": readers.sites.get(columns.referrers[known]),
        "earlier_referrer": readers.sites.get(columns.earlier_referrers[known]),
        "lists_served": [
            {"time": iso(served.time, zone), "articles": served.articles}
            for served in publisher.contest.recent.get(audience(reader_id, None) or "", ())
        ],
        "experiment_arms": list(publisher.experiments.participants.get(reader_id, ())),
        "interests": interests,
        "portrait": {label: portrait[label] for label in nlargest(PORTRAIT_LISTED, portrait, key=portrait.__getitem__)},
        "suggested_interests": suggested,
    }
