"""A 16-bit hash of a reader's id that is quick to take, and the same in every process."""

from collections.abc import Iterable


def hint_of(text: str, skip: int = 0) -> int:
    """By Fowler, Noll and Vo, without the first `skip` characters."""
    hashed, prime, low_bits = 2166136261, 16777619, 0xFFFFFFFF
    for place in range(skip, len(text)):
        hashed = (hashed ^ ord(text[place])) * prime & low_bits
    return (hashed ^ hashed >> 16) & 0xFFFF


def with_hint(texts: Iterable[str], hint: int | None, skip: int = 0) -> list[str]:
    """With no hint, all of them."""
    if hint is None:
        return list(texts)
    wanted = hint
    return [text for text in texts if hint_of(text, skip) == wanted]
