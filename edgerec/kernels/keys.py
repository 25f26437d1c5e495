"""How a name gets into a kernel: as a key, which is a 61-bit hash. No name at all is 0."""

from functools import lru_cache
from hashlib import blake2b

_SET_BIT = 1 << 61


def key_of(name: str | None, kind: bytes = b"") -> int:
    """Equal names of different kinds get different keys."""
    if not name:
        return 0
    digest = blake2b(name.encode(errors="surrogatepass"), digest_size=8, person=kind).digest()
    return int.from_bytes(digest) >> 3 | _SET_BIT


# For names that recur, such as regions and devices.
context_key = lru_cache(maxsize=8192)(key_of)


@lru_cache(maxsize=8192)
def label_key(label: str | None) -> int:
    return key_of(label and label.casefold(), b"label")


def author_key(name: str) -> int:
    return key_of(" ".join(name.casefold().split()), b"author")


@lru_cache(maxsize=4096)
def section_key(category: str | None) -> int:
    """A category as rules name it, in any letter case. It differs from a label of that name."""
    return key_of(category and category.casefold(), b"section")
