"""All that is taken from a network address and a user agent: a reader's id and a device class."""

import re
from functools import lru_cache
from hashlib import blake2b

# The first entry of X-Forwarded-For, without its port.
_first_address = re.compile(
    r"\s*(?:((?:[0-9]{1,3}\.){3}[0-9]{1,3})|\[?([0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:.]*))"
).match
# The first that matches. iPads say "Mobile" too, and Android tablets differ from phones in not saying it.
_DEVICES = {
    "tablet": re.compile(r"ipad|tablet(?! pc)|kindle|android(?!.*mobi)"),
    "mobile": re.compile(r"mobi|phone|phablet"),
    "desktop": re.compile(r"desktop|computer|windows nt|macintosh|x11"),
}


def reader_id(key: bytes, address: str, forwarded_for: str, user_agent: str) -> str:
    if forwarded_for and (client := _first_address(forwarded_for)):
        address = client[1] or client[2]
    return blake2b(f"{address}\n{user_agent}".encode(errors="replace"), key=key, digest_size=12).hexdigest()


@lru_cache(maxsize=2**14)
def device_class(text: str) -> str | None:
    """From a user agent, or from an analytics program's own name for the class."""
    text = text[:512].lower()
    return next((name for name, pattern in _DEVICES.items() if pattern.search(text)), None)
