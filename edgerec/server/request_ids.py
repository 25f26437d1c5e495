"""A request id says what was answered, signed, so a showing or a click is attributed with nothing looked up.

It is `strategy.arm.time.serial.widget.fingerprints.signature`, with a fingerprint for each of the list's articles.
"""

import re
import secrets
from functools import lru_cache
from hashlib import blake2s
from hmac import compare_digest
from itertools import count
from typing import NamedTuple

from edgerec.domain.requests import Answer
from edgerec.kernels.keys import key_of
from edgerec.kernels.slate import FINGERPRINT_LENGTH, fingerprints

# A longer list would not fit into an id, which then holds for any article.
MOST_LISTED, _ANY = 100, "~"
_is_plain = re.compile(r"[A-Za-z0-9_-]{1,32}").fullmatch


class Claim(NamedTuple):
    strategy: str
    arm: str | None
    time: int
    widget: str | None
    fingerprints: str

    def lists(self, article_id: str) -> bool:
        if self.fingerprints == _ANY:
            return True
        wanted, places = fingerprints([key_of(article_id)]), range(0, len(self.fingerprints), FINGERPRINT_LENGTH)
        return any(self.fingerprints.startswith(wanted, place) for place in places)


class RequestIds:
    def __init__(self, secret: str) -> None:
        self._signer = blake2s(key=blake2s(secret.encode(), person=b"requests").digest(), digest_size=8)
        self._serials = count(secrets.randbits(32))

    def issue(self, publisher: str, widget: str | None, answer: Answer, time: int) -> str:
        listed = answer.fingerprints if len(answer.offers) <= MOST_LISTED else _ANY
        claim = (
            f"{answer.strategy}.{answer.arm or ''}.{time:x}.{next(self._serials):x}."
            f"{(widget and _plain(widget)) or ''}.{listed}"
        )
        return f"{claim}.{self._signature(publisher, claim)}"

    def read(self, publisher: str, request_id: str) -> Claim | None:
        """None unless we issued this id to this publisher."""
        claim, _, signature = request_id.rpartition(".")
        is_signed = compare_digest(signature.encode(), self._signature(publisher, claim).encode())
        if not is_signed or claim.count(".") != 5:
            return None
        strategy, arm, time, _, widget, listed = claim.split(".")
        return Claim(strategy, arm or None, int(time, 16), widget or None, listed)

    def _signature(self, publisher: str, claim: str) -> str:
        signer = self._signer.copy()
        signer.update(f"{len(publisher)} {publisher} {claim}".encode())
        return signer.hexdigest()


@lru_cache(maxsize=256)
def _plain(widget: str) -> str:
    """An id travels in links and attributes, so any other name is left out."""
    return widget if _is_plain(widget) else ""
