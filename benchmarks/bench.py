"""edgerec beside an empty aiohttp handler, a home-made Redis box, and Redis behind webdis.

    python benchmarks/bench.py [FILE...] [--rounds N]

With no capture it runs on simulated traffic. All servers run on loopback, one at a time and in turns. edgerec runs as
it does for users: on the wall clock, with its token and its journal, and with events arriving while it is asked. Its
state is the capture's, moved so as to end now. Needs wrk and redis-server, and leaves webdis out if it is missing.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.parse import urlencode
from zlib import crc32

import rivals
import steady_load
from common import percentile, read
from msgspec.structs import replace
from support.bulk import ORP_TOKEN, PUBLISHER, TOKEN, Server, batches

from edgerec.domain.clock import wall_time
from edgerec.domain.events import UNSTAMPED, View
from edgerec.engine import Engine
from edgerec.formats.native import EVENT_TYPES
from edgerec.offline.replay import moved_to
from edgerec.store.folder import DataFolder
from edgerec.store.snapshots import write_snapshot

SECONDS, CONNECTIONS = 3, 32
# The capture's last events are held back, and arrive during the measurements.
INGEST_EVENTS, LIVE_EVENTS = 60_000, 60_000
LEAST_EVENTS = 200_000
SIMULATION = ("--hours", "24", "--visits", "3000")
ORP_BODY_BYTES = 1400
SCRIPT = """
local requests, at = {}, 0
function init(args)
  for line in io.lines(args[1]) do
    local path, body = line:match("([^\\t]*)\\t?(.*)")
    requests[#requests + 1] = body == "" and wrk.format("GET", path) or wrk.format("POST", path, nil, body)
  end
end
function request()
  at = at % #requests + 1
  return requests[at]
end
"""


def traffic(files, folder):
    """What a site would send, as one publisher's."""
    if not files:
        files = [Path(folder, "simulated.jsonl")]
        subprocess.run([sys.executable, "-m", "edgerec", "simulate", *SIMULATION, "--out", *files], check=True)
    return [replace(event, publisher=PUBLISHER) for event in read(files) if type(event) in EVENT_TYPES.values()]


def native_path(view, strategy):
    fields = {name: value for name in ("reader", "article", "device", "region") if (value := getattr(view, name))}
    return "/v1/recommend?" + urlencode({"publisher": PUBLISHER, "strategy": strategy, **fields})


def orp_number(name):
    return int(name) if name and name.isdigit() else crc32((name or "").encode())


def orp_request(view, rng):
    """With as much context as a live one, most of which nobody reads."""
    simple = {"27": PUBLISHER, "25": int(view.article), "57": orp_number(view.reader), "47": orp_number(view.device)}
    clusters = {"33": {str(rng.randrange(10**7)): round(rng.uniform(1, 9), 2) for _ in range(22)}}
    message = {"limit": 6, "context": {"simple": simple, "lists": {"11": [81565]}, "clusters": clusters}}
    while len(body := json.dumps(message, separators=(",", ":"))) < ORP_BODY_BYTES:
        simple[str(rng.randrange(60, 999))] = rng.randrange(10**7)
    return f"/orp/{ORP_TOKEN}\t" + urlencode({"type": "recommendation_request", "body": body})


def requests_a_second(folder, port, lines):
    Path(folder, "script.lua").write_text(SCRIPT)
    Path(folder, "requests").write_text("\n".join(lines))
    load = ["-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "-H", f"Authorization: Bearer {TOKEN}", "-s", "script.lua"]
    report = subprocess.check_output(
        ["wrk", *load, f"http://127.0.0.1:{port}", "--", "requests"], cwd=folder, text=True
    )
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.search(r"Requests/sec:\s*([\d.]+)", report)[1])


def build_state(folder, events):
    engine = Engine()
    for event in events:
        engine.apply(event)
    with closing(DataFolder(folder)) as data:
        write_snapshot(data.snapshots, engine, len(events))


@contextmanager
def arriving(server, events):
    """Sends a hundred events a second, so that no answer can be the one before."""
    done, connection, events = threading.Event(), server.connect(), cycle(events)

    def send():
        while not done.wait(0.1):
            server.call("/v1/events", list(islice(events, 10)), connection)

    sender = threading.Thread(target=send)
    sender.start()
    try:
        yield
        assert sender.is_alive(), "events were refused"
    finally:
        done.set()
        sender.join()


def throughput(folder, server, ports, askers, rounds):
    rng, native = random.Random(0), [native_path(view, "popular") for view in askers]
    contenders = {
        "empty handler": (ports[0], native),
        "Redis box": (ports[1], native),
        "popular": (server.port, native),
        "blend": (server.port, [native_path(view, "blend") for view in askers]),
    }
    if ports[2:]:
        contenders["webdis"] = (ports[2], [f"/ZREVRANGE/popular:{PUBLISHER}/0/5"])
    if all(view.article.isdigit() for view in askers):
        contenders["ORP (blend)"] = (server.port, [orp_request(view, rng) for view in askers])
    runs = [{name: requests_a_second(folder, *each) for name, each in contenders.items()} for _ in range(rounds)]
    print(f"{'':16}{'requests/s':>11}{'x Redis box':>13}{'x empty':>9}{'x blend':>9}   medians of {rounds} rounds")
    for name in contenders:
        box, empty, blend = (
            median(run[name] / run[to] for run in runs) for to in ("Redis box", "empty handler", "blend")
        )
        print(f"{name:16}{median(run[name] for run in runs):11,.0f}{box:13.2f}{empty:9.2f}{blend:9.2f}", flush=True)


def latency(server, askers, events):
    paths, half = [native_path(view, "blend") for view in askers], len(events) // 2
    for title, part in (("without the dashboard", events[:half]), ("with the dashboard", events[half:])):
        with ExitStack() as stack:
            screen = stack.enter_context(steady_load.dashboard(server.port)) if part[0] is events[half] else None
            snapshots = server.call("/v1/server")["snapshots"]
            taken = steady_load.run(server.port, paths, 500, part, 1000, screen)
            vitals = server.call("/v1/server")
        print(
            f"blend at 500 requests/s and 1,000 events/s, {vitals['snapshots'] - snapshots} snapshots, {title}:\n"
            f"  in the server p50 {vitals['p50_ms']:.2f} ms, p99 {vitals['p99_ms']:.2f} ms; at the client "
            f"p50 {median(taken):.2f} ms, p99 {percentile(taken, 0.99):.2f} ms, longest {max(taken):.1f} ms",
            flush=True,
        )


def ingest(server, events, title):
    started = perf_counter()
    for batch in batches(events, 500):
        server.call("/v1/events", batch)
    print(f"ingest in batches of 500, {title}: {len(events) / (perf_counter() - started):,.0f} events/s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if missing := [name for name in ("wrk", "redis-server") if not shutil.which(name)]:
        sys.exit(f"install {' and '.join(missing)} first; Debian has them")
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        events = traffic(options.files, folder)
        if len(events) < LEAST_EVENTS:
            sys.exit(f"the capture has {len(events):,} events, and needs {LEAST_EVENTS:,}")
        live = [replace(moved_to(event, wall_time()), time=UNSTAMPED) for event in events[-LIVE_EVENTS:]]
        shift = wall_time() - events[-LIVE_EVENTS - 1].time
        past = [moved_to(event, event.time + shift) for event in events[:-LIVE_EVENTS]]
        views = [event for event in past if isinstance(event, View)]
        build_state(Path(folder, "data"), past[:-INGEST_EVENTS])
        server = stack.enter_context(Server(folder, '[storage]\nsnapshot_every = "10s"', clock="wall"))
        # `learn_every` bounds learning by event time, so a capture's slow hours cost more than a live flood does.
        ingest(server, past[-INGEST_EVENTS:], "at their captured times")
        latency(server, views[-5000:], live)
        if options.rounds:
            ports = rivals.start_all(stack, folder, views)
            with arriving(server, live):
                throughput(folder, server, ports, views[-5000:], options.rounds)
        server.connection = server.connect()
        ingest(server, live, "stamped on arrival")


if __name__ == "__main__":
    main()
