"""What rules add to a lookup. The same requests are timed with and without them, in turns.

    python benchmarks/rules.py FILE...

The rules are on articles and categories from the capture. A mixed thousand has 600 blocks, 150 boosts, 150 burials,
50 shelf lives and 50 pins, which take turns in the first slot. The other set is 10,000 boosts.
"""

import random
import sys
from collections import deque
from dataclasses import replace
from statistics import median
from time import perf_counter

from common import read
from support.bulk import PUBLISHER

from edgerec.domain.events import RuleChange
from edgerec.domain.requests import Request
from edgerec.domain.rules import Rule
from edgerec.domain.times import DAY, HOUR
from edgerec.engine import Engine
from edgerec.recommend import prepare
from edgerec.recommend.rules import Rules


def thousand_rules(articles, now):
    chosen = iter(random.Random(0).sample(articles, 1000))
    return [
        *({"kind": "block", "article": next(chosen).id} for _ in range(600)),
        *({"kind": kind, "article": next(chosen).id, "factor": 2} for kind in ("boost", "bury") for _ in range(145)),
        *(
            {"kind": kind, "category": next(chosen).category, "factor": 1.5}
            for kind in ("boost", "bury")
            for _ in range(5)
        ),
        *({"kind": "shelf-life", "article": next(chosen).id, "life": 30 * DAY} for _ in range(50)),
        *(
            {"kind": "pin", "article": next(chosen).id, "start": now + n * HOUR, "end": now + (n + 1) * HOUR}
            for n in range(50)
        ),
    ]


def many_boosts(articles):
    rng = random.Random(0)
    return [
        {"kind": "boost", "article": each.id, "factor": rng.uniform(1, 5)} for each in rng.choices(articles, k=10_000)
    ]


def under_rules(publisher, kinds):
    rules = Rules(publisher.catalogue.columns)
    for number, fields in enumerate(kinds):
        rules.apply(RuleChange(publisher=PUBLISHER, time=publisher.now, rule=Rule(id=str(number), **fields)))
    return replace(publisher.sources, rules=rules)


def main(paths):
    engine, latest = Engine(), deque(maxlen=5000)
    for view in read(paths):
        engine.apply(view)
        latest.append(view)
    news = engine.publishers[PUBLISHER]
    articles = [news.catalogue.get(id) for id in news.catalogue]
    sets = {"no rules": [], "1,000 mixed": thousand_rules(articles, news.now), "10,000 boosts": many_boosts(articles)}
    sources = [(name, under_rules(news, kinds)) for name, kinds in sets.items()]
    for strategy in ("blend", "popular"):
        taken = {name: [] for name in sets}
        for number, view in enumerate(latest):
            request = Request(strategy=strategy, reader=view.reader, article=view.article, region=view.region)
            for name, each in sources[number % 3 :] + sources[: number % 3]:
                started = perf_counter()
                prepare(each, request, news.now).answer()
                taken[name].append((perf_counter() - started) * 1e6)
        print(f"{strategy}: " + ", ".join(f"{median(times):.0f} µs with {name}" for name, times in taken.items()))


if __name__ == "__main__":
    main(sys.argv[1:])
