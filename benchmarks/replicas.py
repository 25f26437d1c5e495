"""Replicas on a three-node cluster.

    python benchmarks/replicas.py FILE...
    python benchmarks/replicas.py --join [MEGABYTES]

With a capture, two replicas take it while one of them is killed, and then the stream's leader. The sender gives
each event an id, and after any failure sends the same batch to the other replica.

With --join, a new replica starts from a snapshot of made-up readers, 200 MB by default, and then erases one.
"""

import random
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from common import percentile, read
from support.bulk import PUBLISHER, Server
from support.cluster import Cluster
from support.failover import is_ready, run_failover, until
from support.kit import T0

from edgerec.domain.events import View
from edgerec.engine import Engine
from edgerec.store.snapshots import write_snapshot

READERS_AT_ONCE, VIEWS_EACH, ARTICLES = 50_000, 8, 5000


def failover(paths):
    views = list(read(paths))
    rate, lags, longest = run_failover(views)
    print(f"{len(views):,} views of {PUBLISHER} held once on both replicas, with the same answers")
    print(f"ingest before the kills: {rate:,.0f} a second; the longest wait for a batch: {longest:.1f} s")
    print(f"the other replica's lag: median {median(lags):.1f} ms, p99 {percentile(lags, 0.99):.0f} ms")


def write_state(folder, megabytes):
    """A lone server's snapshot of at least this size. Returns its bytes and its readers."""
    engine, rng, views = Engine(), random.Random(0), 0
    while (size := len(engine.dump())) < megabytes * 10**6:
        for _ in range(READERS_AT_ONCE):
            reader = f"{rng.getrandbits(128):032x}"
            # Past max_readers, only longer histories make it grow.
            for article in rng.sample(range(ARTICLES), VIEWS_EACH + views // 10**7):
                engine.apply(View(publisher=PUBLISHER, time=T0 + views, reader=reader, article=str(article)))
                views += 1
    folder.mkdir(parents=True)
    write_snapshot(folder, engine, views)
    return size, len(engine.publisher(PUBLISHER).readers)


def join(megabytes=200):
    with ExitStack() as stack:
        nodes, first, second = (stack.enter_context(TemporaryDirectory()) for _ in range(3))
        size, readers = write_state(Path(first, "data", "snapshots"), float(megabytes))
        config = f'[log]\nurl = "{stack.enter_context(Cluster(nodes, size=3)).url}"'
        with Server(first, config) as server:
            until(lambda: is_ready(server))
        started = perf_counter()
        with Server(second, config) as server:
            until(lambda: is_ready(server))
            seconds = perf_counter() - started
            assert server.stats()["readers"] == readers
            print(f"from a snapshot of {size / 10**6:.0f} MB ({readers:,} readers), ready in {seconds:.1f} s")
            started = perf_counter()
            server.call(f"/v1/readers/ann?publisher={PUBLISHER}&wait=true", method="DELETE")
            print(f"an erasure is out of the broker in {perf_counter() - started:.1f} s")


if __name__ == "__main__":
    join(*sys.argv[2:]) if sys.argv[1:2] == ["--join"] else failover(sys.argv[1:])
