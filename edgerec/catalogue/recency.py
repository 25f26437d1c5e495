"""The recency index: the articles that may yet be offered, by publish time, overall and within each section."""

from collections.abc import Iterator
from itertools import takewhile

from sortedcontainers import SortedList

from edgerec.kernels.articles import NEVER, ArticleColumns

# An entry is one integer: a section's key, a time and the article's number. That takes a third of a tuple's memory.
_NUMBER_BITS, _TIME_BITS = 32, 64
_NUMBER = 2**_NUMBER_BITS - 1
_QUICK_TO_LIST = 1000


class RecencyIndex:
    """Take an article out before its row changes, and put it back after. Equal times go by number."""

    def __init__(self, columns: ArticleColumns) -> None:
        self._columns = columns
        # Section 0 lists every article.
        self._entries: SortedList[int] = SortedList()
        self._expiries: SortedList[int] = SortedList()
        # To save memory, a small site's sections are listed only once a lookup asks for one.
        self._lists_sections = False

    def add(self, article: int) -> None:
        if not self._lists_sections and len(self._entries) > _QUICK_TO_LIST:
            self._list_sections()
        for entry in self._entries_of(article):
            self._entries.add(entry)
        if (expiry := self._columns.expiry_times[article]) != NEVER:
            self._expiries.add(expiry << _NUMBER_BITS | article)

    def discard(self, article: int) -> None:
        for entry in self._entries_of(article):
            self._entries.discard(entry)
        self._expiries.discard(self._columns.expiry_times[article] << _NUMBER_BITS | article)

    def drop_expired(self, before: int) -> None:
        for entry in list(takewhile(lambda entry: entry >> _NUMBER_BITS < before, self._expiries)):
            self.discard(entry & _NUMBER)

    def newest(self, since: int, until: int, section: int = 0) -> Iterator[int]:
        """O(log n) to start, then O(1) for each article."""
        if section:
            self._list_sections()
        return map(_NUMBER.__and__, self._entries.irange(_entry(section, until, 0), _entry(section, since, _NUMBER)))

    def _list_sections(self) -> None:
        if not self._lists_sections:
            self._lists_sections = True
            self._entries = SortedList(each for entry in self._entries for each in self._entries_of(entry & _NUMBER))

    def _entries_of(self, article: int) -> list[int]:
        time = self._columns.publish_time(article)
        sections = {0, self._columns.sections[article]} if self._lists_sections else (0,)
        return [_entry(section, time, article) for section in sections]


def _entry(section: int, time: int, article: int) -> int:
    return (section << _TIME_BITS | NEVER - time) << _NUMBER_BITS | article
