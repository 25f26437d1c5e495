"""Who is asking, by network address, and how often they may while the server is short of time.

Only a hash of an address is held, under the key that Python draws for each process.
"""

from collections import OrderedDict
from contextlib import suppress
from ipaddress import ip_network
from socket import AF_INET, AF_INET6, inet_pton
from time import monotonic

from aiohttp import web

from edgerec.domain.settings import ServerSettings

MAX_CLIENTS = 100_000
BURST_SECONDS = 20
_LOOPBACK = ("127.0.0.0/8", "::1")
_IPV4_IN_IPV6 = bytes(10) + b"\xff\xff"


class Clients:
    def __init__(self, settings: ServerSettings) -> None:
        self._rate, self._header = settings.browser_rate, settings.client_ip_header
        networks = map(ip_network, (*_LOOPBACK, *settings.trusted_proxies))
        self._proxies = [(each.network_address.packed, each.broadcast_address.packed) for each in networks]
        # For each client: what it may still spend, and when that was so.
        self._allowances: OrderedDict[int, tuple[float, float]] = OrderedDict()

    def client_of(self, request: web.BaseRequest) -> int:
        """The nearest address that is not one of our proxies. Anything further left, the client could have made up."""
        headers, nearest = request.headers, b""
        named = headers.getall(self._header if self._header in headers else "X-Forwarded-For", ())
        for hop in reversed(",".join([*named, request.remote or ""]).split(",")):
            if not (address := _packed(hop.strip())):
                break
            nearest = address
            if not any(len(first) == len(address) and first <= address <= last for first, last in self._proxies):
                break
        # One IPv6 customer has a whole /64.
        return hash(nearest[:8])

    def spend(self, client: int) -> bool:
        """Whether a request is within the client's rate."""
        now, burst = monotonic(), self._rate * BURST_SECONDS
        left, then = self._allowances.pop(client, (burst, now))
        left = min(left + (now - then) * self._rate, burst)
        self._allowances[client] = (left - 1 if left >= 1 else left, now)
        if len(self._allowances) > MAX_CLIENTS:
            self._allowances.popitem(last=False)
        return left >= 1


def _packed(hop: str) -> bytes:
    """Empty if it is no address. Some proxies add the port."""
    for text in (hop, hop.rpartition(":")[0]):
        with suppress(OSError, ValueError):
            return inet_pton(AF_INET6 if ":" in text else AF_INET, text.strip("[]")).removeprefix(_IPV4_IN_IPV6)
    return b""
