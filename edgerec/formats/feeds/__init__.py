"""RSS, Atom, JSON Feed and sitemaps as `article` events. The content decides the format."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from xml.etree.ElementTree import ParseError

from msgspec import DecodeError

from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent
from edgerec.domain.settings import FeedIds, Limits
from edgerec.formats.feeds.entry import Entry
from edgerec.formats.feeds.names import EntryNames
from edgerec.formats.feeds.sections import sections_by_folder
from edgerec.formats.native import parse_event


@dataclass
class Feed:
    events: list[AnyEvent] = field(default_factory=list)
    # For each entry that could not be used: its number, from 1, and why.
    problems: list[tuple[int, BadInput]] = field(default_factory=list)
    # The same for each field that was left out of an entry that could be used.
    bad_fields: list[tuple[int, BadInput]] = field(default_factory=list)


def parse_feed(
    data: bytes,
    publisher: str,
    ids: FeedIds,
    limits: Limits,
    content_type: str = "",
    url: str = "",
    *,
    zone: tzinfo = UTC,
) -> Feed:
    """Raises BadInput if it is no feed at all.

    `url` is what relative links are relative to, and `zone` is for dates that name none.
    """
    feed, entries = Feed(), list(_entries(data, content_type, url))
    names = EntryNames(entries, ids, limits.id_length)
    if not any(tag.strip() for entry in entries for tag in entry.categories):
        titled = [entry for entry in entries if entry.title]
        for entry, section in zip(titled, sections_by_folder([entry.url for entry in titled]), strict=True):
            entry.section = section
    for number, entry in enumerate(entries, start=1):
        dates, fault = entry.dates(zone)
        try:
            article, aliases = names.of(entry)
            needed = {"type": "article", "publisher": publisher, "article": article, "url": entry.url}
            event, faults = _event(needed, entry.fields(limits) | dates | {"aliases": aliases or None}, limits)
        except BadInput as error:
            feed.problems.append((number, error))
        else:
            feed.events.append(event)
            feed.bad_fields += [(number, each) for each in (fault, *faults) if each]
    return feed


def _event(
    needed: Mapping[str, object], optional: Mapping[str, object], limits: Limits
) -> tuple[AnyEvent, list[BadInput]]:
    """With the optional fields that are valid, and what is wrong with the others."""
    with suppress(BadInput):
        return parse_event({**needed, **optional}, limits), []
    event, kept, faults = parse_event(needed, limits), dict(needed), []
    for name, value in optional.items():
        try:
            event = parse_event(kept | {name: value}, limits)
            kept[name] = value
        except BadInput as error:
            faults.append(error)
    return event, faults


def _entries(data: bytes, content_type: str, url: str) -> Iterator[Entry]:
    """Each parser decodes the bytes itself. feedparser comes last, as it also takes XML that is not well-formed."""
    # A server with no feeds is spared their parsers' 3 MB.
    from edgerec.formats.feeds import json_feed, sitemap, syndication

    # Templates leave a mark and blank lines above the XML declaration, where XML allows nothing.
    data = data.removeprefix(BOM_UTF8).lstrip()
    if not data:
        raise BadInput("bad feed", "it is empty")
    try:
        return json_feed.entries(data, url)
    except (DecodeError, UnicodeError, RecursionError) as error:
        cause = str(error)
    try:
        return sitemap.entries(data)
    except (ParseError, ValueError, LookupError) as error:
        cause = cause if data.startswith((b"{", b"[")) else str(error)
    if (entries := syndication.entries(data, content_type, url)) is None:
        raise BadInput("bad feed", f"it is not RSS, Atom, JSON Feed or a sitemap, or is broken: {cause}")
    return entries
