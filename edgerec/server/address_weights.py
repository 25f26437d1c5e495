"""Weighs what pages report by network address, so that one script cannot outvote the site's readers.

No event is dropped. Where most votes come from addresses that behave like one reader or a household, no address has
more weight than that. Where most come from addresses that send more, as behind a CDN, that is what the site's readers
look like, and nothing is weighed down. Only votes that counted decide which it is, so a flood does not change it.
"""

from contextlib import suppress
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from edgerec.domain.events import Click, Engage, ReaderEvent, Shown, View
from edgerec.domain.settings import PublisherSettings
from edgerec.store.folder import replacing

E = TypeVar("E", bound=ReaderEvent)
# A period lasts this long, or this many votes, or as long as the site usually takes for them.
PERIOD_SECONDS, PERIOD_VOTES = 12 * 3600, 4000
# Clicks are rare, so their allowance is for this many periods, or for PERIOD_SECONDS if that is less.
PERIODS_FOR_CLICKS = 25
# With fewer votes than this from ordinary addresses, there is nothing to go by.
LEAST_ORDINARY = 20
# What a reader might send in a period. An address may send `browser_votes` times as much.
ARTICLES, REPEATS, ACTION_VOTES, CLICKS, LISTS = 10, 1, 2, 1.5, 14
# One article may have this many views more, as when an office passes a link round.
SHARED_LINK_VIEWS = 200
# An address is crowded past either of these.
CROWDED_EVENTS, CROWDED_READERS = 100, 5
TIMED_SECONDS = 300
# A list of this many teasers is one showing.
USUAL_LIST = 10


class Reading(msgspec.Struct):
    """What one address has had counted in this period. Articles are hashes."""

    votes: int = 0
    is_large: bool = False
    views: dict[int, int] = {}
    seconds: dict[int, float] = {}
    repeats: int = 0
    action_votes: float = 0
    # The one article that it may do more for than a household could.
    favourite: int | None = None
    spare_views: int = SHARED_LINK_VIEWS


class Sending(msgspec.Struct, gc=False):
    """And in the longer period."""

    clicks: int = 0
    lists: float = 0
    events: int = 0
    new_readers: int = 0


class Balance(msgspec.Struct, array_like=True):
    """The votes that counted, from ordinary addresses and from large ones. Both halve with each period."""

    ordinary: float = 0
    large: float = 0
    # Of both kinds, in about the last PERIOD_SECONDS.
    usual: float = 0


class AddressWeights:
    """One publisher's."""

    def __init__(self, settings: PublisherSettings, balance: Balance) -> None:
        self.balance = balance
        self._settings, self.readers = settings, settings.browser_votes
        self._reading: dict[int, Reading] = {}
        self._sending: dict[int, Sending] = {}
        self._votes = self._periods = self._last_newcomer = 0
        self._began = self._long_began = monotonic()

    def weighed(self, event: E, client: int, is_new_reader: bool) -> E:
        reading, sending = self._accounts(client)
        # The engine meets a new reader only after their whole batch is weighed.
        if is_new_reader and hash(event.reader) != self._last_newcomer:
            sending.new_readers, self._last_newcomer = sending.new_readers + 1, hash(event.reader)
        sending.events += 1
        marks: dict[str, object] = {}
        if isinstance(event, View | Engage) and hash(event.article) in reading.views:
            marks["is_repeat"] = True
        if isinstance(event, Engage) and event.seconds and not self._is_timed(event, reading):
            marks["is_timed"] = False
        weight = self._weight(event, reading, sending)
        if self._settle(reading, weight > 0, weight < 1 and not isinstance(event, Engage)):
            marks, weight = {}, 1
        if weight < 1:
            marks["vote_weight"] = weight
        if sending.events > CROWDED_EVENTS or sending.new_readers > CROWDED_READERS:
            marks["is_crowded"] = True
        return replace(event, **marks) if marks else event

    def counts_request(self, client: int) -> bool:
        """In an experiment."""
        reading, sending = self._accounts(client)
        sending.lists += 1
        is_within = sending.lists <= LISTS * self.readers
        return self._settle(reading, is_within, not is_within) or is_within

    def add_separate(self, views: int) -> None:
        """Views that were sent with a key pass for those of ordinary addresses."""
        self._end_periods()
        self.balance.ordinary += views
        self._votes += views

    def _weight(self, event: ReaderEvent, reading: Reading, sending: Sending) -> float:
        """On a site of ordinary addresses. Kernels count most kinds in whole numbers, so those count whole or not."""
        if isinstance(event, View):
            return float(self._counts_view(hash(event.article), reading))
        if isinstance(event, Engage) and (votes := self._settings.action_weight(event.action)):
            reading.favourite = reading.favourite or hash(event.article)
            if reading.spare_views < SHARED_LINK_VIEWS and reading.favourite != hash(event.article):
                return 0.0
            granted = min(votes, ACTION_VOTES * self.readers - reading.action_votes)
            reading.action_votes += granted
            return round(granted / votes, 3)
        if isinstance(event, Click):
            sending.clicks += 1
            return float(sending.clicks <= CLICKS * self.readers)
        if isinstance(event, Shown):
            is_within = sending.lists < LISTS * self.readers
            sending.lists += max(len(event.articles) / USUAL_LIST, 1)
            return float(is_within)
        return 1.0

    def _counts_view(self, article: int, reading: Reading) -> bool:
        views = reading.views.get(article, 0)
        if not views and len(reading.views) >= ARTICLES * self.readers:
            return False
        reading.views[article] = views + 1
        if views and views < self.readers and reading.repeats < REPEATS * self.readers:
            reading.repeats += 1
        elif views:
            reading.favourite = reading.favourite or (article if views >= self.readers else None)
            if reading.favourite != article or not reading.spare_views:
                return False
            reading.spare_views -= 1
        return True

    def _is_timed(self, event: Engage, reading: Reading) -> bool:
        """An address's engaged time counts for one view of each article."""
        article = hash(event.article)
        seconds = reading.seconds.get(article, 0)
        if seconds >= TIMED_SECONDS or (not seconds and len(reading.seconds) >= ARTICLES * self.readers):
            return False
        reading.seconds[article] = seconds + (event.seconds or 0)
        return True

    def _settle(self, reading: Reading, has_weight: bool, is_over: bool) -> bool:
        """Books an event, and says whether the site's addresses are such that all count in full."""
        balance, uses_spare = self.balance, reading.spare_views < SHARED_LINK_VIEWS
        if (is_over or uses_spare) and not reading.is_large:
            reading.is_large = True
            balance.ordinary, balance.large = balance.ordinary - reading.votes, balance.large + reading.votes
        others = balance.ordinary - (0 if reading.is_large else reading.votes)
        is_open = others < max(LEAST_ORDINARY, balance.large)
        # An address that is weighed down adds no more than a household would.
        if is_open or (has_weight and not reading.is_large):
            reading.votes, self._votes = reading.votes + 1, self._votes + 1
            balance.large += reading.is_large
            balance.ordinary += not reading.is_large
        return is_open

    def _accounts(self, client: int) -> tuple[Reading, Sending]:
        self._end_periods()
        return (
            self._reading.get(client) or self._reading.setdefault(client, Reading()),
            self._sending.get(client) or self._sending.setdefault(client, Sending()),
        )

    def _end_periods(self) -> None:
        balance, now = self.balance, monotonic()
        elapsed = (now - self._began) / PERIOD_SECONDS
        if self._votes < PERIOD_VOTES and elapsed * max(balance.usual / PERIOD_VOTES, 1) < 1:
            return
        balance.usual = balance.usual * 0.5**elapsed + self._votes
        balance.ordinary, balance.large = balance.ordinary / 2, balance.large / 2
        self._reading, self._votes, self._began, self._periods = {}, 0, now, self._periods + 1
        if self._periods >= PERIODS_FOR_CLICKS or now - self._long_began >= PERIOD_SECONDS:
            self._sending, self._periods, self._long_began = {}, 0, now


class SiteWeights:
    """Every publisher's. Each site's balance, which names no address, outlasts a restart."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # Threads save it too.
        self._writing = Lock()
        self._by_publisher: dict[str, AddressWeights] = {}
        self._balances: dict[str, Balance] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._balances = msgspec.json.decode(path.read_bytes(), type=dict[str, Balance])

    def of(self, publisher: str, settings: PublisherSettings) -> AddressWeights:
        known = self._by_publisher.get(publisher)
        if not known or known.readers != settings.browser_votes:
            self._by_publisher[publisher] = AddressWeights(settings, self._balances.setdefault(publisher, Balance()))
        return self._by_publisher[publisher]

    def forget(self, publisher: str) -> None:
        self._by_publisher.pop(publisher, None)
        if self._balances.pop(publisher, None):
            self._write()

    def save(self) -> None:
        """On a best-effort basis, as the next minutes of traffic tell the same."""
        if self._by_publisher:
            self._write()

    def _write(self) -> None:
        with self._writing, suppress(OSError), replacing(self._path) as file:
            file.write(msgspec.json.encode(self._balances))
