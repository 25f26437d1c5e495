"""A request id carries its strategy and time, signed, so a click is attributed with nothing looked up."""

import secrets
from hashlib import blake2s
from hmac import compare_digest
from itertools import count


class RequestIds:
    def __init__(self, token: str) -> None:
        self._signer = blake2s(key=blake2s(token.encode(), person=b"requests").digest(), digest_size=8)
        self._serials = count(secrets.randbits(32))

    def issue(self, publisher: str, strategy: str, time: int) -> str:
        claim = f"{strategy}.{time:x}.{next(self._serials):x}"
        return f"{claim}.{self._signature(publisher, claim)}"

    def strategy_of(self, publisher: str, request_id: str) -> str | None:
        """None unless we issued this id to this publisher."""
        claim, _, signature = request_id.rpartition(".")
        is_ours = compare_digest(signature.encode(), self._signature(publisher, claim).encode())
        return claim.rsplit(".", 2)[0] if is_ours else None

    def _signature(self, publisher: str, claim: str) -> str:
        signer = self._signer.copy()
        signer.update(f"{len(publisher)} {publisher} {claim}".encode())
        return signer.hexdigest()
