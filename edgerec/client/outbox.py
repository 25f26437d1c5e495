"""A bounded queue of events, and the thread that sends them."""

from collections import deque
from threading import Condition, Event, Thread, current_thread
from time import monotonic

from edgerec.client.delivery import BATCH_EVENTS, Delivery
from edgerec.client.errors import ClientError
from edgerec.client.losses import NOT_DELIVERED, QUEUE_FULL, Losses
from edgerec.client.plain_transport import PlainTransport
from edgerec.client.steps import Exchange, Pause

# How long an event waits for others to share its batch.
LINGER_SECONDS = 0.05
# The thread ends after this long with nothing to send, so that a discarded client leaves nothing behind.
IDLE_SECONDS = 15
# After this long a batch is given up, in case it is the batch that the server fails on.
PATIENCE_SECONDS = 600


class Outbox:
    def __init__(self, url: str, transport: PlainTransport, losses: Losses, timeout: float, most_bytes: int) -> None:
        self._url, self._transport, self._losses = url, transport, losses
        self._timeout, self._most_bytes = timeout, most_bytes
        self._reset()

    def after_fork(self) -> None:
        """In the child: the queued events and the connections are the parent's, and a lock may be held."""
        self._reset()
        self._losses.reset()
        self._transport.close()

    def _reset(self) -> None:
        self._changed = Condition()
        self._queue: deque[bytes] = deque()
        self._delivery: Delivery | None = None
        # Of the queue and the delivery.
        self._bytes = 0
        # Events leave in order, so these counts tell a flush when those before it have left.
        self._entered = self._left = self._hurried = 0
        self._thread: Thread | None = None
        # Set to end that thread.
        self._stop = Event()
        self._last_error = "it was still being sent"

    def put(self, line: bytes) -> None:
        with self._changed:
            if self._bytes + len(line) <= self._most_bytes:
                self._queue.append(line)
                self._bytes += len(line)
                self._entered += 1
                if not self._thread:
                    self._start()
                elif len(self._queue) in (1, BATCH_EVENTS):
                    self._changed.notify_all()
                return
        self._losses.on_events([line], QUEUE_FULL, f"the queue holds its {self._most_bytes:,} bytes (queue_bytes)")

    def _start(self) -> None:
        self._stop = Event()
        thread = Thread(target=self._run, args=(self._stop,), name="edgerec-events", daemon=True)
        try:
            thread.start()
        except RuntimeError as error:
            # The next event tries again, and `close` reports what is left.
            self._last_error = str(error)
        else:
            self._thread = thread

    def flush(self, timeout: float) -> bool:
        with self._changed:
            wanted = self._hurried = self._entered
            self._changed.notify_all()
            # `on_lost` runs in the sending thread, which cannot wait for itself.
            timeout = 0 if current_thread() is self._thread else timeout
            return self._changed.wait_for(lambda: self._left >= wanted, timeout)

    def close(self, timeout: float) -> None:
        """Reports what is not sent in time. A later event starts the thread again."""
        self.flush(timeout)
        with self._changed:
            delivery, queued = self._delivery, list(self._queue)
            self._queue.clear()
            self._stop.set()
            self._thread, self._delivery, self._bytes, self._left = None, None, 0, self._entered
            self._changed.notify_all()
        reason = f"the client was closed; {self._last_error}"
        self._report(delivery or Delivery([]), reason, queued)
        self._losses.tell(at_once=True)
        self._transport.close()

    def _run(self, stop: Event) -> None:
        while delivery := self._next(stop):
            reason = self._deliver(delivery, stop)
            with self._changed:
                if stop.is_set():
                    return
                self._delivery = None
            self._report(delivery, reason, [])
            with self._changed:
                if not stop.is_set():
                    self._bytes -= sum(map(len, delivery.lines))
                    self._left += len(delivery.lines)
                    self._changed.notify_all()
        self._losses.tell()

    def _next(self, stop: Event) -> Delivery | None:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or stop.is_set(), IDLE_SECONDS)
            self._changed.wait_for(
                lambda: len(self._queue) >= BATCH_EVENTS or self._hurried > self._left or stop.is_set(), LINGER_SECONDS
            )
            if stop.is_set():
                return None
            if not self._queue:
                self._thread = None
                return None
            self._delivery = Delivery([self._queue.popleft() for _ in range(min(len(self._queue), BATCH_EVENTS))])
            return self._delivery

    def _deliver(self, delivery: Delivery, stop: Event) -> str:
        """Returns why some events are unsent, if any are."""
        flow, response = delivery.flow(self._url, self._timeout, PATIENCE_SECONDS, monotonic), None
        try:
            while not stop.is_set():
                step = flow.send(response)
                response = self._transport.exchange(step) if isinstance(step, Exchange) else None
                if isinstance(step, Pause):
                    self._last_error = step.cause
                    stop.wait(step.seconds)
        except StopIteration:
            self._last_error = "it was still being sent"
        except ClientError as error:
            return str(error)
        except Exception as error:
            # With this thread gone, every later event would be lost too.
            return repr(error)
        return ""

    def _report(self, delivery: Delivery, reason: str, queued: list[bytes]) -> None:
        for each in list(delivery.rejected):
            self._losses.on_events([delivery.lines[each.index]], each.kind, each.reason)
        self._losses.on_events(delivery.unsent() + queued, NOT_DELIVERED, reason)
        self._losses.tell()
