"""Weighs what pages report by network address, so that one script cannot outvote the site's readers.

No event is dropped. An address may hold 2.5 times as much of a kind of vote as the address behind the average vote
does. On most sites that is a few readers' worth. Behind a CDN it is the CDN's own volume, so nothing is weighed down.
The average is of the votes that counted, so a script cannot raise it by sending more.
"""

from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from edgerec.domain.events import Click, Engage, ReaderEvent, Shown, View
from edgerec.domain.settings import PublisherSettings
from edgerec.store.folder import replacing

E = TypeVar("E", bound=ReaderEvent)
TIMES_THE_AVERAGE = 2.5
HALF_LIFE_SECONDS = 12 * 3600
# An address that votes for one article alone, as an office does with a link passed round, has this many views more.
SHARED_LINK_VIEWS = 200
# An address is crowded past 100 events, or five new readers.
CROWDED, NEW_READER = 115, 19
# A list of this many teasers is one showing.
USUAL_LIST = 10
_FADED = 0.1


class Account(msgspec.Struct, gc=False):
    amount: float = 0
    # The hash of the one article that it has voted for, or None once there are several.
    article: int | None = 0
    spare_views: int = SHARED_LINK_VIEWS


class Ledger:
    """What each address has had counted of one kind, in forward decay: a stored amount is the true one times `scale`.

    Amounts halve every 12 hours, and sooner on a busy site: with every `window` votes, and in the time that those
    usually take. So the measure follows within minutes when a large site moves behind a CDN.
    """

    def __init__(self, least: float, window: int) -> None:
        """`least` is what any address may hold."""
        self.least, self._window = least, window
        self.accounts: dict[int, Account] = {}
        # The sum of the amounts and of their squares, and the votes of about the last 12 hours.
        self.total = self.squares = self.usual = 0.0
        self.scale, self._at = 1.0, monotonic()

    def add(self, account: Account, amount: float) -> None:
        stored = amount * self.scale
        self.total += stored
        self.squares += stored * (2 * account.amount + stored)
        account.amount += stored
        self._count(amount)

    def add_separate(self, votes: int) -> None:
        """Each passes for an address of its own."""
        self.total += votes * self.scale
        self.squares += votes * self.scale**2
        self._count(votes)

    def account(self, client: int) -> Account:
        now = monotonic()
        half_lives, self._at = (now - self._at) / HALF_LIFE_SECONDS, now
        self._fade(half_lives * max(self.usual / self._window, 1))
        self.usual *= 0.5**half_lives
        if (account := self.accounts.get(client)) is None:
            account = self.accounts[client] = Account()
        return account

    def _count(self, amount: float) -> None:
        self.usual += amount
        self.scale *= 2 ** min(amount / self._window, 64)
        if self.scale > 2**64:
            self._fade(0)

    def _fade(self, half_lives: float) -> None:
        self.scale *= 2 ** min(half_lives, 64)
        if self.scale > 2:
            for account in self.accounts.values():
                account.amount /= self.scale
            self.accounts = {client: each for client, each in self.accounts.items() if each.amount > _FADED}
            self.total, self.squares, self.scale = self.total / self.scale, self.squares / self.scale**2, 1.0


class AddressWeights:
    """One publisher's."""

    def __init__(self, settings: PublisherSettings) -> None:
        self._settings, readers = settings, settings.browser_votes
        self.views, self.actions, self.timings = (Ledger(each * readers, 2000) for each in (3, 2, 2))
        # `lists` are showings, and requests in an experiment.
        self.clicks, self.lists = Ledger(1.5 * readers, 2000), Ledger(14 * readers, 20_000)
        # All that was sent, counted or not.
        self._sent = Ledger(CROWDED, 10_000)
        self._last_newcomer = 0

    def weighed(self, event: E, client: int, is_new_reader: bool) -> E:
        """With its `vote_weight` and `is_crowded`."""
        sent, newcomer = self._sent.account(client), hash(event.reader) if is_new_reader else self._last_newcomer
        # The engine meets a new reader only after their whole batch is weighed.
        self._sent.add(sent, 1 if newcomer == self._last_newcomer else 1 + NEW_READER)
        self._last_newcomer = newcomer
        weight, is_crowded = self._weight(event, client), sent.amount > CROWDED * self._sent.scale
        return event if weight == 1 and not is_crowded else replace(event, vote_weight=weight, is_crowded=is_crowded)

    def counts_request(self, client: int) -> bool:
        return self._grant(self.lists, self.lists.account(client), 1) > 0

    def _weight(self, event: ReaderEvent, client: int) -> float:
        if isinstance(event, View):
            account = self.views.account(client)
            account.article = hash(event.article) if account.article in (0, hash(event.article)) else None
            if self._grant(self.views, account, 1):
                return 1.0
            account.spare_views -= 1
            return float(account.article is not None and account.spare_views >= 0)
        if isinstance(event, Engage) and (cost := self._settings.action_weight(event.action)):
            return round(self._grant(self.actions, self.actions.account(client), cost, is_divisible=True), 3)
        if isinstance(event, Shown):
            return self._grant(self.lists, self.lists.account(client), max(len(event.articles) / USUAL_LIST, 1))
        if isinstance(event, Click | Engage):
            ledger = self.clicks if isinstance(event, Click) else self.timings
            return self._grant(ledger, ledger.account(client), 1)
        return 1.0

    def _grant(self, ledger: Ledger, account: Account, cost: float, is_divisible: bool = False) -> float:
        """The share of a vote that counts. Kernels count most kinds in whole numbers, so those count whole or not."""
        room = ledger.least - account.amount / ledger.scale
        if room < cost:
            room = max(room, (TIMES_THE_AVERAGE * self._concentration() * ledger.total - account.amount) / ledger.scale)
        share = 0.0 if room < 0.5 else min(room / cost, 1.0) if is_divisible else 1.0
        ledger.add(account, share * cost)
        return share

    def _concentration(self) -> float:
        """Herfindahl's index, which is 1 if all is from one address. A sparse kind of vote overstates it."""
        ledgers = (self.views, self.clicks, self.lists)
        return min([each.squares / each.total**2 for each in ledgers if each.total > each.scale], default=1.0)


class SiteWeights:
    """Every publisher's. Each site's averages, which name no address, outlast a restart."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._by_publisher: dict[str, AddressWeights] = {}
        self._saved: dict[str, tuple[float, float, float]] = {}
        with suppress(OSError, msgspec.DecodeError):
            self._saved = msgspec.json.decode(path.read_bytes(), type=dict[str, tuple[float, float, float]])

    def of(self, publisher: str, settings: PublisherSettings) -> AddressWeights:
        if (weights := self._by_publisher.get(publisher)) is None:
            weights = self._by_publisher[publisher] = AddressWeights(settings)
            weights.views.total, weights.views.squares, weights.views.usual = self._saved.get(publisher, (0, 0, 0))
        return weights

    def save(self) -> None:
        """On a best-effort basis, as the next minutes of traffic tell the same."""
        for name, weights in list(self._by_publisher.items()):
            views = weights.views
            self._saved[name] = (views.total / views.scale, views.squares / views.scale**2, views.usual)
        if self._by_publisher:
            with suppress(OSError), replacing(self._path) as file:
                file.write(msgspec.json.encode(self._saved))
