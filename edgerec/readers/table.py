"""One publisher's readers. The one longest away leaves after `reader_lifetime`, or to make room.

The bounds are `max_readers` and `max_reader_bytes`. Those who have come only from crowded addresses leave first, so
that one script's made-up ids displace each other.
"""

from array import array
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Stateful
from edgerec.domain.times import HOUR
from edgerec.kernels.articles import ArticleColumns
from edgerec.kernels.columns import grow, zeros
from edgerec.kernels.hints import hint_of, with_hint
from edgerec.kernels.impressions import Impressions
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.keys import label_key
from edgerec.kernels.readers import ReaderColumns
from edgerec.readers.referrers import referrer_key, referrer_site

MAX_INTERESTS = 200
# The crowd may always hold this share of `max_readers`, as real readers behind a CDN are in it too.
CROWD_SHARE = 0.1
# What an interest takes in memory besides its label, roughly.
_INTEREST_BYTES = 100
# Bounds the pause when many expire at once, as after a long silence.
EXPIRED_AT_ONCE = 1000
_EVICTED_FOR_BYTES = 32
_SPARE_SITES = 1000
# No host's name is longer.
_SITE_BYTES = 253


class Visit(NamedTuple):
    """A reader's latest visit. When the one before it ended tells it from their others."""

    previous_end: int
    pages: int
    last_view: int


class ReaderRow(NamedTuple):
    number: int


class Readers(Stateful):
    # By number. Row 0 is any anonymous reader, and a free row has an empty id.
    ids: Kept[list[str]]
    hints: Kept[Any]
    # When they opened the latest page that they have timed.
    timed_pages: Kept[Any]
    columns: Kept[ReaderColumns]
    impressions: Kept[Impressions]
    free_numbers: Kept[list[int]]
    # By number and label: what they follow, or below 0 mute.
    interests: Kept[dict[int, dict[str, float]]]
    # By number: the ids that were merged into theirs.
    aliases: Kept[dict[int, list[str]]]
    # The names behind the columns' referrer keys, for a reader's export.
    sites: Kept[dict[int, str]]
    evictions: Kept[int]
    scanned_at: Kept[int]
    is_expiring: Kept[bool]

    def __init__(self, settings: PublisherSettings, articles: ArticleColumns) -> None:
        self.ids, self.hints, self.free_numbers = [""], zeros("H"), []
        self.timed_pages = zeros("q")
        self.columns = ReaderColumns(articles, settings.history_length, settings.bot_reads)
        self.impressions = Impressions(articles)
        self.interests, self.aliases, self.sites, self.evictions = {}, {}, {}, 0
        self.scanned_at, self.is_expiring = 0, False
        self._settings = settings
        self.restored()

    def restored(self) -> None:
        self.numbers: dict[str | None, int] = {id: reader for reader, id in enumerate(self.ids) if id}
        if len(self.hints) < len(self.ids):
            self.hints = array("H", map(hint_of, self.ids))
        # By alias.
        self.kept_ids: dict[Any, str] = {id: self.ids[each] for each, ids in self.aliases.items() for id in ids}
        self.interest_bytes = sum(map(_bytes_of, self.interests.values()))
        self.id_bytes = _size(self.ids) + _size(self.kept_ids)
        self._most_sites = 2 * len(self.sites) + _SPARE_SITES

    def __len__(self) -> int:
        return len(self.numbers)

    def __contains__(self, reader_id: str) -> bool:
        return reader_id in self.numbers

    def see(self, reader_id: str | None, time: int, is_crowded: bool = False) -> int:
        """The number of the reader that an event names, added if they are new."""
        if self.id_bytes + self.interest_bytes > self._settings.max_reader_bytes:
            self._evict_for_bytes()
        reader = self.numbers.get(reader_id)
        if reader is None:
            if not reader_id:
                return 0
            while len(self.numbers) >= self._settings.max_readers:
                self._evict_one()
            self.id_bytes += len(reader_id.encode(errors="replace"))
            if self.free_numbers:
                reader = self.free_numbers.pop()
                self.ids[reader] = reader_id
            else:
                reader = len(self.ids)
                self.ids.append(reader_id)
            if reader >= len(self.hints):
                grow(self, ("hints",), reader + 1)
            self.numbers[reader_id], self.hints[reader] = reader, hint_of(reader_id)
        self.columns.see(reader, time, is_crowded)
        return reader

    def site_key(self, referrer: str | None) -> int:
        """The key to store for a referrer."""
        key = referrer_key(referrer)
        if key not in self.sites and referrer:
            if len(self.sites) >= self._most_sites:
                self._drop_unused_sites()
            self.sites[key] = referrer_site(referrer).encode(errors="replace")[:_SITE_BYTES].decode(errors="ignore")
        return key

    def is_first_timing(self, reader: int, article: int) -> bool:
        """Notes a report of engaged time. False if it is on their open page, and that has had one."""
        if not reader or self.columns.pages[reader] != article:
            return True
        before = self._take_timed_page(reader)
        self._set_timed_page(reader, self.columns.page_times[reader])
        return before != self.columns.page_times[reader]

    def visit(self, reader: int) -> Visit:
        return Visit(self.columns.last_visits[reader], self.columns.depths[reader], self.columns.page_times[reader])

    def is_in_visit(self, reader_id: str | None, time: int) -> bool:
        return self.columns.is_in_visit(self.numbers.get(reader_id, 0), time)

    def is_returning(self, reader_id: str | None) -> bool:
        return bool(self.columns.last_visits[self.numbers.get(reader_id, 0)])

    def set_interest(self, reader: int, label: str, weight: float) -> None:
        interests = self._take_interests(reader)
        interests.pop(label, None)
        if weight:
            interests[label] = weight
        if len(interests) > MAX_INTERESTS:
            del interests[next(iter(interests))]
        if interests:
            self.interests[reader] = interests
            self.interest_bytes += _bytes_of(interests)

    def interest_keys(self, reader: int, below: float = 2) -> KeyMap:
        """Their interests that weigh less than this, for a kernel."""
        keys = KeyMap()
        for label, weight in self.interests[reader].items():
            if weight < below:
                keys.put(label_key(label), weight)
        return keys

    def merge_articles(self, old: int, new: int) -> None:
        self.columns.merge_articles(old, new)
        shown = np.asarray(self.impressions.articles)
        shown[shown == old] = new

    def ids_of(self, reader_id: str) -> list[str]:
        """All the ids of the reader who has this one, the kept one first."""
        kept = self.kept_ids.get(reader_id, reader_id)
        return [kept, *self.aliases.get(self.numbers.get(kept, 0), ())]

    def reader_ids(self, hint: int | None) -> Iterable[str]:
        readers = (
            range(len(self.ids)) if hint is None else np.flatnonzero(np.asarray(self.hints)[: len(self.ids)] == hint)
        )
        return filter(None, chain(map(self.ids.__getitem__, readers), with_hint(self.kept_ids, hint)))

    def held_on(self, reader_id: str) -> Iterable[ReaderRow]:
        return [ReaderRow(self.numbers[reader_id])] if reader_id in self.numbers else []

    def merge_readers(self, alias: str, kept: str) -> None:
        """`kept` is in the table. What they have said of a label stands."""
        new, names = self.numbers[kept], self.ids_of(alias)
        if old := self.numbers.get(alias):
            self.columns.merge_readers(old, new)
            if timed := max(self._take_timed_page(old), self._take_timed_page(new)):
                self._set_timed_page(new, timed)
            for article, count, time in self.impressions.of(old):
                self.impressions.add(new, article, time, count)
            for label, weight in (self.interests.get(old, {}) | self.interests.get(new, {})).items():
                self.set_interest(new, label, weight)
            self._remove(old)
        self.kept_ids |= dict.fromkeys(names, kept)
        self.aliases.setdefault(new, []).extend(names)
        self.id_bytes += _size(names)

    def forget(self, reader_id: str) -> None:
        self.forget_all([reader_id])

    def forget_all(self, reader_ids: Iterable[str]) -> None:
        """Looking for unused sites takes a pass over all readers, so it is done once."""
        has_sites = False
        for reader in filter(None, map(self.numbers.get, reader_ids)):
            has_sites |= bool(self.columns.referrers[reader] or self.columns.earlier_referrers[reader])
            self._remove(reader)
        if has_sites:
            self._drop_unused_sites()

    def expire(self, now: int) -> bool:
        active_at, since, room = self.columns.active_at, now - self._settings.reader_lifetime, EXPIRED_AT_ONCE
        for order in (self.columns.order, self.columns.crowd):
            while room and order.size and active_at[order.oldest()] < since:
                self._evict(order.oldest())
                room -= 1
        # A late event puts a reader who is long gone at the recent end of the order.
        if room and not 0 <= now - self.scanned_at < min(HOUR, self._settings.reader_lifetime):
            times = np.asarray(active_at)
            for reader in np.flatnonzero((times > 0) & (times < since))[:room].tolist():
                self._evict(reader)
                room -= 1
            self.scanned_at = now if room else self.scanned_at
        self.is_expiring = not room
        return self.is_expiring

    def _evict_for_bytes(self) -> None:
        for _ in range(min(len(self.numbers), _EVICTED_FOR_BYTES)):
            if self.id_bytes + self.interest_bytes > self._settings.max_reader_bytes:
                self._evict_one()

    def _evict_one(self) -> None:
        crowd, order = self.columns.crowd, self.columns.order
        is_crowds_turn = crowd.size >= CROWD_SHARE * len(self.numbers) or not order.size
        self._evict((crowd if is_crowds_turn else order).oldest())

    def _evict(self, reader: int) -> None:
        self._remove(reader)
        self.evictions += 1

    def _remove(self, reader: int) -> None:
        self.id_bytes -= _size([self.ids[reader], *self.aliases.get(reader, ())])
        del self.numbers[self.ids[reader]]
        self.ids[reader], self.hints[reader] = "", 0
        for alias in self.aliases.pop(reader, ()):
            del self.kept_ids[alias]
        self._take_interests(reader)
        self._take_timed_page(reader)
        self.columns.clear(reader)
        self.impressions.clear(reader)
        self.free_numbers.append(reader)

    def _take_timed_page(self, reader: int) -> int:
        time = 0
        if reader < len(self.timed_pages):
            time, self.timed_pages[reader] = self.timed_pages[reader], 0
        return time

    def _set_timed_page(self, reader: int, time: int) -> None:
        if reader >= len(self.timed_pages):
            grow(self, ("timed_pages",), reader + 1)
        self.timed_pages[reader] = time

    def _take_interests(self, reader: int) -> dict[str, float]:
        interests = self.interests.pop(reader, {})
        self.interest_bytes -= _bytes_of(interests)
        return interests

    def _drop_unused_sites(self) -> None:
        used = self.columns.referrer_keys()
        self.sites = {key: site for key, site in self.sites.items() if used.has(key)}
        self._most_sites = 2 * len(self.sites) + _SPARE_SITES


def _bytes_of(interests: dict[str, float]) -> int:
    return _INTEREST_BYTES * len(interests) + _size(interests)


def _size(texts: Iterable[str]) -> int:
    return len("".join(texts).encode(errors="replace"))
