"""A server on loopback that gives the replies it is told to, and then accepts every batch."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# In place of a reply: close the connection; say nothing; send a body that never ends; reply, and then close.
HANG_UP, SILENCE, DRIP, CLOSE_AFTER = "hang up", "silence", "drip", "close after"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        super().setup()
        self.server.connections += 1

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.path, body))
        reply = self.server.script.pop(0) if self.server.script else None
        self.close_connection = isinstance(reply, str)
        if reply == SILENCE:
            self.server.ended.wait()
        elif reply == DRIP:
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n")
                while not self.server.ended.wait(0.005):
                    self.wfile.write(b" ")
        elif reply in (None, CLOSE_AFTER):
            self.reply(200, {"accepted": len(body), "rejected": [], "request_id": "1", "strategy": "s", "articles": []})
        elif reply != HANG_UP:
            self.reply(*reply)

    def reply(self, status, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.wfile.write(
            b"HTTP/1.1 %d X\r\nRetry-After: 0\r\nContent-Length: %d\r\n\r\n%b" % (status, len(content), content)
        )

    def log_message(self, *_):
        pass


class Scripted(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.asked, self.connections = [], [], 0
        self.ended, self.has_closed_one = threading.Event(), threading.Event()

    def close_request(self, request):
        super().close_request(request)
        self.has_closed_one.set()

    def batches(self):
        return [body for path, body in self.asked if path.endswith("/v1/events")]


@contextmanager
def scripted(tls=None):
    with Scripted() as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()
