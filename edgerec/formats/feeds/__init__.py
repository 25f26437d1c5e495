"""RSS, Atom, JSON Feed and sitemaps as `article` events. The content decides the format."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import ParseError

from msgspec import DecodeError

from edgerec.catalogue.addresses import without_tracking
from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.events import AnyEvent
from edgerec.domain.settings import FeedIds, Limits
from edgerec.formats.feeds import json_feed, sitemap, syndication
from edgerec.formats.feeds.entry import Entry
from edgerec.formats.native import parse_event


@dataclass
class Feed:
    events: list[AnyEvent] = field(default_factory=list)
    # For each entry that could not be used: its number, from 1, and why.
    problems: list[tuple[int, BadInput]] = field(default_factory=list)


def parse_feed(
    data: bytes, publisher: str, ids: FeedIds, limits: Limits, content_type: str = "", url: str = ""
) -> Feed:
    """Raises BadInput if it is no feed at all. `url` is what relative links are relative to."""
    feed, pattern = Feed(), re.compile(ids.id_pattern) if ids.id_pattern else None
    for number, entry in enumerate(_entries(data, content_type, url), start=1):
        try:
            fields = entry.fields(limits) | {"type": "article", "publisher": publisher}
            feed.events.append(parse_event(fields | {"article": _article_id(entry, ids, pattern)}, limits))
        except BadInput as error:
            feed.problems.append((number, error))
    return feed


def _entries(data: bytes, content_type: str, url: str) -> Iterator[Entry]:
    """Each parser decodes the bytes itself. feedparser comes last, as it also takes XML that is not well-formed."""
    # Templates leave a mark and blank lines above the XML declaration, where XML allows nothing.
    data = data.removeprefix(BOM_UTF8).lstrip()
    if not data:
        raise BadInput("bad feed", "it is empty")
    try:
        return json_feed.entries(data)
    except (DecodeError, UnicodeError, RecursionError) as error:
        causes = f"as JSON: {error}"
    try:
        return sitemap.entries(data)
    except (ParseError, ValueError, LookupError) as error:
        causes += f"; as XML: {error}"
    if (entries := syndication.entries(data, content_type, url)) is None:
        raise BadInput("bad feed", f"it is not RSS, Atom, JSON Feed or a sitemap ({causes})")
    return entries


def _article_id(entry: Entry, ids: FeedIds, pattern: re.Pattern[str] | None) -> str:
    given = (entry.url if ids.id_from == "url" else entry.id) or entry.url or entry.id
    if not given:
        raise BadInput("no id", "the entry has neither an id nor a link")
    if pattern is None:
        # A sitemap and a feed must agree on it.
        return without_tracking(given) if given == entry.url else given
    found = pattern.search(given)
    if not found:
        raise BadInput("no id", f"id_pattern does not match {quoted(given, 120)}")
    return found[1 if pattern.groups else 0]
