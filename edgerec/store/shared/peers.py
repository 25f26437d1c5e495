"""What replicas tell each other outside the log: how far it goes, how far they are, and a digest of their settings."""

import secrets
from math import inf
from time import monotonic

import msgspec

from edgerec import __version__
from edgerec.domain.settings import Config
from edgerec.store.shared.manifest import answer_digests, of_publisher

GREETING_SECONDS = 0.5
# By then a replica that is cut off has stopped being ready.
SILENT_AFTER_SECONDS = 5
FORGET_AFTER_SECONDS = 30


class News(msgspec.Struct, omit_defaults=True):
    last: int
    replica: str = ""
    # By publisher.
    digests: dict[str, str] = {}
    publishers: tuple[str, ...] = ()
    # By the sender's `monotonic`.
    sent_at: float = 0
    # The position of its second newest snapshot, if it is ready.
    saved: int | None = None
    is_leaving: bool = False


class Peers:
    def __init__(self, config: Config) -> None:
        self._replica, self._publishers = secrets.token_hex(4), config.log.publishers
        self.take_settings(config)
        self._differing_until = 0.0
        # When we sent the last of our own greetings that came back.
        self._echoed_at = -inf
        self._heard: dict[str, tuple[float, News]] = {}

    def take_settings(self, config: Config) -> None:
        self._digests = {name: f"{__version__} {digest}" for name, digest in answer_digests(config).items()}

    def greeting(self, last: int, saved: int | None, is_leaving: bool = False) -> bytes:
        news = News(last, self._replica, self._digests, self._publishers, monotonic(), saved, is_leaving)
        return msgspec.json.encode(news)

    def is_new(self, news: News) -> bool:
        return bool(news.digests) and news.replica not in (self._replica, *self._heard) and not news.is_leaving

    def hear(self, news: News) -> None:
        now = monotonic()
        if news.replica == self._replica:
            self._echoed_at = news.sent_at
        elif news.is_leaving:
            self._heard.pop(news.replica, None)
        elif news.digests:
            if news.replica not in self._heard:
                self._heard = {name: each for name, each in self._heard.items() if each[0] > now - FORGET_AFTER_SECONDS}
            self._heard[news.replica] = now, news
            named = [{*each} for each in (news.publishers, self._publishers) if each]
            shared = set.intersection(*named) if named else {*news.digests, *self._digests}
            if any(of_publisher(news.digests, name) != of_publisher(self._digests, name) for name in shared):
                self._differing_until = now + SILENT_AFTER_SECONDS

    def all_heard_at(self, running_at: float) -> float:
        """When we last heard from every replica that was running at that time, ourselves included."""
        since = running_at - 4 * GREETING_SECONDS
        return min([self._echoed_at, *(at for at, _ in self._heard.values() if at > since)])

    def have_saved(self, position: int, stored_at: float) -> bool:
        """Whether every replica that may be ready has read that far, and stored its snapshots.

        One that was not ready may be so by now. It can lack that message only for a few seconds after `stored_at`.
        """
        since = monotonic() - SILENT_AFTER_SECONDS
        return all(
            at < since or (news.last >= position or stored_at < since if news.saved is None else news.saved >= position)
            for at, news in self._heard.values()
        )

    def problem(self) -> str | None:
        is_differing = monotonic() < self._differing_until
        return (
            "another replica has other engine settings or another release, so answers may differ"
            if is_differing
            else None
        )
