"""A feed's link and a page's own address name the same article in different ways."""

import re
from urllib.parse import unquote

_is_tracking = re.compile(r"(utm|wt|at|ns|pk|mtm)[_.]|(ref|rss|fbclid|gclid|xtor|cmp|ocid|ito)(=|$)", re.I).match
_SCHEME = re.compile(r"^https?://(www\.)?", re.I)


def without_tracking(url: str) -> str:
    address, _, query = url.partition("#")[0].partition("?")
    kept = "&".join(pair for pair in query.split("&") if pair and not _is_tracking(pair))
    return f"{address}?{kept}" if kept else address


def url_key(url: str) -> str:
    """Equal for two spellings of one address."""
    address, mark, query = _SCHEME.sub("", without_tracking(url)).partition("?")
    return unquote(address.rstrip("/") + mark + query)
