import asyncio
import inspect
from contextlib import ExitStack

import pytest
from support.scripted_server import scripted

from edgerec import AsyncClient, Client


class Awaiting:
    """Lets one test drive either client."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def __getattr__(self, name):
        found = getattr(self._client, name)
        if not inspect.iscoroutinefunction(found):
            return found
        return lambda *args, **kwargs: self._runner.run(found(*args, **kwargs))


@pytest.fixture(params=["plain", "async"])
def connect(request):
    with ExitStack() as stack:
        runner = stack.enter_context(asyncio.Runner(loop_factory=asyncio.new_event_loop))

        def connect(url, token="token", **settings):
            settings = {"publisher": "news", "lookup_timeout": 20, **settings}
            is_plain = request.param == "plain"
            client = (
                Client(url, token, **settings) if is_plain else Awaiting(AsyncClient(url, token, **settings), runner)
            )
            stack.callback(client.close, 0)
            return client

        yield connect


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setattr("edgerec.client.delivery.FIRST_PAUSE", 0.001)
    with scripted() as server:
        yield server
