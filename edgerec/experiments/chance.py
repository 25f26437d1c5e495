"""Chance without a random generator: the same request at the same time always draws the same."""

from hashlib import blake2b

from edgerec.domain.requests import Request


def draw(seed: str) -> float:
    """From 0 up to 1."""
    return int.from_bytes(blake2b(seed.encode(), digest_size=6).digest()) / 2**48


def draw_for(purpose: str, request: Request, now: int) -> float:
    return draw(f"{purpose}\n{request.reader}\n{request.article}\n{request.widget}\n{request.seed}\n{now}")
