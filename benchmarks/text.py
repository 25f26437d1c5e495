"""Stories, categories, entities and speed of the text library, with its default settings.

python benchmarks/text.py FOLDER [stories] [categories] [entities] [languages] [similarity] [speed]

FOLDER holds stories-*.jsonl, categories-*.jsonl and entities-LANGUAGE.iob2.
"""

import random
import sys
from bisect import bisect
from pathlib import Path
from time import perf_counter

from common import percentile
from support.bulk import PUBLISHER
from support.kit import DatedLibrary
from support.text_scores import add, category_accuracy, entity_scores, rows_of, story_scores

from edgerec.domain.events import ArticleUpdate, View
from edgerec.domain.requests import Request
from edgerec.domain.times import DAY
from edgerec.engine import Engine
from edgerec.server.garbage import collect_and_freeze
from edgerec.text.language import sure_language

LIVE = 20_000
COSINES = (0, 0.06, 0.08, 0.1, 0.15)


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


def languages(folder):
    """Headlines alone, and teasers: a headline with the first 200 characters of its text."""
    for path in sorted(folder.glob("*.jsonl")):
        rows = rows_of(path)
        headlines = [(row["title"], row["language"]) for row in rows if row.get("title")]
        teasers = [(f"{row.get('title', '')} {row['text'][:200]}", row["language"]) for row in rows if row.get("text")]
        for kind, texts in (("headlines", headlines), ("teasers", teasers)):
            if right := [found == true for text, true in texts if (found := sure_language(text))]:
                print(f"{path.stem + ', ' + kind:32} of {len(texts)}  sure {len(right)}  wrong {right.count(False)}")


def similarity(folder):
    """How many of an article's six nearest are in its category, from each cosine up to the next."""
    for path in sorted(folder.glob("categories-*.jsonl")):
        rows, library, bands = rows_of(path)[:2000], DatedLibrary(), [[] for _ in COSINES]
        category = {row["id"]: row["true_category"] for row in rows}
        for at, row in enumerate(rows):
            add(library, row, at)
        for article in category:
            for other, cosine in library.similar(article, 6):
                bands[bisect(COSINES, cosine) - 1].append(category[article] == category[other])
        shares = (f"{least}: {sum(band) / len(band):.2f}" for least, band in zip(COSINES, bands, strict=True) if band)
        print(f"{path.stem:32}", *shares)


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
    parts = {part.__name__: part for part in (stories, categories, entities, languages, similarity, speed)}
    for name in sys.argv[2:] or parts:
        parts[name](Path(sys.argv[1]))
