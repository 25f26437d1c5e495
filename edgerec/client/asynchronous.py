"""The client for asyncio."""

from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self

from edgerec.client.base import FLUSH_SECONDS, BaseClient
from edgerec.client.core import Core
from edgerec.client.steps import Exchange, Flow, Pause, T

P = ParamSpec("P")


def _awaited(
    method: Callable[Concatenate[Core, P], Flow[T]],
) -> Callable[Concatenate["AsyncClient", P], Coroutine[Any, Any, T]]:
    @wraps(method)
    async def run(self: "AsyncClient", /, *args: P.args, **kwargs: P.kwargs) -> T:
        flow, response = method(self._core, *args, **kwargs), None
        while True:
            try:
                step, response = flow.send(response), None
            except StopIteration as end:
                result: T = end.value
                return result
            if isinstance(step, Exchange):
                response = await self._async.exchange(step)
            elif isinstance(step, Pause):
                await self._async.sleep(step.seconds)
            else:
                await self.flush()

    return run


class AsyncClient(BaseClient):
    """`Client`, with methods to await. Those that queue an event never wait, and are plain methods here too."""

    def _prepare(self) -> None:
        # asyncio and aiohttp take three times as long to import as all the rest.
        from edgerec.client.async_transport import AsyncTransport

        self._async = AsyncTransport(self._server)

    recommend = _awaited(Core.recommend)
    page = _awaited(Core.page)
    rank = _awaited(Core.rank)
    send = _awaited(Core.send)
    rules = _awaited(Core.rules)
    add_rule = _awaited(Core.add_rule)
    remove_rule = _awaited(Core.remove_rule)
    erase = _awaited(Core.erase)
    call = _awaited(Core.call)

    async def flush(self, timeout: float = FLUSH_SECONDS) -> bool:
        """Waits for the events queued so far. False if some are still queued after `timeout` seconds."""
        return self._outbox.flush(0) or await self._async.in_thread(self._outbox.flush, timeout)

    async def close(self, timeout: float = FLUSH_SECONDS) -> None:
        """Flushes, reports what is left as lost, and closes the connections. The client may be used again."""
        await self.flush(timeout)
        self._outbox.close(0)
        await self._async.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
