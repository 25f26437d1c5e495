"""The servers that edgerec is measured beside, each on a loopback port.

python benchmarks/rivals.py empty PORT
python benchmarks/rivals.py box PORT REDIS_PORT
"""

import json
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from pathlib import Path

import orjson
import redis
import redis.asyncio
import uvloop
from aiohttp import web
from support.bulk import PUBLISHER
from support.cluster import free_ports

# Enough that six are nearly always left once the reader's own are taken out.
HEAD = 30


async def empty(request):
    return web.Response(body=b"{}", content_type="application/json")


def home_made_box(redis_port):
    """The top of a sorted set, less the reader's read set, in one round trip."""
    store = redis.asyncio.Redis(host="127.0.0.1", port=redis_port, decode_responses=True)

    async def recommend(request):
        query = request.query
        pipeline = store.pipeline(transaction=False)
        pipeline.zrevrange(f"popular:{query['publisher']}", 0, HEAD - 1, withscores=True)
        top, read = await pipeline.smembers(f"read:{query.get('reader')}").execute()
        articles = [{"id": id, "score": score} for id, score in top if id not in read and id != query["article"]]
        return web.Response(body=orjson.dumps({"articles": articles[:6]}), content_type="application/json")

    return recommend


@contextmanager
def listening(command, port):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(500):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield port
        finally:
            process.kill()


def start_all(stack, folder, views):
    """Returns the ports of the empty handler, the box and, if it is installed, webdis."""
    redis_port, *ports = free_ports(4)
    redis_server = ["redis-server", "--bind", "127.0.0.1", "--port", redis_port, "--save", "", "--dir", folder]
    stack.enter_context(listening(redis_server, redis_port))
    read = defaultdict(list)
    for view in views:
        read[view.reader].append(view.article)
    with redis.Redis(host="127.0.0.1", port=redis_port).pipeline(transaction=False) as pipeline:
        for reader, articles in read.items():
            pipeline.sadd(f"read:{reader}", *articles)
        pipeline.zadd(f"popular:{PUBLISHER}", Counter(view.article for view in views[-20_000:])).execute()
    webdis = {"redis_host": "127.0.0.1", "redis_port": redis_port, "http_host": "127.0.0.1", "http_port": ports[2]}
    Path(folder, "webdis.json").write_text(json.dumps(webdis | {"threads": 1, "verbosity": 0, "logfile": "/dev/null"}))
    commands = (
        [sys.executable, __file__, "empty", ports[0]],
        [sys.executable, __file__, "box", ports[1], redis_port],
        ["webdis", Path(folder, "webdis.json")],
    )
    installed = [each for each in zip(commands, ports, strict=True) if shutil.which(each[0][0])]
    return [stack.enter_context(listening(command, port)) for command, port in installed]


if __name__ == "__main__":
    app = web.Application()
    app.router.add_get("/v1/recommend", empty if sys.argv[1] == "empty" else home_made_box(int(sys.argv[3])))
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[2]), access_log=None, print=None, loop=uvloop.new_event_loop())
