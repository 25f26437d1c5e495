"""What the plain and the async client share: their settings, and the methods that queue an event and never wait."""

import atexit
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Unpack
from weakref import WeakSet

from edgerec.client.core import Core
from edgerec.client.fields import (
    ArticleFields,
    ClickFields,
    EngageFields,
    EventFields,
    Id,
    InterestFields,
    ShownFields,
    ViewFields,
    given,
    listed,
)
from edgerec.client.losses import Losses, Lost
from edgerec.client.outbox import Outbox
from edgerec.client.plain_transport import PlainTransport
from edgerec.client.wire import Server

TIMEOUT_SECONDS, LOOKUP_SECONDS, FLUSH_SECONDS = 30, 0.2, 5
QUEUE_BYTES = 2**24


class BaseClient:
    def __init__(
        self,
        url: str,
        token: str,
        *,
        publisher: str | None = None,
        lookup_timeout: float = LOOKUP_SECONDS,
        fallback: bool = True,
        timeout: float = TIMEOUT_SECONDS,
        queue_bytes: int = QUEUE_BYTES,
        on_lost: Callable[[Lost], object] | None = None,
    ) -> None:
        """Connects to nothing yet. docs/client.md describes the settings."""
        if not (lookup_timeout > 0 and timeout > 0):
            raise ValueError("a timeout is a number of seconds above 0")
        self._server, self._losses = Server(url, token), Losses(on_lost)
        self.url = self._server.url
        self._transport = PlainTransport(self._server)
        self._outbox = Outbox(self.url, self._transport, self._losses, timeout, queue_bytes)
        on_fallback = self._losses.on_fallback if fallback else None
        self._core = Core(self.url, publisher, timeout, lookup_timeout, self._outbox.put, on_fallback)
        _OUTBOXES.add(self._outbox)
        self._prepare()

    def _prepare(self) -> None:
        pass

    @property
    def failures(self) -> Counter[str]:
        """This process's lost events by kind, and its lookups that got the `fallback`."""
        return self._losses.counts()

    def queue(self, event: Mapping[str, object]) -> None:
        """Queues any event, given as the API has it."""
        self._core.queue(event)

    def article(self, article: Id, **fields: Unpack[ArticleFields]) -> None:
        """An article was published or changed. Absent fields keep their values."""
        self.queue({"type": "article", "article": article, **given(fields, ArticleFields)})

    def view(self, article: Id, **fields: Unpack[ViewFields]) -> None:
        """A page was opened."""
        self.queue({"type": "view", "article": article, **given(fields, ViewFields)})

    def shown(self, articles: Iterable[Id], **fields: Unpack[ShownFields]) -> None:
        """Teasers were displayed, in this order. An empty list is not reported."""
        event = {"type": "shown", "articles": listed(articles), **given(fields, ShownFields)}
        if event["articles"]:
            self.queue(event)

    def click(self, article: Id, **fields: Unpack[ClickFields]) -> None:
        """A teaser was clicked."""
        self.queue({"type": "click", "article": article, **given(fields, ClickFields)})

    def engage(self, article: Id, **fields: Unpack[EngageFields]) -> None:
        """A reader finished, liked, shared or spent time on an article."""
        self.queue({"type": "engage", "article": article, **given(fields, EngageFields)})

    def interest(self, tag: str, **fields: Unpack[InterestFields]) -> None:
        """A reader follows or mutes a topic."""
        self.queue({"type": "interest", "tag": tag, **given(fields, InterestFields)})

    def merge(self, reader: Id, alias: Id, **fields: Unpack[EventFields]) -> None:
        """Two ids are one reader, as after a login."""
        self.queue({"type": "merge", "reader": reader, "alias": alias, **given(fields, EventFields)})


# An outbox with events in it is kept alive by its thread.
_OUTBOXES: WeakSet[Outbox] = WeakSet()


@atexit.register
def _close_all() -> None:
    for outbox in list(_OUTBOXES):
        outbox.close(FLUSH_SECONDS)


def _reset_all() -> None:
    for outbox in list(_OUTBOXES):
        outbox.after_fork()


os.register_at_fork(after_in_child=_reset_all)
