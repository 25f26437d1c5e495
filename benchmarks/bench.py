"""edgerec beside an empty aiohttp handler, a home-made Redis box, and Redis behind webdis.

    python benchmarks/bench.py FILE... [--rounds N] [--keep-state DIR]

All run on loopback, one at a time and in turns. edgerec has the capture's state, with its token and its
journal on. Needs wrk, redis-server and webdis. The capture's readers and articles must be numbers, for ORP.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from urllib.parse import urlencode

import rivals
import steady_load
from common import ORP_TOKEN, PUBLISHER, TOKEN, Server, percentile, read, with_clicks
from msgspec.structs import replace

from edgerec.engine import Engine
from edgerec.store.folder import DataFolder
from edgerec.store.snapshots import write_snapshot

SECONDS, CONNECTIONS = 3, 32
# The capture's last views are held back, for the steady load and for ingest.
STEADY_VIEWS, INGEST_VIEWS = 60_000, 70_000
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


def native_path(view, strategy):
    fields = {name: getattr(view, name) for name in ("reader", "article", "device", "region") if getattr(view, name)}
    return "/v1/recommend?" + urlencode({"publisher": PUBLISHER, "strategy": strategy, **fields})


def orp_request(view, rng):
    """With as much context as a live one, most of which nobody reads."""
    simple = {"27": PUBLISHER, "25": int(view.article), "57": int(view.reader), "47": view.device, "7": view.region}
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


def build_state(folder, views):
    engine = Engine()
    for event in with_clicks(views):
        engine.apply(event)
    with closing(DataFolder(folder)) as data:
        write_snapshot(data.snapshots, engine, len(views))


def throughput(folder, server, ports, askers, rounds):
    rng, native = random.Random(0), [native_path(view, "popular") for view in askers]
    contenders = {
        "empty handler": (ports[0], native),
        "Redis box": (ports[1], native),
        "webdis": (ports[2], [f"/ZREVRANGE/popular:{PUBLISHER}/0/5"]),
        **{
            name: (server.port, [native_path(v, name) for v in askers]) for name in ("popular", "most-clicked", "blend")
        },
        "ORP (blend)": (server.port, [orp_request(view, rng) for view in askers]),
    }
    runs = [{name: requests_a_second(folder, *each) for name, each in contenders.items()} for _ in range(rounds)]
    print(f"{'':16}{'requests/s':>11}{'x Redis box':>13}{'x empty':>9}{'x blend':>9}   medians of {rounds} rounds")
    for name in contenders:
        box, empty, blend = (
            median(run[name] / run[to] for run in runs) for to in ("Redis box", "empty handler", "blend")
        )
        print(f"{name:16}{median(run[name] for run in runs):11,.0f}{box:13.2f}{empty:9.2f}{blend:9.2f}", flush=True)


def latency(server, askers, views):
    paths, half = [native_path(view, "blend") for view in askers], len(views) // 2
    for title, part in (("without the dashboard", views[:half]), ("with the dashboard", views[half:])):
        with ExitStack() as stack:
            screen = stack.enter_context(steady_load.dashboard(server.port)) if part[0] is views[half] else None
            snapshots = server.call("/v1/server")["snapshots"]
            taken = steady_load.run(server.port, paths, 500, part, 1000, screen)
            vitals = server.call("/v1/server")
        print(
            f"blend at 500 requests/s and 1,000 events/s, {vitals['snapshots'] - snapshots} snapshots, {title}:\n"
            f"  in the server p50 {vitals['p50_ms']:.2f} ms, p99 {vitals['p99_ms']:.2f} ms; at the client "
            f"p50 {median(taken):.2f} ms, p99 {percentile(taken, 0.99):.2f} ms, longest {max(taken):.1f} ms",
            flush=True,
        )


def ingest(server, views):
    """`learn_every` bounds learning by event time, so a capture's slow hours cost more than a live flood does."""
    captured, rest = views[: len(views) // 2], views[len(views) // 2 :]
    live = [replace(view, time=captured[-1].time + number // 20) for number, view in enumerate(rest)]
    for title, part in (("at their captured times", captured), ("timed as 20,000 a second", live)):
        started = perf_counter()
        server.send(part)
        print(f"ingest in batches of 500, {title}: {len(part) / (perf_counter() - started):,.0f} events/s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep-state", type=Path, help="build the state here once, and use it again")
    options = parser.parse_args()
    if missing := [name for name in ("wrk", "redis-server", "webdis") if not shutil.which(name)]:
        sys.exit(f"install {', '.join(missing)} first; Debian has them")
    views = list(read(options.files))
    if len(views) < 2 * (STEADY_VIEWS + INGEST_VIEWS):
        sys.exit(f"the capture needs {2 * (STEADY_VIEWS + INGEST_VIEWS):,} views")
    past, ahead = views[: -STEADY_VIEWS - INGEST_VIEWS], views[-STEADY_VIEWS - INGEST_VIEWS :]
    askers = past[-5000:]
    with ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        state = options.keep_state or Path(folder, "state")
        if not state.exists():
            build_state(state, past)
        shutil.copytree(state, Path(folder, "data"))
        if options.rounds:
            with ExitStack() as others, Server(folder) as server:
                throughput(folder, server, rivals.start_all(others, folder, past), askers, options.rounds)
                server.process.terminate()
                server.process.wait()
        with Server(folder, '[storage]\nsnapshot_every = "10s"') as server:
            latency(server, askers, ahead[:STEADY_VIEWS])
            server.process.terminate()
            server.process.wait()
        with Server(folder) as server:
            ingest(server, ahead[STEADY_VIEWS:])


if __name__ == "__main__":
    main()
