"""A server at twice its capacity, under load that does not wait for replies. Needs wrk, which measures the capacity.

    python benchmarks/overload.py [FILE...] [--only CASE] [--seconds 10] [--times 2]

The target is a p99 under 50 ms for the requests that are served, and no refusal a second after the load ends.
"""

import argparse
import json
import re
import resource
import subprocess
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

from common import percentile, read
from support import open_loop
from support.bulk import PUBLISHER, Server
from support.kit import T0

from edgerec.domain.events import View

HISTORY = 50_000
BOXES = [{"widget": "next"}, {"widget": "top", "strategy": "popular"}, {"widget": "new", "strategy": "newest"}]
# What is sent, over how many connections, and whether they are pipelined.
CASES = {
    "lookups, 16 pipelines": ("lookups", 16, True),
    "lookups, 1 pipeline": ("lookups", 1, True),
    "lookups, 4,000 connections": ("lookups", 4000, False),
    "lookups, a connection each": ("lookups", 0, False),
    "pages, 4,000 connections": ("pages", 4000, False),
    "events, 4,000 connections": ("events", 4000, False),
    "mixed, 4,000 connections": ("mixed", 4000, False),
    "mixed, 64 pipelines": ("mixed", 64, True),
}


def made_up_views():
    rng = Random(0)
    for number in range(HISTORY):
        article, reader = int(rng.expovariate(0.01)), rng.randrange(10_000)
        yield View(publisher=PUBLISHER, time=T0 + number * 100, article=str(article), reader=str(reader))


def requests_for(kind, views, closes):
    for number, view in enumerate(views):
        who = {"publisher": PUBLISHER, "reader": view.reader, "article": view.article}
        if kind == "events" or (kind == "mixed" and number % 21 == 0):
            yield "events", open_loop.http("POST", "/v1/events", json.dumps([who | {"type": "view"}] * 10).encode())
        elif kind == "pages":
            yield kind, open_loop.http("POST", "/v1/page", json.dumps(who | {"view": True, "boxes": BOXES}).encode())
        else:
            query = "&".join(map("=".join, who.items()))
            yield "lookups", open_loop.http("GET", f"/v1/recommend?{query}", closes=closes)


def capacity(port, requests, folder):
    """Requests a second from 64 clients that await their replies. None of them may be refused."""
    listed = ",".join(f"[==[{request.decode()}]==]" for _, request in requests)
    script = Path(folder, "wrk.lua")
    script.write_text(
        f'q={{{listed}}} for i=1,#q do q[i]=q[i]:gsub("\\n","\\r\\n") end\n'
        "i=0 function request() i=i%#q+1 return q[i] end"
    )
    command = ["wrk", "-t1", "-c64", "-d2s", "-s", script, f"http://127.0.0.1:{port}"]
    text = subprocess.check_output(command, text=True)
    assert "Non-2xx" not in text, text
    return float(re.search(r"Requests/sec:\s*(\S+)", text)[1])


def measure(server, requests, connections, pipelines, folder, options):
    most = capacity(server.port, requests, folder)
    results = open_loop.run(server.port, requests, options.times * most, options.seconds, connections, pipelines)
    drained = max(due + taken for own in results.values() for due, taken in own) - options.seconds
    ended, reported = perf_counter(), server.call("/v1/server")["p99_ms"]
    while any("overloaded" in problem for problem in server.call("/healthz")["problems"]):
        sleep(0.01)
    print(f"  capacity {most:,.0f} a second; drained in {drained:.2f} s, healthy {perf_counter() - ended:.2f} s later")
    for (name, status), own in sorted(results.items()):
        taken = [seconds * 1000 for _, seconds in own]
        figures = f"median {percentile(taken, 0.5):.0f} ms, p99 {percentile(taken, 0.99):.0f}, longest {max(taken):.0f}"
        print(f"  {name} {status}: {len(own) / options.seconds:,.0f} a second, {figures}")
    print(f"  the server's own p99 for lookups: {reported} ms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--only", default="")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--times", type=float, default=2)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (8192, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    events = read(options.files) if options.files else made_up_views()
    views = list(islice((event for event in events if isinstance(event, View)), HISTORY))
    for name, (kind, connections, pipelines) in CASES.items():
        if options.only in name:
            with TemporaryDirectory() as folder, Server(folder) as server:
                server.send(views)
                print(name)
                requests = list(requests_for(kind, views[-2100:], closes=not connections))
                measure(server, requests, connections, pipelines, folder, options)


if __name__ == "__main__":
    main()
