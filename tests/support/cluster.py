"""Real NATS servers on loopback, for the replica benchmark and the tests."""

import asyncio
import json
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import nats
from nats.js.errors import NotFoundError

from support.needs import need
from support.servers import serving, until

NATS_SERVER = shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class Cluster:
    def __init__(self, folder, size=1, settings="", room="20GB"):
        ports = free_ports(3 * size)
        self.ports, self._routes, self._monitors = ports[:size], ports[size : 2 * size], ports[2 * size :]
        self.url = ",".join(f"nats://127.0.0.1:{port}" for port in self.ports)
        self._folder, self._settings, self._room, self._nodes = Path(folder), settings, room, {}

    def __enter__(self):
        need(NATS_SERVER, "nats-server")
        for node in range(len(self.ports)):
            self.start(node)
        return self

    def __exit__(self, *_):
        for node in list(self._nodes):
            self.kill(node)

    def start(self, node=0):
        routes = ", ".join(f'"nats://127.0.0.1:{port}"' for port in self._routes)
        cluster = f'cluster {{ name: test, listen: "127.0.0.1:{self._routes[node]}", routes: [{routes}] }}'
        config = self._folder / f"node{node}.conf"
        config.write_text(
            f'server_name: node{node}\nlisten: "127.0.0.1:{self.ports[node]}"\n'
            f'http: "127.0.0.1:{self._monitors[node]}"\n'
            f'jetstream {{ store_dir: "{self._folder / f"node{node}"}", max_file_store: {self._room} }}\n'
            f"{cluster if len(self.ports) > 1 else ''}\n{self._settings}\n"
        )
        self._nodes[node] = subprocess.Popen([NATS_SERVER, "-c", config], stderr=subprocess.DEVNULL)
        for _ in range(500):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.ports[node])) == 0:
                    return
            time.sleep(0.02)
        raise RuntimeError("nats-server did not start")

    def kill(self, node=0):
        process = self._nodes.pop(node)
        process.kill()
        process.wait()

    def stream(self, name="edgerec"):
        url = f"http://127.0.0.1:{self._monitors[min(self._nodes)]}/jsz?streams=true&config=true"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as response:
            streams = json.load(response)["account_details"][0]["stream_detail"]
        return next(stream for stream in streams if stream["name"] == name)

    def leader(self):
        return int(self.stream()["cluster"]["leader"].removeprefix("node"))

    def files_with(self, text):
        """Of the servers' own files."""
        found = []
        for path in self._folder.glob("node*/**/*"):
            with suppress(OSError):
                found += [path] * (text in path.read_bytes())
        return found

    @asynccontextmanager
    async def jetstream(self):
        async with await nats.connect(self.url.split(",")) as client:
            yield client.jetstream()

    async def objects(self):
        """As nats-py's own client lists them, the newest first."""
        async with self.jetstream() as context:
            with suppress(NotFoundError):
                found = await (await context.object_store("edgerec")).list(ignore_deletes=True)
                return sorted(found, key=lambda info: (json.loads(info.description)["position"], info.name))[::-1]
        return []

    async def purge(self, stream="edgerec"):
        async with self.jetstream() as context:
            await context.purge_stream(stream)


@asynccontextmanager
async def replicas(cluster, folder):
    """Yields a function that starts a replica in this event loop."""
    async with AsyncExitStack() as stack:

        async def start(name, log=(), ready=True, **tables):
            own = await stack.enter_async_context(AsyncExitStack())
            api = await own.enter_async_context(serving(folder / name, log={"url": cluster.url, **dict(log)}, **tables))

            async def crash():
                async def store_nothing():
                    pass

                api.service.log._checkpointer.close = store_nothing
                await own.aclose()

            api.stop, api.crash = own.aclose, crash
            await until(lambda: api.service.log.is_ready or not ready)
            return api

        yield start


async def level(*replicas):
    for api in replicas:
        await api.service.log.catch_up()
    await until(lambda: len({api.service.log.position for api in replicas}) == 1)


async def views(api, publisher="news"):
    return (await api.get("/v1/stats", publisher=publisher))["views"]


async def erase(api, reader, publisher="news"):
    return await api.call("DELETE", f"/v1/readers/{reader}?publisher={publisher}&wait=true")


@asynccontextmanager
async def cable(cluster):
    """A way to the first server. While `is_whole` is clear it passes nothing, and closes nothing."""
    is_whole, tasks = asyncio.Event(), []

    async def carry(reader, writer):
        try:
            while data := await reader.read(2**16):
                await is_whole.wait()
                writer.write(data)
        finally:
            writer.close()

    async def on_client(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", cluster.ports[0])
        tasks.extend(map(asyncio.create_task, (carry(reader, far_writer), carry(far_reader, writer))))

    is_whole.set()
    server = await asyncio.start_server(on_client, "127.0.0.1")
    try:
        yield f"nats://127.0.0.1:{server.sockets[0].getsockname()[1]}", is_whole
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
