"""Events and requests at the edges of what is let in, on the smallest tables that the settings allow."""

import random

import pytest
from support.kit import T0, Site

from edgerec.domain.events import Erasure, Interest, reader_hash
from edgerec.domain.times import DAY, HOUR
from edgerec.recommend import STRATEGIES

SETTINGS = [
    {"max_articles": 1, "max_readers": 1, "view_window": 1, "history_length": 2, "bot_reads": 1, "still_read": 0},
    {"max_articles": 6, "active_articles": 16, "max_regions": 1, "max_referrers": 1, "half_life": "0.001s"},
    {"max_articles": 20, "active_articles": 16, "max_age": "999999d", "fresh_for": "999999d", "click_window": "1s"},
    {"max_articles": 40, "max_readers": 9, "learn_share": 1, "learn_every": "0.001s", "share_weight": 1000},
]
DATES = [-(10**13), -1, 0, 1, T0, T0 + DAY, 221_845_391_999_999]


def act(rng, site):
    article, other = (f"a{rng.randrange(rng.choice([4, 300]))}" for _ in range(2))
    reader, label = rng.choice([None, f"r{rng.randrange(15)}"]), rng.choice(["x", "Y", "\ud7ff", "ß"])
    common = {"time": rng.choice([site.now] * 20 + [site.now - 2 * HOUR, 1, -(10**9)])}
    context = {"device": rng.choice([None, label]), "region": other, "referrer": rng.choice([None, "//", other])}
    match rng.randrange(14):
        case 0:
            dates = {name: rng.choice([None, *DATES]) for name in ("published_at", "expires_at", "seen_at")}
            tags = tuple(f"t{number}" for number in range(rng.choice([0, 1, 200])))
            site.publish(article, title=rng.choice([None, "Ferry sinks"]), category=label, tags=tags, **dates, **common)
        case 1:
            site.show(article, other, article, reader=reader, request_id="q", **common)
            site.show(article, other, reader=reader, request_id="q", **common)
            site.click(rng.choice([article, other]), reader=reader, request_id="q", position=10_000, **common)
        case 2:
            site.engage(article, rng.choice(["like", "share"]), reader=reader, **common)
        case 3:
            site.send(Interest, reader=reader, tag=label, weight=rng.choice([-1, 0, 1e-300, 1]), **common)
        case 4:
            site.send(Erasure, hash=reader_hash("news", reader or ""))
        case 5:
            kind = rng.choice(["block", "boost", "bury", "pin"])
            target = {"article": article} if kind == "pin" else rng.choice([{"article": article}, {"tag": label}])
            site.rule(kind, end="1m", **target)
        case _:
            site.view(article, reader=reader, previous=rng.choice([None, other]), category=label, **context, **common)
    asked = {"limit": rng.choice([1, 6, 100]), "tag": rng.choice([None, None, label]), "explain": rng.random() < 0.1}
    return {"strategy": rng.choice(list(STRATEGIES)), "article": other, "reader": reader, **asked, **context}


@pytest.mark.parametrize("settings", SETTINGS)
def test_nothing_fails_and_a_restart_changes_nothing(settings):
    sites = straight, restarted = Site(**settings), Site(**settings)
    for step in range(1200):
        for site in sites:
            rng = random.Random(step)
            site.now += rng.choice([0, 1, 1000, HOUR] * 50 + [100 * DAY])
            request = act(rng, site)
        answer = straight.answer(**request)
        assert all(offer.id in straight.state.catalogue and offer.score == offer.score for offer in answer.offers)
        assert restarted.answer(**request) == answer
        if step % 150 == 0:
            restarted.restart()
            # They were counted as they came and went in one, and from scratch in the other.
            counted, recounted = (list(site.state.catalogue.columns.references)[1:] for site in sites)
            assert counted == recounted
