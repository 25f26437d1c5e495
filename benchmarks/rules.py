"""What 1,000 rules add to a lookup. The same requests are timed with and without them, in turns.

    python benchmarks/rules.py FILE...

The rules are on articles and categories from the capture: 600 blocks, 150 boosts, 150 burials,
50 shelf lives and 50 pins, which take turns in the first slot.
"""

import random
import sys
from collections import deque
from statistics import median
from time import perf_counter

from common import PUBLISHER, read
from edgerec.engine.lookup import select
from edgerec.engine.rules import Rules

from edgerec.engine import Engine
from edgerec.events import Request, Rule, RuleChange
from edgerec.times import DAY, HOUR


def thousand_rules(articles, now):
    rng, rules = random.Random(0), Rules()
    chosen = iter(rng.sample(articles, 1000))
    kinds = [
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
    for number, fields in enumerate(kinds):
        rules.apply(RuleChange(publisher=PUBLISHER, time=now, rule=Rule(id=str(number), **fields)))
    return rules


def main(paths):
    engine, latest = Engine(), deque(maxlen=5000)
    for view in read(paths):
        engine.apply(view)
        latest.append(view)
    news = engine.publishers[PUBLISHER]
    rule_sets = (Rules(), thousand_rules(list(news.catalogue.articles.values()), news.now))
    for strategy in ("blend", "popular"):
        taken = ([], [])
        for number, view in enumerate(latest):
            request = Request(strategy=strategy, reader=view.reader, article=view.article, region=view.region)
            for side in (number % 2, 1 - number % 2):
                news.rules, started = rule_sets[side], perf_counter()
                select(news, request, news.now).answer()
                taken[side].append((perf_counter() - started) * 1e6)
        bare, ruled = map(median, taken)
        print(f"{strategy}: {bare:.1f} µs with no rules, {ruled:.1f} µs with 1,000: {ruled / bare - 1:+.1%}")


if __name__ == "__main__":
    main(sys.argv[1:])
