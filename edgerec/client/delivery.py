"""Gets events to the server in order: in batches within its limits, and again where that is safe. It does no I/O."""

from collections import deque
from collections.abc import Callable, Iterator
from random import uniform

from edgerec.client import wire
from edgerec.client.errors import Busy, Refused, Unavailable
from edgerec.client.steps import Exchange, Flow, Pause
from edgerec.reports.calls import Rejection
from edgerec.reports.serving import UNSTORED, PostEvents, Receipt

# Half of what nginx takes by default.
BATCH_EVENTS, BATCH_BYTES = 1000, 2**19
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 2.0


class Delivery:
    """One attempt to have these encoded events accepted or rejected."""

    def __init__(self, lines: list[bytes], have_ids: bool = True) -> None:
        self.lines, self._have_ids = lines, have_ids
        self.rejected: list[Rejection] = []
        # The first stays here until its receipt has come.
        self._batches = deque(_batches(lines))

    def unsent(self) -> list[bytes]:
        return [self.lines[index] for batch in list(self._batches) for index in batch]

    def flow(self, url: str, timeout: float, patience: float, clock: Callable[[], float]) -> Flow[Receipt]:
        """Raises the last error once a batch has failed for `patience` seconds, counted from its first failure."""
        deadline, pause = None, FIRST_PAUSE
        while self._batches:
            try:
                yield from self._post(url, timeout)
            except Unavailable as error:
                deadline = deadline or clock() + patience
                # The random part keeps workers from all coming back at once.
                wait = max(pause, error.retry_after if isinstance(error, Busy) else 0) + uniform(0, pause / 2)
                if clock() + wait > deadline or not (self._have_ids or isinstance(error, Busy)):
                    raise
                yield Pause(wait, str(error))
                pause = min(2 * pause, LONGEST_PAUSE)
            else:
                deadline, pause = None, FIRST_PAUSE
        return Receipt(len(self.lines) - len(self.rejected), sorted(self.rejected, key=lambda each: each.index))

    def _post(self, url: str, timeout: float) -> Flow[None]:
        batch = self._batches[0]
        body = b"[%b]" % b",".join([self.lines[index] for index in batch])
        response = yield Exchange("POST", PostEvents.path(), body, timeout)
        try:
            rejected = wire.reply_to(PostEvents, response, url).rejected
        except Refused as refusal:
            if not (rejected := refusal.reply.rejected):
                self._split(refusal)
                return
        unstored = [each for each in rejected if each.kind == UNSTORED]
        self.rejected += [Rejection(batch[e.index], e.kind, e.reason) for e in rejected if e.kind != UNSTORED]
        if unstored:
            self._batches[0] = [batch[each.index] for each in unstored]
            raise Busy(f"{url}: {unstored[0].reason}", 0)
        self._batches.popleft()

    def _split(self, refusal: Refused) -> None:
        """The batch was refused as a whole. If that is for its size or for one event in it, halves get through."""
        if refusal.status not in (400, 413):
            raise refusal
        batch = self._batches[0]
        if half := len(batch) // 2:
            self._batches[0] = batch[half:]
            self._batches.appendleft(batch[:half])
        else:
            kind = "bad JSON" if "JSON" in str(refusal) else "over a limit"
            self.rejected.append(Rejection(batch[0], kind, str(refusal)))
            self._batches.popleft()


def _batches(lines: list[bytes]) -> Iterator[list[int]]:
    start = size = 0
    for index, line in enumerate(lines):
        size += len(line) + 1
        if index - start == BATCH_EVENTS or (size > BATCH_BYTES and index > start):
            yield list(range(start, index))
            start, size = index, len(line) + 1
    if lines:
        yield list(range(start, len(lines)))
