"""Talks to a running server, for the dashboard and the command line."""

from collections.abc import Mapping
from typing import Any, Self
from urllib.parse import quote

import aiohttp
import orjson
from yarl import URL

from edgerec.domain.errors import UserError, quoted

TIMEOUT_SECONDS, CONNECT_SECONDS = 30, 10


class Busy(UserError):
    """The server stored nothing, and asks for the same again later."""

    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Refused(UserError):
    """The server found fault with what was sent."""

    def __init__(self, reply: dict[str, Any], status: int) -> None:
        super().__init__(reply["error"])
        self.reply, self.status = reply, status


class Client:
    def __init__(self, url: str, token: str, timeout: float = TIMEOUT_SECONDS) -> None:
        try:
            address = URL(url if "://" in url else f"http://{url}")
        except ValueError:
            address = URL()
        if address.scheme not in ("http", "https") or not address.host or address.user:
            raise UserError(f"{quoted(url)} is not an address such as http://127.0.0.1:8080")
        self.url = str(address).rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._timeout = aiohttp.ClientTimeout(total=timeout, connect=CONNECT_SECONDS)

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(headers=self._headers, timeout=self._timeout)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def get(self, path: str, **query: str | int) -> dict[str, Any]:
        return await self.call("GET", path, query)

    async def call(
        self, method: str, path: str, query: Mapping[str, str | int] | None = None, body: bytes | None = None
    ) -> dict[str, Any]:
        """`id` in the query fills `{id}` in the path."""
        query = dict(query or {})
        if "{id}" in path:
            path = path.replace("{id}", quote(str(query.pop("id")), safe=""))
        address = URL(self.url + path, encoded=True).with_query(query)
        try:
            async with self._session.request(method, address, data=body, allow_redirects=False) as response:
                reply = orjson.loads(await response.read())
        except (aiohttp.ClientError, TimeoutError):
            raise UserError(f"no answer from {self.url}: is `edgerec serve` running there?") from None
        except orjson.JSONDecodeError:
            reply = None
        if not isinstance(reply, dict) or (not response.ok and "error" not in reply):
            raise UserError(f"{self.url} answered with status {response.status}, and not as edgerec does")
        if response.status == 401:
            raise UserError(f"{self.url} refused the token: set EDGEREC_TOKEN, --data-dir or --token-file")
        if response.status == 503:
            wait = response.headers.get("Retry-After", "")
            raise Busy(f"{self.url}: {reply['error']}", int(wait) if wait.isdecimal() else 1)
        if not response.ok:
            raise Refused(reply, response.status)
        return reply
