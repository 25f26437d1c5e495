"""Chance without a random generator: the same request at the same time always draws the same."""

from hashlib import blake2b

from edgerec.domain.requests import Request


def draw(*seed: object) -> float:
    """From 0 up to 1."""
    digest = blake2b("\n".join(map(str, seed)).encode(), digest_size=6).digest()
    return int.from_bytes(digest) / 2**48


def draw_for(purpose: str, request: Request, now: int) -> float:
    return draw(purpose, request.reader, request.article, request.widget, request.seed, now)
