"""How a reader came to a page."""

import re
from functools import lru_cache

from edgerec.kernels.keys import context_key

# Sites' names are in lower case, so none is one of these.
DIRECT, INTERNAL, OTHER = "Direct", "Internal", "Other"
_PLAIN_NAMES = {"": INTERNAL, "internal": INTERNAL, "direct": DIRECT}
_NAME_LENGTH = 100


def referrer_site(referrer: str) -> str:
    """Of a URL only the host is kept: paths are too many to learn from, and can be private."""
    _, slashes, rest = referrer.partition("//")
    return rest.partition("/")[0].partition("?")[0] if slashes else referrer


@lru_cache(maxsize=1024)
def bare_host(host: str) -> str:
    """The same for a site's desktop, mobile and AMP hosts, on any port."""
    return re.sub(r"^(?:www|m|amp)\.|:[0-9]+$", "", host)


@lru_cache(maxsize=1024)
def site_name(referrer: str) -> str:
    """What people call a referrer. A bare path is one of the publisher's own pages."""
    host = re.split("[/?#]", referrer_site(referrer), maxsplit=1)[0].rpartition("@")[2]
    name = bare_host(host.lower())[:_NAME_LENGTH].encode(errors="replace").decode()
    return _PLAIN_NAMES.get(name, name)


@lru_cache(maxsize=1024)
def referrer_key(referrer: str | None) -> int:
    return context_key(referrer and referrer_site(referrer))
