"""Caps on what one browser client may do, so that one script cannot own the top six.

A client is a network address. Only a keyed hash of it is used, and only in memory.
"""

import secrets
from collections import OrderedDict
from collections.abc import Iterable
from hashlib import blake2b
from ipaddress import IPv6Address, ip_address, ip_network
from time import monotonic

from aiohttp import web

from edgerec.domain.settings import ServerSettings

MAX_CLIENTS = 100_000
BURST_SECONDS = 20
VOTE_PERIOD_SECONDS = 3600
# Votes are counted in a table of fixed size. Two that share a cell share a cap, which is rare.
VOTE_CELLS = 2**24


class ClientCaps:
    def __init__(self, settings: ServerSettings) -> None:
        self._rate = settings.browser_rate
        self._proxies = [ip_network(network) for network in settings.trusted_proxies]
        self._key = secrets.token_bytes(16)
        # For each client: what it may still spend, and when that was so.
        self._allowances: OrderedDict[bytes, tuple[float, float]] = OrderedDict()
        self._votes, self._votes_until = bytearray(), 0.0

    def client_of(self, request: web.BaseRequest) -> bytes:
        """The nearest address that is not one of our proxies. Anything further left, the client could have made up."""
        hops = ",".join([*request.headers.getall("X-Forwarded-For", ()), request.remote or ""]).split(",")
        nearest = b""
        for hop in reversed(hops):
            try:
                address = ip_address(hop.strip())
            except ValueError:
                break
            if isinstance(address, IPv6Address):
                address = address.ipv4_mapped or address
            # One IPv6 customer has a whole /64.
            nearest = address.packed[:8]
            if not (address.is_loopback or any(address in proxy for proxy in self._proxies)):
                break
        return blake2b(nearest, key=self._key, digest_size=8).digest()

    def spend(self, client: bytes, cost: int) -> bool:
        now, burst = monotonic(), self._rate * BURST_SECONDS
        left, then = self._allowances.pop(client, (burst, now))
        left = min(left + (now - then) * self._rate, burst)
        self._allowances[client] = (left - cost if left >= cost else left, now)
        if len(self._allowances) > MAX_CLIENTS:
            self._allowances.popitem(last=False)
        return left >= cost

    def vote(self, client: bytes, subjects: Iterable[str], cap: int) -> bool:
        """Counts a vote on each subject, unless one of them has had `cap` from this client in this hour."""
        if monotonic() >= self._votes_until:
            self._votes, self._votes_until = bytearray(VOTE_CELLS), monotonic() + VOTE_PERIOD_SECONDS
        digests = (blake2b(subject.encode(), key=client, digest_size=4).digest() for subject in subjects)
        cells = {int.from_bytes(digest) % VOTE_CELLS for digest in digests}
        if any(self._votes[cell] >= min(cap, 255) for cell in cells):
            return False
        for cell in cells:
            self._votes[cell] += 1
        return True
