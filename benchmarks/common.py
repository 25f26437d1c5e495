"""What the benchmarks share. Each takes captures as arguments, so it runs on your own traffic too."""

import fcntl
import os
import re
import resource
import subprocess
import sys
from contextlib import suppress
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from time import perf_counter

import msgspec

from edgerec.events import Click
from edgerec.formats.capture import Capture, ReadOptions
from edgerec.readers import VISIT_GAP

PUBLISHER = "news"
TOKEN, ORP_TOKEN = "benchmark", "benchmark-orp"


def read(paths):
    return Capture([Path(path) for path in paths], ReadOptions(publisher=PUBLISHER))


def with_clicks(views):
    """Views alone would leave `most-clicked` nothing to rank, so each that goes on with a visit is a click too."""
    last_view = {}
    for view in views:
        if view.time - last_view.get(view.reader, 0) <= VISIT_GAP:
            yield Click(publisher=PUBLISHER, time=view.time, article=view.article, reader=view.reader)
        last_view[view.reader] = view.time
        yield view


def percentile(values, fraction):
    return sorted(values)[min(int(len(values) * fraction), len(values) - 1)]


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def megabytes(pid, field="VmRSS"):
    """Of another process, on Linux. VmHWM is its peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024


def folder_megabytes(folder):
    total = 0
    for path in Path(folder).rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total / 2**20


class Server:
    """`edgerec serve` on a free loopback port, killed on leaving the block."""

    def __init__(self, folder, config="", clock="events"):
        Path(folder, "config.toml").write_text(config)
        self.data = Path(folder, "data")
        options = ["--port", "0", "--data-dir", self.data, "--config", Path(folder, "config.toml"), "--clock", clock]
        started = perf_counter()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "edgerec", "serve", *options],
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
