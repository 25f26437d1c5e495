"""Tells crawlers, uptime checkers and page-speed tools from readers, by the `crawler-user-agents` list."""

import re
from functools import lru_cache

# Bounds the cache's memory and the patterns' time. Browsers send about 150 characters.
_LONGEST = 512
# For those that the list does not know yet. Cubot makes phones.
_says_so = re.compile(
    r"(?<!cu)bot\b|crawl|spider|lighthouse|page ?speed|uptime|health.?check|kube-probe|prefetch proxy|google-|preview"
).search
# Browsers and in-app browsers that the list takes for crawlers, and the names of Android builds, of which it has one.
_BROWSERS = re.compile(r"MetaIAB Facebook|Sogou(?:MobileBrowser|MSE|Search)|(?<=\s)Viber/|Build/[\w.]+")


def is_crawler(user_agent: str) -> bool:
    """False for an empty user agent."""
    return _is_crawler(user_agent[:_LONGEST])


@lru_cache(maxsize=2**14)
def _is_crawler(user_agent: str) -> bool:
    import crawleruseragents  # Parses half a megabyte of JSON.

    return bool(_says_so(user_agent.lower()) or crawleruseragents.is_crawler(_BROWSERS.sub("", user_agent)))
