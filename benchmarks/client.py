"""The Python client over loopback: lookups and events a second, and the client's own CPU time for each."""

import asyncio
import tempfile
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, process_time

from support.servers import server_process

from edgerec import AsyncClient, Client

LOOKUPS, EVENTS, AT_ONCE = 5000, 50_000, 20


@contextmanager
def timed(name, count):
    began, cpu = perf_counter(), process_time()
    yield
    rate, cost = count / (perf_counter() - began), (process_time() - cpu) / count
    print(f"{name:34}{rate:10,.0f} a second{cost * 1e6:8.1f} µs of CPU")


def queue_views(client):
    for number in range(EVENTS):
        client.view(number * 7 % 500, reader=number % 4999)


def views():
    return ({"type": "view", "article": number * 7 % 500, "reader": number % 4999} for number in range(EVENTS))


def plain(client):
    client.send(
        {"type": "article", "article": n, "title": f"Story {n}", "url": f"https://n.test/{n}"} for n in range(500)
    )
    with timed("plain: queued events, delivered", EVENTS):
        with timed("plain: view()", EVENTS):
            queue_views(client)
        assert client.flush(60)
    with timed("plain: send", EVENTS):
        client.send(views())
    with timed("plain: lookups, one at a time", LOOKUPS):
        for number in range(LOOKUPS):
            client.recommend(reader=number, article=number % 500)


async def awaited(client):
    async def look_up(count):
        for number in range(count):
            await client.recommend(reader=number, article=number % 500)

    with timed("async: queued events, delivered", EVENTS):
        queue_views(client)
        assert await client.flush(60)
    with timed("async: send", EVENTS):
        await client.send(views())
    with timed("async: lookups, one at a time", LOOKUPS):
        await look_up(LOOKUPS)
    with timed(f"async: lookups, {AT_ONCE} at once", LOOKUPS):
        await asyncio.gather(*(look_up(LOOKUPS // AT_ONCE) for _ in range(AT_ONCE)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, server_process(Path(folder)) as server:
        settings = {"publisher": "news", "lookup_timeout": 5, "fallback": False}
        plain(Client(server.url, server.token, **settings))
        asyncio.run(awaited(AsyncClient(server.url, server.token, **settings)))
