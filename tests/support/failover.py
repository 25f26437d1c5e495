"""Two replicas on three NATS nodes take events while a replica, and then the stream's leader, is killed."""

import time
from contextlib import ExitStack, suppress
from http.client import HTTPException
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from support.bulk import Server, batches, picture
from support.cluster import Cluster


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def is_ready(server):
    with suppress(AssertionError):
        return server.call("/readyz")


def run_failover(views, size=500):
    with ExitStack() as stack:
        cluster = stack.enter_context(Cluster(stack.enter_context(TemporaryDirectory()), size=3))

        def replica():
            folder = stack.enter_context(TemporaryDirectory())
            server = stack.enter_context(Server(folder, f'[log]\nurl = "{cluster.url}"'))
            until(lambda: is_ready(server))
            return server

        replicas, work = [replica(), replica()], list(batches(views, size))
        lags, taken, started = [], [], time.perf_counter()
        for number, batch in enumerate(work):
            if number == len(work) // 3:
                steady_rate = number * size / (time.perf_counter() - started)
                replicas[1].process.kill()
            if number == len(work) // 2:
                replicas[1] = replica()
            if number == 2 * len(work) // 3:
                cluster.kill(cluster.leader())
            batch = [replace(view, event_id=f"{number}-{index}") for index, view in enumerate(batch)]
            sent = time.perf_counter()
            for attempt in range(number, number + 600):
                server = replicas[attempt % 2]
                with suppress(OSError, HTTPException, AssertionError):
                    server.call("/v1/events", batch, server.connect())
                    break
                time.sleep(0.05)
            taken.append(time.perf_counter() - sent)
            if number < len(work) // 3:
                acknowledged, other = time.perf_counter(), replicas[(number + 1) % 2]
                until(lambda other=other, count=(number + 1) * size: other.stats()["views"] >= count)
                lags.append((time.perf_counter() - acknowledged) * 1000)

        until(lambda: all(is_ready(server) and server.stats()["views"] >= len(views) for server in replicas))
        first, second = (picture(server, views[-1]) for server in replicas)
        assert first == second
        assert first[1]["views"] == len(views)
        assert cluster.stream()["config"]["num_replicas"] == 3
        return steady_rate, lags, max(taken)
