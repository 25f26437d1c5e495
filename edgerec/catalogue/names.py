"""Articles' other names: guids, earlier ids, and addresses past and present, in any spelling.

A bare path names the first article that had that path on any host. An address with a host also finds an article
that is known only by the path.
"""

from functools import lru_cache

from edgerec.catalogue.addresses import host_and_path, is_address
from edgerec.domain.state import Kept, Stateful
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.keys import key_of

# Past this, an article keeps its first few names and its latest.
MOST_ALIASES = 16


@lru_cache(maxsize=8192)
def name_keys(name: str) -> tuple[int, int]:
    """The name's own key, and that of its path if it has a host."""
    if not is_address(name):
        return key_of(name), 0
    host, path = host_and_path(name)
    return key_of(host + path, b"address"), key_of(path, b"address") if host else 0


def is_same_name(one: str | None, other: str | None) -> bool:
    if not (one and other):
        return False
    (own, path), (other_own, other_path) = name_keys(one), name_keys(other)
    return own in (other_own, other_path) or path == other_own


class Names(Stateful):
    # By article. An id is here only if it is an address, which has other spellings.
    aliases: Kept[dict[int, list[str]]]
    by_key: Kept[KeyMap]

    def __init__(self) -> None:
        self.aliases, self.by_key = {}, KeyMap()
        # The keys that have a new meaning, until the rules have been told.
        self.changed: list[int] = []

    def find(self, name: str) -> int:
        """The article's number, or 0."""
        if not self.aliases:
            return 0
        own, path = name_keys(name)
        if article := int(self.by_key.get(own, 0)):
            return article
        article = int(self.by_key.get(path, 0)) if path else 0
        return 0 if any(name_keys(each)[1] == path for each in self.aliases.get(article, ())) else article

    def has(self, article: int, name: str) -> bool:
        return self.by_key.get(name_keys(name)[0], 0) == article

    def add(self, article: int, name: str) -> None:
        """Takes the name from any other article that has it."""
        if self.has(article, name):
            return
        own, path = name_keys(name)
        self.by_key.put(own, article)
        if path and not self.by_key.has(path):
            self.by_key.put(path, article)
        self.changed += (own, path)
        aliases = self.aliases.setdefault(article, [])
        aliases.append(name)
        if len(aliases) > MOST_ALIASES:
            self._drop(article, aliases.pop(MOST_ALIASES // 2))

    def pop(self, article: int) -> list[str]:
        """Takes all its names from it."""
        listed = self.aliases.pop(article, [])
        own = [name for name in listed if self.has(article, name)]
        for name in listed:
            self._drop(article, name)
        return own

    def _drop(self, article: int, name: str) -> None:
        for key in filter(None, name_keys(name)):
            if self.by_key.get(key, 0) == article:
                self.by_key.discard(key)
