"""What fetching feeds and pages has in common."""

import zlib
from collections.abc import Mapping
from contextlib import suppress

import aiohttp
from yarl import URL

from edgerec import __version__
from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.times import DAY, SECOND
from edgerec.formats.dates import parse_date

FAILURES = (aiohttp.ClientError, TimeoutError)
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def open_session(timeout: int) -> aiohttp.ClientSession:
    """It obeys the proxy variables, and keeps no cookies, which a metered paywall would count by."""
    return aiohttp.ClientSession(
        timeout=aiohttp.ClientTimeout(total=timeout / SECOND),
        headers={"User-Agent": f"edgerec/{__version__}"},
        cookie_jar=aiohttp.DummyCookieJar(),
        trust_env=True,
    )


def as_written(address: str) -> URL:
    """aiohttp would requote it, and so turn %2F into a slash."""
    return URL(address, encoded=address.isascii() and address.isprintable() and " " not in address)


async def read_at_most(response: aiohttp.ClientResponse, most: int) -> bytes:
    data = bytearray()
    while len(data) < most and (chunk := await response.content.read(min(2**16, most - len(data)))):
        data += chunk
    return bytes(data)


async def read_feed(response: aiohttp.ClientResponse, most: int) -> bytes:
    data = await read_at_most(response, most + 1)
    # Sitemaps are often served as .gz files.
    body = zlib.decompressobj(wbits=31).decompress(data, most + 1) if data[:2] == b"\x1f\x8b" else data
    if max(len(data), len(body)) > most:
        raise BadInput("over a limit", f"it is over the limit of {most} bytes (max_bytes)")
    return body


def conditions(headers: Mapping[str, str]) -> dict[str, str]:
    """The headers that ask for the same again only if it has changed."""
    return {ask: headers[name] for name, ask in _VALIDATORS.items() if name in headers}


def retry_after(headers: Mapping[str, str]) -> int:
    """In milliseconds, and a day at most; 0 if it is not given."""
    given = headers.get("Retry-After", "").strip()
    with suppress(BadInput, OverflowError, ValueError):
        return min(max(int(given) * SECOND if given.isdecimal() else parse_date(given) - wall_time(), 0), DAY)
    return 0


def without_secrets(address: str) -> str:
    """Credentials and a query may hold a key."""
    return str(URL(address).with_user(None).with_query(None))


def describe_status(response: aiohttp.ClientResponse) -> str:
    moved = response.headers.get("Location", "").partition("?")[0]
    return f"status {response.status}" + (f", to {quoted(moved, 200)}" if moved else "")


def describe(error: Exception) -> str:
    """aiohttp's own messages may repeat the whole address."""
    if isinstance(error, TimeoutError):
        return "no whole answer within its timeout"
    if isinstance(error, aiohttp.ClientConnectorError):
        return f"cannot connect: {error.strerror or type(error).__name__}"
    return f"a broken answer ({type(error).__name__})" if isinstance(error, aiohttp.ClientError) else str(error)
