"""How a server holds up as things grow, on simulated traffic.

python benchmarks/growth.py [readers] [capped] [month] [catalogue] [tenfold]
"""

import random
import resource
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from common import folder_megabytes, megabytes
from support.bulk import PUBLISHER, Server

from edgerec.domain.events import ArticleUpdate, View
from edgerec.domain.times import DAY
from edgerec.recommend import STRATEGIES

START = 1_700_000_000_000
# As in the G1 log.
ARTICLES, READERS = 25_649, 235_733


def visits(readers, per_day, articles_a_day=3000):
    """Each reader comes once and opens two articles, mostly of the newest."""
    rng = random.Random(0)
    for reader in readers:
        time, newest = START + reader * DAY // per_day, reader * articles_a_day // per_day
        for _ in range(2):
            article = str(newest - int(rng.paretovariate(0.6)) % (3 * articles_a_day))
            yield View(publisher=PUBLISHER, time=time, reader=f"{reader:016x}", article=article)


def readers(config=""):
    """A million readers."""
    with TemporaryDirectory() as folder, Server(folder, config) as server:
        for first in range(0, 1_000_000, 250_000):
            server.send(visits(range(first, first + 250_000), per_day=200_000))
            stats = server.stats()
            memory = megabytes(server.process.pid, "VmHWM")
            print(f"  {stats['readers']:,} held, {stats['evictions']['reader']:,} evicted: {memory:.0f} MB at the peak")


def capped():
    """A million readers, with room for 100,000."""
    readers("[defaults]\nmax_readers = 100000")


def month():
    """Thirty days of 15,000 readers and 300 articles. The journal ages by the wall clock, so its size is capped."""
    config = "[storage]\njournal_bytes = 8000000\nsegment_bytes = 1000000"
    with TemporaryDirectory() as folder, Server(folder, config) as server:
        for day in range(0, 30, 5):
            server.send(visits(range(day * 15_000, (day + 5) * 15_000), per_day=15_000, articles_a_day=300))
            sleep(1)
            print(f"  day {day + 5}: {megabytes(server.process.pid):.0f} MB, {folder_megabytes(folder):.0f} MB on disk")


def catalogue():
    """50,000 articles with 20 tags each, loaded while another client asks."""
    rng = random.Random(0)
    articles = [
        ArticleUpdate(
            publisher=PUBLISHER,
            article=str(number),
            title=f"Headline {number} about topic {rng.randrange(5000)}",
            url=f"https://news.example/{number}",
            tags=tuple(f"topic {rng.randrange(5000)}" for _ in range(20)),
        )
        for number in range(50_000)
    ]
    with TemporaryDirectory() as folder, Server(folder, clock="wall") as server:
        loading, asker, waits = threading.Thread(target=server.send, args=(articles, 5000)), server.connect(), []
        loading.start()
        while loading.is_alive():
            started = perf_counter()
            server.call(f"/v1/recommend?publisher={PUBLISHER}", connection=asker)
            waits.append((perf_counter() - started) * 1000)
        print(f"  {server.stats()['articles']:,} articles in {megabytes(server.process.pid, 'VmHWM'):.0f} MB")
        print(f"  {len(waits):,} answers meanwhile: median {median(waits):.1f} ms, longest {max(waits):.0f} ms")


def tenfold():
    """Servers with G1's numbers of articles and readers, and with ten times as many under a cap of 2 GB, in turns."""
    config = "[defaults]\nmax_readers = 10000000\nmax_articles = 1000000"
    with TemporaryDirectory() as folder, ExitStack() as stack:
        servers = {scale: stack.enter_context(Server(Path(folder, str(scale)), config)) for scale in (1, 10)}
        for scale, server in servers.items():
            resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (2 * 2**30, 2 * 2**30))
            numbers = range(ARTICLES * scale)
            server.send(ArticleUpdate(publisher=PUBLISHER, time=START, article=str(-number)) for number in numbers)
            server.send(visits(range(READERS * scale), READERS * scale // 2, 3000 * scale))
            print(
                f"  {server.stats()['readers']:,} readers: {megabytes(server.process.pid, 'VmHWM'):.0f} MB at the peak"
            )
        # The last checkpoint would take the other core.
        sleep(20)
        rng, connections = random.Random(0), {scale: server.connect() for scale, server in servers.items()}
        for strategy in STRATEGIES:
            taken = {scale: [] for scale in servers}
            for _ in range(2000):
                for scale, server in servers.items():
                    reader, page = rng.randrange(READERS * scale), 6000 * scale - int(rng.paretovariate(0.6)) % 9000
                    query = f"publisher={PUBLISHER}&strategy={strategy}&reader={reader:016x}&article={page}"
                    started = perf_counter()
                    server.call(f"/v1/recommend?{query}", connection=connections[scale])
                    taken[scale].append(perf_counter() - started)
            print(f"  {strategy}: {median(taken[10]) / median(taken[1]):.2f} times as long")
        started = perf_counter()
        servers[10].call(f"/v1/readers/nobody?publisher={PUBLISHER}", method="DELETE")
        print(f"  erasing an unknown reader takes {(perf_counter() - started) * 1000:.0f} ms")


if __name__ == "__main__":
    scenarios = {scenario.__name__: scenario for scenario in (readers, capped, month, catalogue, tenfold)}
    for name in sys.argv[1:] or scenarios:
        print(scenarios[name].__doc__, flush=True)
        scenarios[name]()
