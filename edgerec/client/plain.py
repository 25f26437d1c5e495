"""The client for plain code."""

from collections.abc import Callable
from functools import wraps
from time import sleep
from typing import Concatenate, ParamSpec, Self

from edgerec.client.base import FLUSH_SECONDS, BaseClient
from edgerec.client.core import Core
from edgerec.client.steps import Exchange, Flow, Pause, T

P = ParamSpec("P")


def _blocking(method: Callable[Concatenate[Core, P], Flow[T]]) -> Callable[Concatenate["Client", P], T]:
    @wraps(method)
    def run(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        flow, response = method(self._core, *args, **kwargs), None
        while True:
            try:
                step, response = flow.send(response), None
            except StopIteration as end:
                result: T = end.value
                return result
            if isinstance(step, Exchange):
                response = self._transport.exchange(step)
            elif isinstance(step, Pause):
                sleep(step.seconds)
            else:
                self.flush()

    return run


class Client(BaseClient):
    """Talks to an edgerec server. Make one, and share it between threads and forked workers."""

    recommend = _blocking(Core.recommend)
    page = _blocking(Core.page)
    rank = _blocking(Core.rank)
    send = _blocking(Core.send)
    rules = _blocking(Core.rules)
    add_rule = _blocking(Core.add_rule)
    remove_rule = _blocking(Core.remove_rule)
    erase = _blocking(Core.erase)
    call = _blocking(Core.call)

    def flush(self, timeout: float = FLUSH_SECONDS) -> bool:
        """Waits for the events queued so far. False if some are still queued after `timeout` seconds."""
        return self._outbox.flush(timeout)

    def close(self, timeout: float = FLUSH_SECONDS) -> None:
        """Flushes, reports what is left as lost, and closes the connections. The client may be used again."""
        self._outbox.close(timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
