"""Tells crawlers, uptime checkers and page-speed tools from readers, by the `crawler-user-agents` list."""

import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

# Bounds the cache's memory and the patterns' time. Browsers send about 150 characters.
_LONGEST = 512
# For those that the list does not know yet. Cubot makes phones.
_says_so = re.compile(
    r"(?<!cu)bot\b|crawl|spider|lighthouse|page ?speed|uptime|health.?check|kube-probe|prefetch proxy|google-|preview"
).search
# Browsers and in-app browsers that the list takes for crawlers, and the names of Android builds, of which it has one.
_BROWSERS = re.compile(r"MetaIAB Facebook|Sogou(?:MobileBrowser|MSE|Search)|(?<=\s)Viber/|Build/[\w.]+")
_is_plain = re.compile(r"(?:[^\\.^$*+?{}()\[\]|]|\\[^\w\\])+").fullmatch


def is_crawler(user_agent: str) -> bool:
    """False for an empty user agent."""
    return _is_crawler(user_agent[:_LONGEST])


@lru_cache(maxsize=2**14)
def _is_crawler(user_agent: str) -> bool:
    texts, pattern = _listed()
    rest = _BROWSERS.sub("", user_agent)
    return bool(_says_so(user_agent.lower()) or any(map(rest.__contains__, texts)) or pattern.search(rest))


@cache
def _listed() -> tuple[list[str], re.Pattern[str]]:
    """The list's plain texts, which are quicker to look for, and its other entries as one pattern."""
    # The package is not imported, since it reads its file in the locale's encoding, and fails in some.
    package = find_spec("crawleruseragents")
    if not (package and package.origin):
        raise ModuleNotFoundError("crawler-user-agents is not installed")
    entries = msgspec.json.decode(Path(package.origin).with_name("crawler-user-agents.json").read_bytes())
    patterns = [entry["pattern"] for entry in entries]
    texts = [pattern.replace("\\", "") for pattern in patterns if _is_plain(pattern)]
    return texts, re.compile("|".join(pattern for pattern in patterns if not _is_plain(pattern)))
