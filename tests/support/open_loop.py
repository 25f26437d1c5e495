"""Sends requests to a server on loopback at a fixed rate, whatever it answers. Each is timed from when it was due."""

import gc
import re
import selectors
import socket
from collections import defaultdict, deque
from time import perf_counter

from support.bulk import TOKEN

GIVE_UP_SECONDS = 20
_head = re.compile(rb"HTTP/1.[01] (\d+).*?Content-Length: (\d+).*?\r\n\r\n", re.S).match


def http(method, path, body=b"", token=TOKEN, closes=False):
    head = f"{method} {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {len(body)}\r\n"
    return (head + "Connection: close\r\n" * closes + "\r\n").encode() + body


def replies_in(data):
    """The statuses of the whole replies, and the bytes that are left."""
    statuses, at = [], 0
    while (head := _head(data, at)) and head.end() + int(head[2]) <= len(data):
        statuses.append(int(head[1]))
        at = head.end() + int(head[2])
    return statuses, data[at:]


class Connection:
    def __init__(self, port, selector):
        self.socket = socket.socket()
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.connect(("127.0.0.1", port))
        self.socket.setblocking(False)
        self.asked, self.unsent, self.unread = deque(), bytearray(), b""
        selector.register(self.socket, selectors.EVENT_READ, self)

    def flush(self):
        """Returns whether all is sent."""
        try:
            del self.unsent[: self.socket.send(self.unsent)]
        except BlockingIOError:
            return False
        return not self.unsent


def run(port, requests, rate, seconds, connections, pipelines=False):
    """`requests` are pairs of a name and bytes, taken in turn. With no `connections`, each opens its own.

    Returns, by name and status, pairs of when a request was due and how long it took, in seconds.
    """
    results, total, sent, answered, sending = defaultdict(list), int(rate * seconds), 0, 0, set()
    with selectors.DefaultSelector() as selector:
        free = deque(Connection(port, selector) for _ in range(connections))
        gc.disable()
        started = perf_counter()
        while answered < total and (now := perf_counter() - started) < seconds + GIVE_UP_SECONDS:
            for _ in range(min(int(now * rate) + 1, total, sent + 256) - sent):
                if connections and not free:
                    break
                connection = free.popleft() if connections else Connection(port, selector)
                name, request = requests[sent % len(requests)]
                connection.asked.append((name, sent / rate))
                connection.unsent += request
                sent += 1
                if pipelines:
                    free.append(connection)
                if pipelines or not connection.flush():
                    sending.add(connection)
            sending = {connection for connection in sending if not connection.flush()}
            for key, _ in selector.select(0 if sent < min(now * rate, total) and (free or not connections) else 0.001):
                connection = key.data
                data = connection.socket.recv(2**18)
                assert data, "the server closed a connection"
                statuses, connection.unread = replies_in(connection.unread + data)
                now = perf_counter() - started
                for status in statuses:
                    name, due = connection.asked.popleft()
                    results[name, status].append((due, now - due))
                answered += len(statuses)
                if statuses and not connections:
                    selector.unregister(connection.socket)
                    connection.socket.close()
                elif statuses and not pipelines:
                    free.append(connection)
        gc.enable()
        for key in list(selector.get_map().values()):
            key.fileobj.close()
    return results
