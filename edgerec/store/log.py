"""What a server needs of its log. There are two: the local journal, and a stream shared by replicas."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from edgerec.domain.events import AnyEvent, Served


class Unavailable(Exception):
    """The events were not acknowledged. The message says whether any may have been stored."""


class Log(Protocol):
    @property
    def position(self) -> int:
        """How far the engine has got."""

    @property
    def dropped_answers(self) -> int: ...

    @property
    def is_ready(self) -> bool:
        """The engine holds all that the log held a few seconds ago. It may cease to."""

    @property
    def backlog(self) -> int: ...

    @property
    def lag_seconds(self) -> float: ...

    @property
    def snapshots(self) -> int: ...

    @property
    def longest_pause(self) -> float: ...

    def problems(self) -> list[str]: ...

    async def record(self, events: Sequence[AnyEvent], size: int, sync: bool = False) -> None:
        """Returns once the events, which came as `size` bytes, are in the log and in the engine."""

    def note(self, served: Served) -> None:
        """Counts an answer, on a best-effort basis. Never waits."""

    async def catch_up(self) -> None:
        """Lets the answers given so far reach the engine's counts, unless that takes long."""

    async def reconfigure(self, switch: Callable[[], bool]) -> None:
        """Calls `switch` between two events. That changes the engine's config, and says if events now count otherwise.

        A snapshot then follows, so that recovery does not count the earlier events in the new way.
        """

    def whole_state(self) -> AbstractAsyncContextManager[None]:
        """In the block, which must not wait, the engine holds every event acknowledged so far, by any replica."""

    async def scrubbed(self) -> str | None:
        """Waits until every erasure and removal so far is out of storage. Returns why not, if that fails."""

    def is_behind_with_erasures(self, publisher: str) -> bool:
        """Whether further ones must wait, as those that storage still holds could be forgotten."""

    def out_of_reach(self) -> str | None:
        """Where storage may keep an erased reader even then, in words."""

    async def close(self) -> None: ...
