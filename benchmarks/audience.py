"""What the audience's counts cost a view, and how long its report and the article search hold the loop.

python benchmarks/audience.py FILE...
"""

import argparse
import gc
import random
from collections import Counter
from time import thread_time

import msgspec
from common import read

from edgerec.domain.events import ArticleUpdate
from edgerec.domain.state import dump
from edgerec.domain.times import DAY, MINUTE
from edgerec.engine import Engine
from edgerec.reports.audience import GetAudience
from edgerec.reports.search import GetArticles

ARTICLES, TURN = 100_000, 2000


def timed(call, publisher, label):
    steps, times = call.steps(publisher, publisher.now), []
    while True:
        start = thread_time()
        try:
            next(steps)
        except StopIteration as end:
            print(f"{label:24} {sum(times) * 1e3:7.1f} ms in all, {max(times) * 1e3:.2f} ms the longest step")
            return end.value
        finally:
            times.append(thread_time() - start)


def fold(views):
    """Two engines take turns, so that both meet the same machine. One counts no audience."""
    engines, seconds = (Engine(), Engine()), [0.0, 0.0]
    for engine in engines:
        engine.apply(views[0])
    engines[1].publishers[views[0].publisher].audience.on_view = lambda *_: None
    for first in range(1, len(views), TURN):
        for side in (0, 1) if first // TURN % 2 else (1, 0):
            start = thread_time()
            for view in views[first : first + TURN]:
                engines[side].apply(view)
            seconds[side] += thread_time() - start
    print(
        f"a view: {seconds[0] / len(views) * 1e6:.1f} µs, and {seconds[1] / len(views) * 1e6:.1f} without the audience"
    )
    return engines[0].publishers[views[0].publisher]


def check_audience(publisher, views):
    now = publisher.now
    starts = {"live": (now // MINUTE - 29) * MINUTE, "today": now // DAY * DAY, "week": (now // DAY - 6) * DAY}
    readers = {view.reader for view in views if view.time >= (now // 10_000 - 29) * 10_000}
    for period, start in starts.items():
        report = timed(GetAudience(publisher="", period=period), publisher, period)
        counts = Counter(view.article for view in views if view.time >= start)
        assert (report.views, report.readers_now) == (counts.total(), len(readers))
        assert all(row.views == counts[row.id] for row in report.articles)
        timed(GetAudience(publisher="", period=period, article=report.articles[0].id), publisher, "  one article")
    print(f"saved state: {len(msgspec.msgpack.encode(dump(publisher.audience))) / 1e6:.1f} MB")


def check_search(now):
    rng, engine = random.Random(0), Engine()
    words = ["".join(rng.choices("abcdefghiklmnoprstuüé", k=rng.randint(3, 10))) for _ in range(30_000)]
    engine.apply(ArticleUpdate(publisher="news", article="first", time=now))
    publisher = engine.publishers["news"]
    for number in range(ARTICLES - 1):
        update = ArticleUpdate(publisher="news", article=str(number), time=now, title=" ".join(rng.sample(words, 9)))
        publisher.catalogue.describe(publisher.catalogue.see(update.article, now), update)
    for label, q in (("first search", words[0]), ("a word", words[1]), ("one letter", "a"), ("the newest", "")):
        timed(GetArticles(publisher="", q=q), publisher, label)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+")
    views = list(read(parser.parse_args().files))
    gc.disable()
    check_audience(fold(views), views)
    check_search(views[-1].time)


if __name__ == "__main__":
    main()
