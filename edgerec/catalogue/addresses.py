"""Feeds, pages, logs and links spell one address in many ways."""

import re
from functools import lru_cache
from urllib.parse import unquote

# A query with more is taken as it is, which bounds the time for one address.
MOST_PARAMETERS = 32
# Markers of where a click came from. One that could hold an article's number, such as `ref=123`, stays.
_is_tracking = re.compile(
    r"utm_|(wt|at|ns|pk|mtm|mc|hsa)[_.](?!id=)"
    r"|(rss|maca|traffic_source|xtor|cmp|cmpid|ocid|ito|smid|igshid|_ga|_gl|(fb|g|d|ms|tt|tw|y)cl[k]?id|[gw]braid)(=|$)"
    r"|ref(=[^0-9]*)?$|[^=]*=rss(?![a-z]|-[a-z]+-)"
    r"|(r|s|src|source|from|via|origin|campaign|partner|feed)=(rss|atom$|feed$)",
    re.I,
).match
_ADDRESS = re.compile(
    r"(?:(?:https?:)?//(?:www\.)?([^/?#]*?)(?::80|:443)?(?=[/?#]|$)|(?=/))([^?#]*)\??([^#]*)(.*)", re.I | re.S
)


def is_address(name: str) -> bool:
    """A web address, or a path."""
    return _ADDRESS.match(name) is not None


@lru_cache(maxsize=1024)
def without_tracking(url: str) -> str:
    """A fragment stays only if it is a single-page app's route."""
    rest, _, fragment = url.partition("#")
    address, _, query = rest.partition("?")
    pairs = query.split("&", MOST_PARAMETERS)
    kept = (
        query if len(pairs) > MOST_PARAMETERS else "&".join(pair for pair in pairs if pair and not _is_tracking(pair))
    )
    return address + (f"?{kept}" if kept else "") + (f"#{fragment}" if fragment.startswith(("/", "!")) else "")


def host_and_path(address: str) -> tuple[str, str]:
    """Equal for two spellings of one address. The path takes in the query; a bare path has no host."""
    parts = _ADDRESS.match(without_tracking(address))
    if not parts:
        return "", address
    query = "&".join(sorted(parts[3].split("&", MOST_PARAMETERS)))
    return (parts[1] or "").lower(), unquote(
        (parts[2].rstrip("/") or "/") + (query and f"?{query}") + parts[4], errors="surrogateescape"
    )


def url_key(address: str) -> str:
    return "".join(host_and_path(address))


def is_home_page(address: str) -> bool:
    return host_and_path(address)[1] == "/"
