"""Fetches from a site as the server would, but follows redirects. Each fetch is bounded in time and in bytes."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from ipaddress import ip_address

import aiohttp
from yarl import URL

from edgerec.domain.errors import BadInput, UserError, quoted
from edgerec.domain.events import ArticleUpdate
from edgerec.domain.settings import FeedIds, FeedSettings, Limits
from edgerec.domain.times import SECOND
from edgerec.formats.feeds import parse_feed
from edgerec.server import fetching
from edgerec.server.pages.site import MOST_BYTES, MOST_REDIRECTS, TIMEOUT, Unreadable

FEED_BYTES = FeedSettings(publisher="", url="").max_bytes


@dataclass(frozen=True)
class Document:
    # Where the redirects ended.
    url: URL
    status: int
    headers: Mapping[str, str]
    charset: str | None
    data: bytes

    def html(self) -> bytes | str:
        """Bytes, if the page itself has to name its encoding."""
        with suppress(LookupError, ValueError):
            return self.data.decode(self.charset, "replace") if self.charset else self.data
        return self.data


def web_address(typed: str) -> URL:
    """With no scheme, https is assumed, or http for a private host such as localhost:8000."""
    with suppress(ValueError):
        url = URL(typed.strip() if "://" in typed else f"https://{typed.strip()}")
        if "://" not in typed and is_private(url):
            url = URL(f"http://{typed.strip()}")
        if url.user or url.password:
            raise UserError("give the address without a user and password")
        if url.scheme in ("http", "https") and url.host and " " not in url.host:
            return url
    raise UserError(f"{quoted(typed)} is not an address such as https://www.news.example")


def is_private(url: URL) -> bool:
    """By its spelling alone."""
    host = (url.raw_host or "").rstrip(".")
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def may_follow(site: URL, link: URL) -> bool:
    """A public site's page does not get to send us into the network that we are in."""
    return link.scheme in ("http", "https") and bool(link.raw_host) and (is_private(site) or not is_private(link))


class Visitor:
    def __init__(self, session: aiohttp.ClientSession, site: URL) -> None:
        self._session, self._site = session, site

    async def get(self, address: URL | str, is_feed: bool = False) -> Document:
        """Whatever the status. Raises Unreadable if there is no answer."""
        try:
            async with asyncio.timeout(TIMEOUT / SECOND):
                return await self._get(fetching.as_written(str(address)), is_feed)
        except (*fetching.FAILURES, BadInput, ValueError, zlib.error) as error:
            raise Unreadable(fetching.describe(error)) from None

    async def _get(self, url: URL, is_feed: bool) -> Document:
        for _ in range(1 + MOST_REDIRECTS):
            if not may_follow(self._site, url):
                raise Unreadable("it leads to an address that is not on the public web")
            async with self._session.get(url, allow_redirects=False) as response:
                if response.status // 100 == 3 and "Location" in response.headers:
                    url = url.join(fetching.as_written(response.headers["Location"]))
                    continue
                read, most = (fetching.read_feed, FEED_BYTES) if is_feed else (fetching.read_at_most, MOST_BYTES)
                data = await read(response, most)
                return Document(url.with_fragment(None), response.status, response.headers, response.charset, data)
        raise Unreadable("it redirects too often")


@asynccontextmanager
async def visiting(site: URL) -> AsyncIterator[Visitor]:
    async with fetching.open_session(TIMEOUT) as session:
        yield Visitor(session, site)


def articles_in(feed: Document) -> list[ArticleUpdate]:
    """Raises Unreadable if it is no feed."""
    if feed.status != 200:
        raise Unreadable(f"status {feed.status}")
    url, content_type = str(feed.url), feed.headers.get("Content-Type", "")
    try:
        parsed = parse_feed(feed.data, "site", FeedIds(), Limits(), content_type, url)
    except BadInput as error:
        raise Unreadable(str(error)) from None
    return [event for event in parsed.events if isinstance(event, ArticleUpdate)]
