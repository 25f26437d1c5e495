"""The latest lists of each reader or page, within bounds of items and of bytes."""

from collections import OrderedDict
from collections.abc import Callable
from itertools import chain
from typing import Generic, TypeVar

L = TypeVar("L")
MOST_BYTES = 2**28
# What a list takes besides its text, and what each name in it does.
_PER_LIST, _PER_NAME = 200, 96


def list_bytes(articles: tuple[str, ...], other_text: str) -> int:
    """As if it shared no string with anything else."""
    return _PER_LIST + _PER_NAME * len(articles) + ("".join(articles) + other_text).__sizeof__()


class RecentLists(Generic[L]):
    """Past a bound, all the lists of the key that has gone the longest without one leave."""

    def __init__(
        self, by_key: OrderedDict[str, list[L]], most_keys: int, most_per_key: int, size_of: Callable[[L], int]
    ) -> None:
        """`by_key` is its owner's to read and to save. It has each key's latest list first."""
        self._by_key, self._most_keys, self._most_per_key, self._size_of = by_key, most_keys, most_per_key, size_of
        self.size = sum(map(size_of, chain.from_iterable(by_key.values())))

    def add(self, key: str, entry: L) -> bool:
        """Says whether the key is new."""
        by_key = self._by_key
        self.size += self._size_of(entry)
        if lists := by_key.get(key):
            by_key.move_to_end(key)
            lists.insert(0, entry)
            if len(lists) > self._most_per_key:
                self.size -= self._size_of(lists.pop())
        else:
            by_key[key] = [entry]
        while self.size > MOST_BYTES or len(by_key) > self._most_keys:
            self.pop(next(iter(by_key)))
        return not lists

    def pop(self, key: str) -> list[L]:
        lists = self._by_key.pop(key, [])
        self.size -= sum(map(self._size_of, lists))
        return lists

    def expire(self, time_of: Callable[[L], int], since: int, most: int) -> bool:
        """Drops up to `most` keys whose latest list is from before `since`. Says whether there may be more."""
        for _ in range(most):
            key = next(iter(self._by_key), None)
            if key is None or time_of(self._by_key[key][0]) >= since:
                return False
            self.pop(key)
        return True

    def clear(self) -> None:
        self._by_key.clear()
        self.size = 0
