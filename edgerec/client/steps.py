"""What the core asks of a transport. A flow is a generator of these steps, which returns the call's result."""

from collections.abc import Generator
from typing import Any, TypeVar

from msgspec import Struct

T = TypeVar("T")
CONNECT_SECONDS = 10
# Less than the server's and nginx's 75 s, so that neither closes a connection just as it is used.
IDLE_SECONDS = 50


class Exchange(Struct, gc=False):
    """One HTTP request. The flow is sent the `Response`, or None if there was none within `timeout` in all."""

    method: str
    # The path and the query, already quoted.
    target: str
    body: bytes | None
    timeout: float


class Response(Struct, gc=False):
    status: int
    retry_after: str
    content: bytes


class Pause(Struct, gc=False):
    seconds: float
    cause: str


class Flush(Struct, gc=False):
    """Waits for the queued events."""


Flow = Generator[Exchange | Pause | Flush, Any, T]
