"""Real NATS servers on loopback, for the replica benchmark and the tests."""

import json
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

NATS_SERVER = shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class Cluster:
    def __init__(self, folder, size=1, settings=""):
        ports = free_ports(3 * size)
        self.ports, self._routes, self._monitors = ports[:size], ports[size : 2 * size], ports[2 * size :]
        self.url = ",".join(f"nats://127.0.0.1:{port}" for port in self.ports)
        self._folder, self._settings, self._nodes = Path(folder), settings, {}

    def __enter__(self):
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
            f'jetstream {{ store_dir: "{self._folder / f"node{node}"}", max_file_store: 20GB }}\n'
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
