"""What is stored with a snapshot to describe it: whose state it is, how far it goes, and under which settings."""

from collections.abc import Callable
from hashlib import sha256
from typing import TypeVar

from msgspec import Struct

from edgerec.domain.reloading import OF_ACCESS, of_the_state, without
from edgerec.domain.settings import Config

T = TypeVar("T")
# In a map by publisher, it stands for every publisher that the map does not name.
OTHERS = ""


class Lineage(Struct, frozen=True, order=True, array_like=True):
    """How a publisher's state came about. States of one lineage are the same at the same position."""

    # A digest. Release 0.1.0 stored none.
    settings: str = ""
    # If the state was taken over from other settings: at which message, and their digest.
    since: int = 0
    adopted_from: str = ""


class Writes(Struct):
    """The last message that held an event of each publisher. Nothing is known of those up to `known_after`."""

    known_after: int = 0
    last: dict[str, int] = {}

    def has_none_after(self, position: int, publisher: str) -> bool:
        return max(self.last.get(publisher, 0), self.known_after) <= position


class Manifest(Struct, frozen=True):
    position: int
    name: str
    # Empty is all.
    publishers: tuple[str, ...]
    # The number of the last message before it that held an erasure.
    last_erasure: int
    # Release 0.1.0 stored none of the following.
    lineages: dict[str, Lineage] = {}
    # Of every publisher in the log, not only its own.
    writes: Writes | None = None
    # False if some of its state came from a lone server's folder, so that the log could not rebuild it.
    is_from_log_alone: bool = False

    def covers(self, publisher: str) -> bool:
        return not self.publishers or publisher in self.publishers

    def lineage(self, publisher: str) -> Lineage:
        return of_publisher(self.lineages, publisher) if self.lineages else Lineage()


def of_publisher(by_publisher: dict[str, T], publisher: str) -> T:
    return by_publisher[publisher if publisher in by_publisher else OTHERS]


def without_repeats(by_publisher: dict[str, T]) -> dict[str, T]:
    others = by_publisher.get(OTHERS)
    return {name: each for name, each in by_publisher.items() if name == OTHERS or each != others}


def state_digests(config: Config) -> dict[str, str]:
    """By publisher, of the settings that a snapshot depends on."""
    return _digests(config, lambda name: of_the_state(config, name))


def answer_digests(config: Config) -> dict[str, str]:
    """By publisher, of the settings that answers depend on. Keys must not leave the process."""
    return _digests(config, lambda name: (of_the_state(config, name), without(config.of(name), OF_ACCESS)))


def _digests(config: Config, settings_of: Callable[[str], object]) -> dict[str, str]:
    names = (OTHERS, *config.publishers, *(each.publisher or OTHERS for each in config.experiments.values()))
    return without_repeats({name: sha256(repr(settings_of(name)).encode()).hexdigest()[:16] for name in names})
