"""Where events name a reader, and how they come to name another or none."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec.structs import replace

from edgerec.domain.events import AnyEvent, Credit, Merge, ReaderEvent, Served, ServedCounts
from edgerec.kernels.keys import key_of

E = TypeVar("E", bound=AnyEvent)
# A sender may have built these from the reader's id, and they tie one reader's events together.
_TELLING_FIELDS = ("reader", "request_id", "referrer", "region")
_is_key = re.compile(r"#[0-9a-f]{16}").fullmatch


def reader_of(event: AnyEvent) -> str | None:
    if isinstance(event, Served):
        return event.request.reader
    return event.reader if isinstance(event, ReaderEvent | Credit) else None


def ids_in(event: AnyEvent) -> list[str]:
    if isinstance(event, ServedCounts):
        return [reader for _, reader, _, _ in event.in_arms if reader]
    return list(filter(None, (reader_of(event), event.alias if isinstance(event, Merge) else None)))


def event_key(event_id: str) -> str:
    """What stands for an event's id in memory, as a sender may have built that from a reader's. It is its own key."""
    return event_id if _is_key(event_id) else f"#{key_of(event_id):016x}"


def anonymous(event: E) -> E:
    """It still counts, and a repeat of it is still a repeat."""
    if event.event_id:
        event = replace(event, event_id=event_key(event.event_id))
    if isinstance(event, Merge):
        return replace(event, reader="", alias="")
    if isinstance(event, ServedCounts):
        return replace(event, in_arms=[(arm, None, page, time) for arm, _, page, time in event.in_arms])
    if isinstance(event, Served):
        event = replace(event, request=replace(event.request, reader=None, referrer=None, region=None))
    return replace(event, **{name: None for name in _TELLING_FIELDS if hasattr(event, name)})


def under_kept_id(event: E, kept_ids: Mapping[str | None, str]) -> E:
    if (kept := kept_ids.get(reader_of(event))) is None:
        return event
    if isinstance(event, Served):
        return replace(event, request=replace(event.request, reader=kept))
    return replace(event, reader=kept)


def linked_ids(ids: Iterable[str], merges: Iterable[Merge]) -> set[str]:
    """These ids, and all that a chain of merges joins to them. A journal may know more of those than memory."""
    links = defaultdict[str, list[str]](list)
    for merge in merges:
        links[merge.reader].append(merge.alias)
        links[merge.alias].append(merge.reader)
    found = list(ids)
    for id in found:
        found += links.pop(id, ())
    return set(found)
