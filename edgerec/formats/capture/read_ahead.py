"""Reads events in a child process, so that parsing a large capture takes none of the engine's core."""

import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from multiprocessing import get_context
from multiprocessing.connection import Connection
from typing import TypeVar

import msgspec

from edgerec.domain.errors import UserError
from edgerec.domain.events import AnyEvent

Progress = TypeVar("Progress")
# A packet is decoded just before it is used, so its events are still in the processor's cache.
PACKET_EVENTS = 100
# The child prepares one message while the parent works through the one before.
MESSAGE_BYTES = 2**19
_decode = msgspec.msgpack.Decoder(list[AnyEvent]).decode


def read_ahead(
    events: Iterator[AnyEvent], progress: Callable[[], Progress], on_progress: Callable[[Progress], None]
) -> Iterator[AnyEvent]:
    """`events` and `progress` run in the child. What they raise is raised here, after the events before it."""
    context = get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_send, args=(events, progress, sender, receiver), daemon=True)
    child.start()
    sender.close()
    try:
        ending: Exception | None = None
        while ending is None:
            try:
                packets, so_far, ending = receiver.recv()
            except (EOFError, OSError):
                raise UserError("the process that reads the capture ended before the capture did") from None
            on_progress(so_far)
            for packet in packets:
                yield from _decode(packet)
        if not isinstance(ending, StopIteration):
            raise ending
    finally:
        receiver.close()
        child.kill()
        child.join()


def _send(events: Iterator[AnyEvent], progress: Callable[[], object], sender: Connection, receiver: Connection) -> None:
    # Ctrl-C is the parent's to handle. If the parent dies, sending fails.
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    receiver.close()
    ending: Exception | None = None
    with suppress(BrokenPipeError):
        while ending is None:
            packets, size = [], 0
            while ending is None and size < MESSAGE_BYTES:
                packet: list[AnyEvent] = []
                try:
                    packet += islice(events, PACKET_EVENTS)
                    ending = None if packet else StopIteration()
                except (UserError, OSError) as error:
                    ending = error
                packets.append(msgspec.msgpack.encode(packet))
                size += len(packets[-1])
            sender.send((packets, progress(), ending))
