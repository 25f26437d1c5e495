"""RSS and Atom, by feedparser."""

import io
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin
from xml.sax import SAXException

import feedparser

from edgerec.domain.errors import BadInput
from edgerec.formats.feeds.entry import Entry
from edgerec.text import strip_html


def entries(data: bytes, content_type: str, url: str) -> Iterator[Entry] | None:
    """None if it is neither."""
    # With no charset at all, feedparser would put UTF-8 before a byte-order mark.
    headers = {"content-type": content_type if "charset" in content_type else "application/xml; charset=unknown-8bit"}
    try:
        # A stream, since feedparser would take bare text for a file's name or an address.
        parsed = feedparser.parse(
            io.BytesIO(data), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except (ValueError, OverflowError, LookupError, AssertionError) as error:
        raise BadInput("bad feed", f"the feed cannot be parsed: {error}") from None
    if not parsed.get("version"):
        return None
    is_cut_off = not data.rstrip(b"\0 \t\r\n").endswith(b">") or not parsed.entries
    if isinstance(parsed.get("bozo_exception"), SAXException) and is_cut_off:
        raise BadInput("bad feed", f"the XML is cut off or broken: {parsed.bozo_exception}")
    return (_entry(item, parsed.feed, url or parsed.feed.get("link", "")) for item in parsed.entries)


def _entry(item: Any, feed: Any, base: str) -> Entry:
    # A plain dict, as feedparser's own answers "updated" with "published".
    item = dict(item.items())
    title, detail = item.get("title"), item.get("title_detail", {})
    bodies = [content.get("value", "") for content in item.get("content", ())]
    media = [*item.get("media_content", ()), *item.get("media_thumbnail", ()), *item.get("links", ())]
    images = (each.get("url") or each.get("href") for each in media if _is_image(each))
    return Entry(
        id=item.get("id"),
        url=_absolute(item.get("link"), base),
        title=strip_html(title) if title and "html" in detail.get("type", "") else title,
        html=max([item.get("summary", ""), *bodies], key=len),
        image=_absolute(next(filter(None, images), None), base),
        categories=[tag.get("term") or "" for tag in item.get("tags", ())],
        source=item.get("source", {}).get("title") or feed.get("title"),
        language=detail.get("language") or feed.get("language"),
        published=item.get("published"),
        modified=item.get("updated"),
    )


def _is_image(media: Any) -> bool:
    kind: str = media.get("type") or media.get("medium") or ("" if "href" in media else "image")
    return kind.startswith("image")


def _absolute(link: str | None, base: str) -> str | None:
    try:
        return urljoin(base, link.strip()) if link else None
    except ValueError:
        return None
