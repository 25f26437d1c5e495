"""A server process that takes a capture's worth of events."""

import fcntl
import os
import re
import subprocess
import sys
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from time import perf_counter

import msgspec

from edgerec.recommend import STRATEGIES

PUBLISHER = "news"
TOKEN, ORP_TOKEN = "benchmark", "benchmark-orp"


class Server:
    """`edgerec serve` on a free loopback port, killed on leaving the block."""

    def __init__(self, folder, config="", clock="events", program=(sys.executable, "-m", "edgerec")):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "config.toml").write_text(config)
        self.data = Path(folder, "data")
        options = ["--port", "0", "--data-dir", self.data, "--config", Path(folder, "config.toml"), "--clock", clock]
        started = perf_counter()
        self.process = subprocess.Popen(
            [*program, "serve", *options],
            env={**os.environ, "EDGEREC_TOKEN": TOKEN, "EDGEREC_ORP_TOKEN": ORP_TOKEN},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.port = int(re.search(r"127.0.0.1:(\d+)", self.process.stdout.readline())[1])
        self.start_seconds = perf_counter() - started
        self.connection = self.connect()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        # A snapshot that was under way is still being written.
        with (self.data / "chores-lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=60)

    def call(self, path, body=None, connection=None, method=None):
        connection = connection or self.connection
        data = None if body is None else msgspec.json.encode(body)
        method = method or ("GET" if body is None else "POST")
        connection.request(method, path, data, {"Authorization": f"Bearer {TOKEN}"})
        response = connection.getresponse()
        reply = msgspec.json.decode(response.read())
        assert response.status == 200 and not (body and reply.get("rejected")), reply
        return reply

    def send(self, events, size=500):
        for batch in batches(events, size):
            self.call("/v1/events", batch)

    def stats(self):
        return self.call(f"/v1/stats?publisher={PUBLISHER}")


def batches(items, size):
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def picture(server, view):
    query = f"publisher={PUBLISHER}&reader={view.reader}&article={view.article}"
    lists = [server.call(f"/v1/recommend?{query}&strategy={name}")["articles"] for name in STRATEGIES]
    totals = {key: server.stats()[key] for key in ("views", "readers", "articles")}
    return lists, totals, server.call(f"/v1/hours?publisher={PUBLISHER}&by=views")
