"""Which settings a running server can take up, and which the saved state depends on."""

from collections.abc import Collection
from typing import TypeVar

from msgspec.structs import asdict, replace

from edgerec.domain.settings import Config, PublisherSettings, Section

S = TypeVar("S", bound=Section)
OF_THE_SERVER = ("browser_rate", "trusted_proxies", "client_ip_header")
# None of these changes how an event is counted, but for whether there are any origins.
OF_ACCESS = ("read_key", "write_key", "editor_keys", "origins", "browser_votes")
OF_PAGE_READING = ("read_pages", "page_rate", "recheck_every")
OF_LOOKUPS = ("strategy", "fresh_for", "still_read", "sections", "explore", "tag_weights")
OF_A_PUBLISHER = (*OF_ACCESS, *OF_PAGE_READING, *OF_LOOKUPS, "stale_after")
_USUAL = PublisherSettings()


def reloaded(running: Config, wanted: Config, with_state: Collection[str]) -> tuple[Config, list[str]]:
    """As much of `wanted` as can be had without a restart, and the names of the settings that cannot.

    A publisher that has no state yet takes all its settings.
    """
    waiting = list[str]()

    def merged(place: str, old: S, new: S, live: Collection[str] = ()) -> S:
        held = {name: value for name, value in asdict(old).items() if name not in live and value != getattr(new, name)}
        waiting.extend(f"{place}.{name}" for name in held)
        return replace(new, **held)

    config = replace(
        wanted,
        server=merged("server", running.server, wanted.server, OF_THE_SERVER),
        storage=merged("storage", running.storage, wanted.storage),
        log=merged("log", running.log, wanted.log),
        limits=merged("limits", running.limits, wanted.limits),
        defaults=merged("defaults", running.defaults, wanted.defaults, OF_A_PUBLISHER),
    )
    publishers = dict(wanted.publishers)
    for name in filter(with_state.__contains__, running.publishers | wanted.publishers):
        publishers[name] = merged(f"publishers.{name}", running.of(name), wanted.of(name), OF_A_PUBLISHER)
        if name not in wanted.publishers and publishers[name] == config.defaults:
            del publishers[name]
    return replace(config, publishers=publishers), waiting


def without(settings: PublisherSettings, names: Collection[str]) -> PublisherSettings:
    return replace(settings, **{name: getattr(_USUAL, name) for name in names})


def of_the_state(config: Config, publisher: str) -> tuple[object, ...]:
    """All that decides what a publisher's events make of its state."""
    settings = config.of(publisher)
    # Only where pages may ask does the state know how many readers a count is from.
    return without(settings, OF_A_PUBLISHER), bool(settings.origins), config.experiments_of(publisher)
