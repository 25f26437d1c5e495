"""How a reader came to a page."""

from functools import lru_cache

from edgerec.kernels.keys import context_key


def referrer_site(referrer: str) -> str:
    """Of a URL only the host is kept: paths are too many to learn from, and can be private."""
    _, slashes, rest = referrer.partition("//")
    return rest.partition("/")[0].partition("?")[0] if slashes else referrer


@lru_cache(maxsize=1024)
def referrer_key(referrer: str | None) -> int:
    return context_key(referrer and referrer_site(referrer))
