"""Stories, categories, entities and speed of the text library, with its default settings.

python benchmarks/text.py FOLDER [stories] [categories] [entities] [speed]

FOLDER holds stories-*.jsonl, categories-*.jsonl and entities-LANGUAGE.iob2.
"""

import random
import sys
from pathlib import Path
from time import perf_counter

from common import percentile
from support.bulk import PUBLISHER
from support.text_scores import category_accuracy, entity_scores, rows_of, story_scores

from edgerec.domain.events import ArticleUpdate, View
from edgerec.domain.requests import Request
from edgerec.domain.times import DAY
from edgerec.engine import Engine
from edgerec.server.garbage import collect_and_freeze

LIVE = 20_000


def show(name, scores):
    print("{:32} precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(name, *scores))


def stories(folder):
    for path in sorted(folder.glob("stories-*.jsonl")):
        rows = rows_of(path)
        show(path.stem, story_scores(rows))
        lowered = [row | {key: row.get(key, "").lower() for key in ("title", "text")} for row in rows]
        show(f"{path.stem}, lower case", story_scores(lowered))


def categories(folder):
    for path in sorted(folder.glob("categories-*.jsonl")):
        print(f"{path.stem:32} accuracy {category_accuracy(rows_of(path)):.3f}")


def entities(folder):
    for path in sorted(folder.glob("entities-*.iob2")):
        show(f"{path.stem}, news", entity_scores(path))


def timed(call, *arguments):
    start = perf_counter()
    call(*arguments)
    return (perf_counter() - start) * 1000


def show_times(name, times):
    print(f"{name:32} median {percentile(times, 0.5):.3f}  p99 {percentile(times, 0.99):.3f}  max {max(times):.3f} ms")


def speed(folder):
    """Through the engine: every set, shuffled and repeated under new ids until the library has begun to evict."""
    rows = [row for path in sorted(folder.glob("*.jsonl")) for row in rows_of(path)]
    rng, engine, start = random.Random(0), Engine(), 20_000 * DAY
    rng.shuffle(rows)
    collect_and_freeze()

    def publish(row, time):
        fields = {name: row.get(name) for name in ("title", "text", "language")}
        category = row.get("true_category")
        engine.apply(ArticleUpdate(publisher=PUBLISHER, time=time, article=row["id"], category=category, **fields))

    short, full, every, pauses = [], [], [], []
    for at in range(LIVE + 3000):
        row, now = rows[at % len(rows)] | {"id": str(at)}, start + at * 3 * DAY // LIVE
        every.append(timed(publish, row, now))
        if at % 100 == 0:
            # As the server does four times a second.
            pauses.append(timed(collect_and_freeze))
        if at >= LIVE:
            (full if len(row.get("text", "")) > 1500 else short).append(every[-1])
    show_times("add, headline or summary", short)
    show_times("add, full text", full)
    show_times("add, all, while filling too", every)
    show_times("collecting garbage", pauses)
    lookups(engine, rng, now)
    odd = ["word " * 10**6, "<b>" * 10**6, "<a " * 10**6, "&amp;" * 10**6, "A " * 10**6, "Ab, " * 10**6, "漢字" * 10**6]
    odd += [
        "Ив Ан. " * 10**6,
        " ".join(f"Name{at} of" for at in range(10**5)),
        " ".join(r.get("text", "") for r in rows),
    ]
    huge = [{"id": f"odd{at}", "title": text, "text": text, "language": None} for at, text in enumerate(odd)]
    show_times("add, huge or odd", [timed(publish, row, now) for row in huge])
    saved = engine.dump()
    print(f"{'load':32} {timed(Engine().load, saved):.0f} ms for {len(saved) / 1e6:.0f} MB")


def lookups(engine, rng, now):
    """By 2,000 made-up readers, each of whom has read from 1 to 30 articles at random."""
    live, pages = list(engine.publishers[PUBLISHER].features.content.library.analyses), {}
    for reader in map(str, range(2000)):
        for article in rng.sample(live, rng.randint(1, 30)):
            engine.apply(View(publisher=PUBLISHER, time=now, article=article, reader=reader))
            pages[reader] = article
    for strategy in ("content-similar", "for-you", "blend"):
        requests = [Request(strategy=strategy, reader=reader, article=page) for reader, page in pages.items()]
        show_times(strategy, [timed(engine.recommend, PUBLISHER, request, now) for request in requests])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (stories, categories, entities, speed)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
