"""Talks to a running server, for the dashboard and the command line."""

from typing import Self
from urllib.parse import quote, urlencode

import aiohttp
import msgspec
from yarl import URL

from edgerec.domain.errors import UserError, quoted
from edgerec.domain.requests import Request
from edgerec.reports.calls import Call, R, Refusal

TIMEOUT_SECONDS, CONNECT_SECONDS = 30, 10


class Busy(UserError):
    """The server stored nothing, and asks for the same again later."""

    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Refused(UserError):
    """The server found fault with what was sent."""

    def __init__(self, reply: Refusal, status: int) -> None:
        super().__init__(reply.error)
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

    async def call(self, call: Call[R], body: object = None) -> R:
        """`body` is sent as JSON."""
        method, path, query = call.method(), call.path(), msgspec.to_builtins(call)
        query |= {name: value for name, value in query.pop("request", {}).items() if name not in Request.INTERNAL}
        if "{id}" in path:
            path = path.replace("{id}", quote(query.pop("id"), safe=""))
        address = URL(f"{self.url}{path}?{urlencode(query, doseq=True)}", encoded=True)
        data = None if body is None else msgspec.json.encode(body)
        try:
            async with self._session.request(method, address, data=data, allow_redirects=False) as response:
                content = await response.read()
            if response.status == 200:
                answer: R = msgspec.json.decode(content, type=call.reply_type())
                return answer
            refusal = msgspec.json.decode(content, type=Refusal)
        except (aiohttp.ClientError, TimeoutError):
            raise UserError(f"no answer from {self.url}: is `edgerec serve` running there?") from None
        except msgspec.DecodeError:
            raise UserError(f"{self.url} answered with status {response.status}, and not as edgerec does") from None
        if response.status == 401:
            raise UserError(f"{self.url} refused the token: set EDGEREC_TOKEN, --data-dir or --token-file")
        if response.status == 503:
            wait = response.headers.get("Retry-After", "")
            raise Busy(f"{self.url}: {refusal.error}", int(wait) if wait.isdecimal() else 1)
        raise Refused(refusal, response.status)
