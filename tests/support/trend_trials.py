"""Simulated, seeded front pages, whose articles' true appeal is known."""

import numpy as np

from edgerec.domain.events import Click, Shown
from edgerec.domain.times import HOUR
from edgerec.engine import Engine
from edgerec.reports.trends import GetTrends
from support.kit import report

START = 1_700_002_800_000
BIAS = 0.06 / np.arange(1, 11) ** 0.8


def front_page(rng, appeal, lists, layouts=60, arrange=None, engine=None, device="desktop"):
    """Five hours of a ten-slot page. Editors order the articles by their opinion, which tends to follow appeal."""
    engine, opinion = engine or Engine(), appeal * rng.lognormal(0, 0.4, len(appeal))
    for layout in range(layouts):
        common = {
            "publisher": "news",
            "time": START + layout * 5 * HOUR // layouts,
            "widget": "front",
            "device": device,
        }
        on_hand = rng.choice(len(appeal), 14, replace=False)
        order = on_hand[np.argsort(-opinion[on_hand] * rng.lognormal(0, 0.4, 14))][:10]
        order = arrange(order, layout) if arrange else order
        shown = Shown(articles=tuple(map(str, order)), **common)
        for hits in rng.random((lists // layouts, 10)) < BIAS * appeal[order]:
            engine.apply(shown)
            for slot in hits.nonzero()[0].tolist():
                engine.apply(Click(article=str(order[slot]), position=slot + 1, **common))
    return engine


def scored(engine, device=None):
    news = engine.publisher("news")
    return report(news, GetTrends, device=device, limit=1000)


def rank_correlation(first, second):
    return np.corrcoef(np.argsort(np.argsort(first)), np.argsort(np.argsort(second)))[0, 1]


def correlations(seed, lists=30_000):
    rng = np.random.default_rng(seed)
    appeal = rng.lognormal(0, 0.4, 50)
    rows = scored(front_page(rng, appeal, lists))["articles"]
    truth = [appeal[int(row["id"])] for row in rows]
    measures = {
        "trend": lambda r: r["trend"],
        "clicks": lambda r: r["clicks"],
        "ctr": lambda r: r["clicks"] / r["shown"],
    }
    return {name: rank_correlation([measure(row) for row in rows], truth) for name, measure in measures.items()}


def twice_as_good_in_the_last_slot(seed, lists=30_000):
    """Article 0 is in the last slot of every other layout, and nowhere else."""
    appeal = np.array([2.0, *[1.0] * 39])

    def arrange(order, layout):
        others = [article for article in (*order, *range(1, 12)) if article]
        return np.array([*list(dict.fromkeys(others))[: 10 - layout % 2], *[0] * (layout % 2)])

    return scored(front_page(np.random.default_rng(seed), appeal, lists, arrange=arrange))["articles"][0]


def only_on_mobile(seed, lists=12_000):
    rng, appeal = np.random.default_rng(seed), np.ones(20)
    engine = front_page(rng, appeal, lists)
    front_page(rng, np.array([2.5, *appeal[1:]]), lists, engine=engine, device="mobile")
    return {
        device: next(row["trend"] for row in scored(engine, device)["articles"] if row["id"] == "0")
        for device in ("mobile", "desktop")
    }
