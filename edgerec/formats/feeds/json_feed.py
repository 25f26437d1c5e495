"""JSON Feed, versions 1 and 1.1."""

import html
import json
from collections.abc import Iterator

import msgspec

from edgerec.formats.feeds.entry import Entry


class _Item(msgspec.Struct):
    id: str | int | None = None
    url: str | None = None
    title: str | None = None
    content_html: str | None = None
    content_text: str | None = None
    summary: str | None = None
    image: str | None = None
    banner_image: str | None = None
    tags: list[str] | None = None
    language: str | None = None
    date_published: str | None = None
    date_modified: str | None = None


class _Feed(msgspec.Struct):
    items: list[_Item]
    title: str | None = None
    language: str | None = None


def entries(data: bytes) -> Iterator[Entry]:
    """Raises DecodeError, UnicodeError or RecursionError if it is not a JSON Feed."""
    feed = msgspec.json.decode(data.decode(json.detect_encoding(data)), type=_Feed)
    return (
        Entry(
            id=None if item.id is None else str(item.id),
            url=item.url,
            title=item.title,
            html=item.content_html or html.escape(item.content_text or item.summary or ""),
            image=item.image or item.banner_image,
            categories=item.tags or [],
            source=feed.title,
            language=item.language or feed.language,
            published=item.date_published,
            modified=item.date_modified,
        )
        for item in feed.items
    )
