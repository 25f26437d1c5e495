"""Exchanges over the standard library's HTTP client, on pooled connections, with one deadline for all of each."""

import io
import select
import socket
import ssl
from collections import deque
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from threading import Lock, Thread
from time import monotonic
from typing import Any

from edgerec.client.steps import CONNECT_SECONDS, IDLE_SECONDS, Exchange, Response
from edgerec.client.wire import Server

MOST_IDLE = 64


class PlainTransport:
    """Safe across threads with no lock: a connection is in the pool or in one thread's hands."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._tls = ssl.create_default_context() if server.is_tls else None
        # With the time of each one's last use, the latest last.
        self._idle: deque[tuple[socket.socket, float]] = deque()

    def exchange(self, step: Exchange) -> Response | None:
        deadline = monotonic() + step.timeout
        if not (sock := self._take() or self._connect_by(deadline)):
            return None
        connection = HTTPConnection(self._server.host, self._server.port)
        connection.default_port = 443 if self._tls else 80
        connection.sock = _Timed(sock, deadline)
        is_reusable = False
        try:
            connection.request(step.method, self._server.prefix + step.target, step.body, self._server.headers)
            response = connection.getresponse()
            content, is_reusable = response.read(), not response.will_close
            return Response(response.status, response.getheader("Retry-After", ""), content)
        except (OSError, HTTPException):
            return None
        finally:
            if is_reusable:
                self._keep(sock)
            else:
                sock.close()

    def close(self) -> None:
        """In a forked child this leaves the parent's connections open, as nothing is sent on them."""
        with suppress(IndexError):
            while True:
                self._idle.pop()[0].close()

    def _keep(self, sock: socket.socket) -> None:
        self._idle.append((sock, monotonic()))
        if len(self._idle) > MOST_IDLE:
            with suppress(IndexError):
                self._idle.popleft()[0].close()

    def _take(self) -> socket.socket | None:
        with suppress(IndexError):
            while True:
                sock, used_at = self._idle.pop()
                if monotonic() - used_at < IDLE_SECONDS and _is_open(sock):
                    return sock
                sock.close()
        return None

    def _connect_by(self, deadline: float) -> socket.socket | None:
        """In a thread, as resolving a name has no timeout. A connection that comes too late serves the next call."""
        made: list[socket.socket] = []
        # The first of the two threads to be done takes it. The connection is the other's.
        first = Lock()

        def connect() -> None:
            with suppress(OSError):
                made.append(self._connect())
            if not first.acquire(blocking=False) and made:
                self._keep(made[0])

        thread = Thread(target=connect, name="edgerec-connect", daemon=True)
        try:
            thread.start()
        except RuntimeError:
            # Some versions of Python start no thread at exit.
            connect()
        else:
            thread.join(deadline - monotonic())
        return made[0] if not first.acquire(blocking=False) and made else None

    def _connect(self) -> socket.socket:
        sock = socket.create_connection((self._server.host, self._server.port), CONNECT_SECONDS)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self._tls.wrap_socket(sock, server_hostname=self._server.host) if self._tls else sock


def _is_open(sock: socket.socket) -> bool:
    """An idle connection has something to read only if it was closed, or if TLS has sent a session ticket."""
    poll = select.poll()
    poll.register(sock, select.POLLIN)
    if not poll.poll(0):
        return True
    sock.settimeout(0)
    try:
        sock.recv(1)
    except OSError as error:
        return isinstance(error, ssl.SSLWantReadError)
    return False


class _Timed(io.RawIOBase):
    """A socket as `http.client` uses one. A socket's own timeout is for each read, so a slow reply could outlast it."""

    def __init__(self, sock: socket.socket, deadline: float) -> None:
        self._sock, self._deadline, self._request = sock, deadline, b""

    def sendall(self, data: bytes) -> None:
        # The head and the body go out together, which saves the server a turn of its loop.
        self._request += data

    def makefile(self, mode: str) -> "io.BufferedReader[_Timed]":
        self._in_time().sendall(self._request)
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._in_time().recv_into(buffer)

    def close(self) -> None:
        """The transport decides whether the socket is closed."""

    def _in_time(self) -> socket.socket:
        if (left := self._deadline - monotonic()) <= 0:
            raise TimeoutError
        self._sock.settimeout(left)
        return self._sock
