"""An entry's id and its other names. Articles that share a name are merged, so a doubtful name is left out."""

import re
from collections import defaultdict
from collections.abc import Iterable

from edgerec.catalogue.addresses import is_address, is_home_page, url_key, without_tracking
from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.settings import FeedIds
from edgerec.formats.feeds.entry import Entry

# A counter or a word. Addresses, URNs, UUIDs and hashes are unique beyond their feed.
_is_local = re.compile(r"[^:/@]{1,15}|[^\W\d]+").fullmatch


class EntryNames:
    def __init__(self, entries: Iterable[Entry], ids: FeedIds, id_length: int) -> None:
        titles = defaultdict[str, set[str]](set)
        for entry in entries:
            for name in filter(None, (entry.id, entry.url)):
                titles[_key(name)].add(" ".join((entry.title or entry.html or "").split()))
        self._shared = {key for key, seen in titles.items() if len(seen) > 1}
        self._prefers_link = ids.id_from == "url"
        self._pattern = re.compile(ids.id_pattern) if ids.id_pattern else None
        self._id_length = id_length

    def of(self, entry: Entry) -> tuple[str, list[str]]:
        """Its id and its aliases."""
        given = [name for name in (entry.id, entry.url) if name]
        if not given:
            raise BadInput("no id", "the entry has neither an id nor a link")
        if self._prefers_link:
            given.reverse()
        # A sitemap and a feed must agree on a link.
        names = [without_tracking(name) if name == entry.url else name for name in given]
        fitting = [name for name in names if len(name) <= self._id_length]
        own = [name for name in fitting if _key(name) not in self._shared]
        if self._pattern is None:
            article = (own or fitting or names)[0]
        elif found := self._pattern.search(given[0]):
            article = found[1 if self._pattern.groups else 0]
            if _key(given[0]) in self._shared:
                return article, []
        else:
            raise BadInput("no id", f"id_pattern does not match {quoted(given[0], 120)}")
        aliases = [_alias(name, entry) for name in dict.fromkeys(own) if name != article]
        return article, [alias for alias in aliases if alias and len(alias) <= self._id_length]


def _key(name: str) -> str:
    return url_key(name) if is_address(name) else name


def _alias(name: str, entry: Entry) -> str | None:
    if is_address(name):
        return None if is_home_page(name) else name
    if name != entry.id:
        # A relative link with nothing to resolve it against.
        return None
    if not _is_local(name):
        return name
    return f"guid:{url_key(entry.home).rstrip('/')}:{name}" if entry.home else None
