"""A reader with several ids."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from edgerec.domain.events import AnyEvent, Credit, Merge, ReaderEvent, Served


def reader_of(event: AnyEvent) -> str | None:
    if isinstance(event, Served):
        return event.request.reader
    return event.reader if isinstance(event, ReaderEvent | Credit) else None


def under_kept_id(event: AnyEvent, kept_ids: Mapping[str | None, str]) -> AnyEvent:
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
