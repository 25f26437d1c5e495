"""A request id carries its strategy, its arm and its time, signed, so a click is attributed with nothing looked up."""

import secrets
from hashlib import blake2s
from hmac import compare_digest
from itertools import count

from edgerec.domain.requests import Answer


class RequestIds:
    def __init__(self, secret: str) -> None:
        self._signer = blake2s(key=blake2s(secret.encode(), person=b"requests").digest(), digest_size=8)
        self._serials = count(secrets.randbits(32))

    def issue(self, publisher: str, answer: Answer, time: int) -> str:
        claim = f"{answer.strategy}.{answer.arm or ''}.{time:x}.{next(self._serials):x}"
        return f"{claim}.{self._signature(publisher, claim)}"

    def read(self, publisher: str, request_id: str) -> tuple[str | None, str | None]:
        """The strategy and the arm; neither, unless we issued this id to this publisher."""
        claim, _, signature = request_id.rpartition(".")
        if not compare_digest(signature.encode(), self._signature(publisher, claim).encode()):
            return None, None
        strategy, arm = claim.split(".")[:2]
        return strategy, arm or None

    def _signature(self, publisher: str, claim: str) -> str:
        signer = self._signer.copy()
        signer.update(f"{len(publisher)} {publisher} {claim}".encode())
        return signer.hexdigest()
