"""Kills a loaded server at random moments, and checks that no acknowledged event is lost or doubled.

    python benchmarks/kills.py [KILLS]

Three senders each count up a publisher of their own, with no event ids, so nothing hides a double.
After a restart, each publisher must hold what was acknowledged, plus at most the one batch that was
under way. Snapshots and small segments keep checkpoints running most of the time; every other kill
takes the checkpoint's process too.
"""

import os
import random
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory

from support.bulk import Server

CONFIG = "[storage]\nsnapshot_events = 200\nsegment_bytes = 100000\njournal_bytes = 2000000"
CONFIG += "\n[defaults]\nmax_readers = 20000"
SENDERS, BATCH = ("a", "b", "c"), 50


def send_until_killed(server, publisher, count):
    """View number n is by reader n, so that readers, held or evicted, and views must stay equal."""
    connection = server.connect()
    with suppress(OSError, HTTPException):
        while True:
            views = [
                {"type": "view", "publisher": publisher, "article": number % 97, "reader": number}
                for number in range(count, count + BATCH)
            ]
            count += server.call("/v1/events", views, connection)["accepted"]
    return count


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def main(kills):
    rng, acknowledged, during_checkpoints = random.Random(0), dict.fromkeys(SENDERS, 0), 0
    with TemporaryDirectory() as folder, ThreadPoolExecutor(len(SENDERS)) as pool:
        for kill in range(kills + 1):
            with Server(folder, CONFIG, clock="wall") as server:
                held = {name: server.call(f"/v1/stats?publisher={name}") for name in SENDERS}
                for name, stats in held.items():
                    assert 0 <= stats["views"] - acknowledged[name] <= BATCH, (kill, stats, acknowledged)
                    assert stats["views"] == stats["readers"] + stats["evictions"]["reader"], (kill, stats)
                if kill == kills:
                    break
                sending = {name: pool.submit(send_until_killed, server, name, held[name]["views"]) for name in SENDERS}
                time.sleep(rng.uniform(0.05, 0.6))
                forked = children(server.process.pid)
                server.process.kill()
                during_checkpoints += bool(forked)
                for pid in forked if kill % 2 else ():
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
            acknowledged = {name: future.result() for name, future in sending.items()}
    print(
        f"{kills} kills, {during_checkpoints} during a snapshot: all {sum(acknowledged.values()):,} events held, once"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
