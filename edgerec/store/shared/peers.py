"""What replicas tell each other outside the log: how far it goes, and a digest of their settings."""

import secrets
from hashlib import sha256
from time import monotonic

import msgspec
from msgspec.structs import replace

from edgerec import __version__
from edgerec.domain.settings import Config, PublisherSettings

FORGET_AFTER_SECONDS = 5
_DEFAULTS = ""


class News(msgspec.Struct, omit_defaults=True):
    last: int
    replica: str = ""
    # By publisher.
    digests: dict[str, str] = {}
    publishers: tuple[str, ...] = ()


class Peers:
    def __init__(self, config: Config) -> None:
        self._replica, self._publishers = secrets.token_hex(4), config.log.publishers
        names = (_DEFAULTS, *config.publishers, *(each.publisher or _DEFAULTS for each in config.experiments.values()))
        self._digests = {name: _digest(config.of(name), config.experiments_of(name)) for name in names}
        self._differing_until = 0.0

    def greeting(self, last: int) -> bytes:
        return msgspec.json.encode(News(last, self._replica, self._digests, self._publishers))

    def hear(self, news: News) -> None:
        if not news.digests or news.replica == self._replica:
            return
        named = [{*each} for each in (news.publishers, self._publishers) if each]
        shared = set.intersection(*named) if named else {*news.digests, *self._digests}
        for name in shared:
            if news.digests.get(name, news.digests[_DEFAULTS]) != self._digests.get(name, self._digests[_DEFAULTS]):
                self._differing_until = monotonic() + FORGET_AFTER_SECONDS

    def problem(self) -> str | None:
        is_differing = monotonic() < self._differing_until
        return (
            "another replica has other engine settings or another release, so answers may differ"
            if is_differing
            else None
        )


def _digest(settings: PublisherSettings, experiments: object) -> str:
    # Who may come in does not change what the engine does, and keys must not leave the process.
    engine_settings = replace(settings, read_key="", write_key="", origins=(), browser_votes=1)
    return sha256(repr((__version__, engine_settings, experiments)).encode()).hexdigest()[:16]
