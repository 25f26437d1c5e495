"""Latency at a fixed arrival rate. Each request is timed from when it was due, so a stall counts in full."""

import fcntl
import gc
import os
import pty
import re
import select
import socket
import struct
import subprocess
import sys
import termios
from collections import deque
from contextlib import contextmanager
from time import perf_counter

import msgspec
from support.bulk import TOKEN, batches

EVENTS_PER_POST = 10
CONNECTIONS = 32
_length = re.compile(rb"Content-Length: (\d+)").search


def http(method, path, body=b""):
    head = (
        f"{method} {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body


@contextmanager
def dashboard(port):
    """`edgerec monitor` on a terminal of 200 by 50. Yields the screen, which must be read."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    command = [sys.executable, "-m", "edgerec", "monitor", f"127.0.0.1:{port}"]
    environment = {**os.environ, "EDGEREC_TOKEN": TOKEN, "TERM": "xterm-256color"}
    with subprocess.Popen(command, env=environment, stdin=terminal, stdout=terminal, stderr=terminal) as monitor:
        try:
            while b"Leader" not in os.read(screen, 2**20):
                pass
            yield screen
        finally:
            monitor.kill()


def run(port, paths, requests_a_second, views, events_a_second, screen=None):
    """Sends all the views, and requests for as long. Returns each request's milliseconds."""
    seconds = len(views) / events_a_second
    posts = [http("POST", "/v1/events", msgspec.json.encode(batch)) for batch in batches(views, EVENTS_PER_POST)]
    gets = [http("GET", paths[number % len(paths)]) for number in range(int(seconds * requests_a_second))]
    # The two rates are a little out of step, so that requests meet batches at every phase.
    plan = [(number / len(gets) * seconds, True, get) for number, get in enumerate(gets)]
    plan += [(number / len(posts) * seconds * 0.997, False, post) for number, post in enumerate(posts)]
    due = deque(sorted(plan))
    idle = deque(socket.create_connection(("127.0.0.1", port)) for _ in range(CONNECTIONS))
    waiting, taken = {}, []
    gc.disable()
    started = perf_counter()
    while due or waiting:
        while due and idle and due[0][0] <= perf_counter() - started:
            when, is_timed, request = due.popleft()
            idle[0].sendall(request)
            waiting[idle.popleft()] = (when, is_timed, bytearray())
        pause = max(due[0][0] - (perf_counter() - started), 0) if due and idle else 1
        for ready in select.select([*waiting, *filter(None, [screen])], [], [], pause)[0]:
            if ready == screen:
                os.read(screen, 2**20)
                continue
            when, is_timed, reply = waiting[ready]
            reply += ready.recv(65536)
            head, _, body = reply.partition(b"\r\n\r\n")
            if body and len(body) == int(_length(head)[1]):
                assert reply.startswith(b"HTTP/1.1 200"), reply
                taken += [(perf_counter() - started - when) * 1000] * is_timed
                del waiting[ready]
                idle.append(ready)
    gc.enable()
    for connection in idle:
        connection.close()
    return taken
