"""What strategies and re-ranking pass along."""

from typing import Literal

from msgspec import Struct

Origin = Literal["strategy", "filler", "pin", "boost", "exploration"]


class Pick(Struct, gc=False):
    article: int
    score: float
    reason: str
    origin: Origin = "strategy"
