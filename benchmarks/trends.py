"""Trend scores against known truth. All of it is simulated, and seeded.

python benchmarks/trends.py
"""

import numpy as np

from edgerec.engine import Engine
from edgerec.engine.trend_report import trends
from edgerec.events import Click, Shown
from edgerec.features.position_bias import trend
from edgerec.times import HOUR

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
    return trends(news, news.now, None, device, 1000)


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


def error_of_fitted_k(lists, seeds):
    """The root mean square error of the trend with fitted K, over that with the best fixed K."""
    errors = {k: [] for k in ("fitted", 0.5, 1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 40)}
    for seed in seeds:
        rng = np.random.default_rng(seed)
        appeal = rng.lognormal(0, 0.4, 50)
        for row in scored(front_page(rng, appeal, lists))["articles"]:
            truth = appeal[int(row["id"])] / appeal.mean() - 1
            for k, found in errors.items():
                found.append((row["trend"] if k == "fitted" else trend(row["clicks"], row["expected"], k)) - truth)
    rms = {k: np.sqrt(np.mean(np.square(found))) for k, found in errors.items()}
    return rms.pop("fitted") / min(rms.values())


if __name__ == "__main__":
    runs = [correlations(seed) for seed in range(5)]
    for name in runs[0]:
        print(f"rank correlation of {name} with true appeal: {np.mean([run[name] for run in runs]):.3f}")
    firsts = [twice_as_good_in_the_last_slot(seed) for seed in range(5)]
    print(
        "first, with one twice as good in the last slot:", *(f"{row['id']} at {row['trend']:+.0%};" for row in firsts)
    )
    print("one that works only on mobile:", {device: f"{value:+.0%}" for device, value in only_on_mobile(0).items()})
    for when, lists in (("at night (1,200 lists)", 1200), ("by day (18,000 lists)", 18_000)):
        print(f"error of fitted K over the best fixed K's, {when}: {error_of_fitted_k(lists, range(10)):.3f}")
