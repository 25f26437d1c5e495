"""Stories, categories, entities and speed of the text library, with its default settings.

python benchmarks/text.py FOLDER [stories] [categories] [entities] [speed]

FOLDER holds stories-*.jsonl, categories-*.jsonl and entities-LANGUAGE.iob2.
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path
from time import perf_counter

from common import PUBLISHER, percentile

from edgerec.engine import Engine
from edgerec.events import ArticleUpdate, Request, View
from edgerec.server.garbage import collect_and_freeze
from edgerec.text import Library
from edgerec.text.entities import Recogniser
from edgerec.times import DAY

LIVE = 20_000


def rows_of(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


class Catalogued(Library):
    """A library with no catalogue beside it to hold the dates."""

    def __init__(self):
        self.times = {}
        super().__init__(self.times.__getitem__)


def add(library, row, time, category=None):
    title, text = row.get("title", ""), row.get("text", "")
    library.times[row["id"]] = time
    return library.add(row["id"], title, text, language=row["language"], category=category)


def b_cubed(found, true):
    both, found_sizes, true_sizes = Counter(zip(found, true, strict=True)), Counter(found), Counter(true)
    precision = sum(count * count / found_sizes[story] for (story, _), count in both.items()) / len(found)
    recall = sum(count * count / true_sizes[story] for (_, story), count in both.items()) / len(found)
    return precision, recall, 2 * precision * recall / (precision + recall)


def story_scores(rows):
    library = Catalogued()
    for at, row in enumerate(rows):
        add(library, row, at * DAY // len(rows))
    return b_cubed([library.analyses[row["id"]].story for row in rows], [row["true_story"] for row in rows])


def category_accuracy(rows):
    library, learned = Catalogued(), len(rows) * 4 // 5
    for at, row in enumerate(rows[:learned]):
        add(library, row, at, row["true_category"])
    right = [add(library, row, learned).category == row["true_category"] for row in rows[learned:]]
    return sum(right) / len(right)


def sentences_of(path):
    """Each sentence's id, text, and the character spans of its entities."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        notes = dict(line[2:].split(" = ", 1) for line in lines if line.startswith("# ") and " = " in line)
        text, spans, end = notes["text"], [], 0
        for _, word, tag, *_ in (line.split("\t") for line in lines if not line.startswith("#")):
            # A contraction such as "im" may be listed as its parts, which are not in the text.
            start = text.find(word, end, end + len(word) + 8)
            if start >= 0:
                end = start + len(word)
            if tag.startswith("B-"):
                spans.append((start, end))
            elif tag.startswith("I-") and spans:
                spans[-1] = (spans[-1][0], end)
        yield notes["sent_id"], text, spans


def entity_scores(path, prefix="n"):
    """Exact spans, untyped, each sentence on its own."""
    recogniser, language = Recogniser({}), path.stem.split("-")[1]
    right = found = true = 0
    for sentence, text, spans in sentences_of(path):
        if sentence.startswith(prefix):
            mentions = {(mention.start, mention.end) for mention in recogniser.mentions(text, language)}
            right, found, true = right + len(mentions & set(spans)), found + len(mentions), true + len(spans)
    return right / found, right / true, 2 * right / (found + true)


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
