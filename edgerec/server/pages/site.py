"""Fetches from a publisher's origins and nowhere else, within a rate, a size and a time."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from time import monotonic
from urllib.parse import urljoin, urlsplit

import aiohttp

from edgerec.catalogue.addresses import host_and_path, is_address
from edgerec.domain.errors import quoted
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.times import HOUR, SECOND
from edgerec.server import fetching

TIMEOUT = 10 * SECOND
# A longer page is read this far.
MOST_BYTES = 2 * 2**20
MOST_REDIRECTS = 5
BURST_SECONDS = 4
_PERMANENT, _TEMPORARY = (301, 308), (302, 303, 307)


class Unreadable(Exception):
    """The site is down or turns us away, so nothing follows about the page."""


@dataclass
class Fetched:
    # Where the redirects ended. With a redirect's status, the next step would have left the origins.
    address: str
    status: int = 0
    has_moved: bool = False
    is_permanent: bool = True
    html: bytes | str = b""
    conditions: dict[str, str] = field(default_factory=dict)


class Site:
    def __init__(self, session: Callable[[], aiohttp.ClientSession], settings: PublisherSettings) -> None:
        self.home = f"{settings.origins[0]}/"
        self._session, self._origins, self._rate = session, settings.origins, settings.page_rate
        self._by_host = {host_and_path(origin)[0]: origin for origin in reversed(settings.origins)}
        self._next_at = self._paused_until = -float("inf")

    def address_of(self, name: str | None) -> str | None:
        """Where to fetch it, if it is a path or is on a listed host, with or without www and TLS."""
        if not (name and is_address(name)):
            return None
        try:
            parts = urlsplit(name)
        except ValueError:
            return None
        origin, host = f"{parts.scheme}://{parts.netloc}".lower(), host_and_path(name)[0]
        listed = origin if origin in self._origins else self._by_host.get(host) if host else self._origins[0]
        return listed and f"{listed}/{parts.path.removeprefix('/')}{parts.query and '?'}{parts.query}"

    async def fetch(self, address: str, conditions: Mapping[str, str] | None = None) -> Fetched:
        """`address` is one that `address_of` gave."""
        fetched = Fetched(address)
        for _ in range(1 + MOST_REDIRECTS):
            await self._wait_for_turn()
            try:
                location = await self._get(fetched, None if fetched.has_moved else conditions)
            except (*fetching.FAILURES, ValueError, LookupError) as error:
                raise Unreadable(fetching.describe(error)) from None
            if location is None:
                return fetched
            fetched.has_moved, fetched.is_permanent = True, fetched.is_permanent and fetched.status in _PERMANENT
            following = self.address_of(location)
            if following is None and fetched.is_permanent:
                return fetched
            if following is None or following == fetched.address:
                raise Unreadable(f"it redirects to {quoted(location.partition('?')[0], 200)}, which is not followed")
            fetched.address = following
        raise Unreadable("it redirects too often")

    async def _get(self, fetched: Fetched, conditions: Mapping[str, str] | None) -> str | None:
        """Fills in the answer, or returns where it redirects to."""
        address, headers = fetching.as_written(fetched.address), {"Accept": "text/html", **(conditions or {})}
        async with self._session().get(address, headers=headers, allow_redirects=False) as response:
            fetched.status = status = response.status
            if status in (*_PERMANENT, *_TEMPORARY) and "Location" in response.headers:
                return urljoin(fetched.address, response.headers["Location"])
            if status in (429, 503):
                self._paused_until = monotonic() + min(fetching.retry_after(response.headers), HOUR) / SECOND
            if status not in (200, 304, 404, 410, 451):
                raise Unreadable(f"status {status}")
            if status == 200 and "html" in response.content_type:
                data = await fetching.read_at_most(response, MOST_BYTES)
                fetched.html = data.decode(response.charset, "replace") if response.charset else data
                fetched.conditions = fetching.conditions(response.headers)
        return None

    async def _wait_for_turn(self) -> None:
        if monotonic() < self._paused_until:
            raise Unreadable("the site has asked us to wait (Retry-After)")
        self._next_at = max(self._next_at, monotonic() - BURST_SECONDS) + 1 / self._rate
        await asyncio.sleep(self._next_at - monotonic())
