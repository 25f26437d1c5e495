"""How long the worst input within the limits holds up another publisher. The target is 20 ms. Linux only.

    python benchmarks/stalls.py [PART_OF_A_CASE'S_NAME]

While one publisher's key sends a case, another publisher asks for lists, and sends views. On a busy machine go by the
server's processor time during a request, which leaves out the waits for a core.
"""

import gzip
import json
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, sleep, time
from urllib.parse import urlencode

from common import megabytes
from support.bulk import ORP_TOKEN, Server
from support.servers import BROWSER

KEY, READ_KEY, ORIGIN = "k" * 16, "r" * 16, "http://127.0.0.1:1"
CONFIG = (
    f'[publishers.loud]\nwrite_key = "{KEY}"\nread_key = "{READ_KEY}"\norigins = ["{ORIGIN}"]\nread_pages = false\n'
)
MIB, VIEW, rng = 2**20, {"type": "view", "article": "a"}, Random(0)
WORDS = ["".join(rng.choices("aeioubdgklmnrst", k=rng.randint(3, 9))) for _ in range(5000)]


def post(path, body, key=KEY, **headers):
    data = body if isinstance(body, bytes) else json.dumps(body, separators=(",", ":")).encode()
    return "POST", f"{path}?publisher=loud", data, {"Authorization": f"Bearer {key}", **headers}


def events(body):
    return post("/v1/events", body)


def in_batches(items, size):
    items = list(items)
    return [events(items[start : start + size]) for start in range(0, len(items), size)]


def packed(body, key=KEY):
    return post("/v1/events", gzip.compress(body), key, **{"Content-Encoding": "gzip"})


def orp(kind, message):
    return "POST", f"/orp/{ORP_TOKEN}", urlencode({"type": kind, "body": json.dumps(message)}).encode(), {}


def words(count):
    return " ".join(rng.choices(WORDS, k=count))


def address(number):
    return f"/{number}?" + "&".join(rng.choices("abcdefgh", k=245))


def article(number, **fields):
    return {"type": "article", "article": str(number), "title": words(8), "url": f"{ORIGIN}/{number}", **fields}


def catalogue(count=2500):
    yield from in_batches((article(number) for number in range(count)), 500)
    yield events([VIEW | {"article": rng.randrange(count), "reader": rng.randrange(500)} for _ in range(10_000)])


def showings(count, ids, placements=1, hours=1):
    for number in range(count):
        common = {"widget": number % placements, "time": int(time()) - 3600 * (hours - 1 - number * hours // count)}
        yield {"type": "shown", "articles": (listed := ids(number)), **common}
        if placements > 1:
            yield {"type": "click", "article": listed[0], "position": 1, **common}


def page(**box):
    return {"reader": "1", "article": "1", "boxes": [box] * 20}


def rules(count):
    return [post("/v1/rules", {"kind": "block", "article": f"x{n}", "widget": str(n % 50)}) for n in range(count)]


# For each: how many are sent at once, what is sent first and not timed, and the requests.
CASES = {
    "gzip of [1,1,...]": lambda: (8, [], [packed(b"[" + b"1," * (4 * MIB - 2) + b"1]")] * 8),
    "gzip of 1 GB, with a wrong key": lambda: (4, [], [packed(bytes(1000 * MIB), "wrong")] * 4),
    "gzip of blank lines": lambda: (8, [], [packed(b"\n" * (8 * MIB - 2) + b"{}")] * 8),
    "an 8 MB event with a wide field": lambda: (1, [], [events(VIEW | {"x": [1] * (4 * MIB - 99)})]),
    "events of the most values": lambda: (8, [], [events([VIEW | {"x": dict.fromkeys(range(24_000))}] * 20)] * 8),
    "events of the most bytes": lambda: (8, [], [events([VIEW | {"time": "é" * 340_000}] * 4)] * 8),
    "10,000 faulty events": lambda: (32, [], [events([{"type": "é" * 99}] * 10_000)] * 32),
    "small faulty batches": lambda: (64, [], [events([1] * 2000)] * 128),
    "10,000 views": lambda: (32, [], [events([VIEW | {"reader": n} for n in range(10_000)])] * 32),
    "3,000 articles": lambda: (2, [], in_batches((article(n, text=words(300)) for n in range(3000)), 1500)),
    "articles of the most text": lambda: (4, [], in_batches((article(n, text=words(25_000)) for n in range(160)), 40)),
    "articles with a changing footer": lambda: (
        1,
        [],
        in_batches(
            (
                article(n, text=f"{words(450)}. {' '.join(WORDS[n // 25 :][:9][::-1])} {WORDS[n // 25]}")
                for n in range(200)
            ),
            100,
        ),
    ),
    "articles of markup": lambda: (1, [], [events([article(n, text="<b><p>x<a <i>" * 9000) for n in range(20)])]),
    "200 long tags": lambda: (
        2,
        [],
        in_batches((article(n, tags=[f"{n}-{t}".ljust(512, "x") for t in range(200)]) for n in range(1400)), 70),
    ),
    "200 shared tags": lambda: (2, [], in_batches((article(n, tags=WORDS[:200]) for n in range(1000)), 100)),
    "200 aliases of known articles": lambda: (
        1,
        [*catalogue(), *in_batches(showings(200, lambda n: rng.sample(range(2500), 200), 40), 100)],
        [events(article(f"new{n}", aliases=list(range(200 * n, 200 * n + 200)))) for n in range(5)],
    ),
    "200 long aliases": lambda: (
        1,
        [],
        [events([article(n, aliases=[address(n * 200 + a) for a in range(200)]) for n in range(30)])],
    ),
    "shown of new ids": lambda: (
        1,
        [],
        in_batches(showings(3100, lambda n: [f"{n}-{i}" for i in range(200)]), 1000),
    ),
    "shown of long addresses": lambda: (
        1,
        [],
        [events(list(showings(60, lambda n: [address(200 * n + i) for i in range(200)])))],
    ),
    "shown in 40 widgets for 7 hours": lambda: (
        1,
        [],
        in_batches(showings(700, lambda n: [f"{n}-{i}" for i in range(200)], 40, 7), 200),
    ),
    "pages of the most slots": lambda: (
        16,
        catalogue(),
        [post("/v1/page", page(limit=100, explain=True), READ_KEY)] * 64,
    ),
    "pages that exclude the most": lambda: (
        4,
        catalogue(),
        [post("/v1/page", page(exclude=list(range(1000))) | {"exclude": [address(i) for i in range(1000)]}, READ_KEY)]
        * 8,
    ),
    "a stranger's pages": lambda: (
        16,
        catalogue(),
        [
            post(
                "/page/boxes",
                {"boxes": [{"limit": 20}] * 20, "exclude": [f"/{n}/{i}?a&b&c&d" * 5 for i in range(1000)]},
                **{"Origin": ORIGIN, "User-Agent": BROWSER},
            )
            for n in range(64)
        ],
    ),
    "10,000 rules": lambda: (
        1,
        [*catalogue(100), *rules(9900)],
        [
            each
            for n in range(9)
            for each in (*rules(1), post("/v1/page", {"boxes": [{"widget": w} for w in range(20)]}, READ_KEY))
        ],
    ),
    "reports": lambda: (
        32,
        catalogue(),
        [
            ("GET", f"/v1/{name}?publisher=loud", None, {"Authorization": f"Bearer {READ_KEY}"})
            for name in ("hours", "patterns", "stories", "trends", "articles/1", "why/1") * 20
        ],
    ),
    "trends of the most articles": lambda: (
        1,
        in_batches(showings(700, lambda n: [f"{n}-{i}" for i in range(200)], 40, 7), 200),
        [("GET", "/v1/trends?publisher=loud", None, {"Authorization": f"Bearer {READ_KEY}"})] * 3,
    ),
    "ORP's longest item": lambda: (4, [], [orp("item_update", {"id": 1, "domainid": 2, "text": "&é" * 150_000})] * 4),
    "ORP's longest form": lambda: (4, [], [("POST", f"/orp/{ORP_TOKEN}", b"body=" + b"%41" * 690_000, {})] * 4),
}


def send(server, request):
    connection = server.connect()
    try:
        connection.request(*request)
        response = connection.getresponse()
        response.read()
        return response.status
    except ConnectionError:
        return "closed"
    finally:
        connection.close()


def probe(server, sending, path, body=None):
    """The longest request's milliseconds, by the clock and by the server's processor time."""
    connection, longest, most_work = server.connect(), 0, 0
    schedule = Path(f"/proc/{server.process.pid}/schedstat")
    while not all(each.done() for each in sending):
        started, worked = perf_counter(), int(schedule.read_text().split()[0])
        server.call(path, body, connection)
        longest = max(longest, perf_counter() - started)
        most_work = max(most_work, int(schedule.read_text().split()[0]) - worked)
        sleep(0.001)
    return f"{longest * 1000:4.0f} ms ({most_work / 1e6:4.0f} of work)"


for name, case in CASES.items():
    if "".join(sys.argv[1:]) in name:
        at_once, first, requests = case()
        with TemporaryDirectory() as folder, Server(folder, CONFIG, "wall") as server:
            server.call("/v1/events?publisher=news", VIEW)
            with ThreadPoolExecutor(16) as pool:
                assert set(pool.map(lambda request: send(server, request), first)) <= {200}
            with ThreadPoolExecutor(at_once) as pool, ThreadPoolExecutor(1) as other:
                started, sending = perf_counter(), [pool.submit(send, server, request) for request in requests]
                views = other.submit(probe, server, sending, "/v1/events?publisher=news", VIEW)
                lookups = probe(server, sending, "/v1/recommend?publisher=news")
            statuses = dict(Counter(each.result() for each in sending))
            totals = f"{perf_counter() - started:4.1f} s, {megabytes(server.process.pid, 'VmHWM'):4.0f} MB, {statuses}"
            print(f"{name:32} lookups {lookups}, views {views.result()}; {totals}", flush=True)
