"""RSS and Atom, by feedparser."""

import io
import re
from collections.abc import Iterator
from typing import Any
from xml.sax import SAXException

import feedparser
from feedparser.encodings import convert_to_utf8  # type: ignore[import-untyped]

from edgerec.domain.errors import BadInput
from edgerec.formats.feeds.entry import Entry, absolute, picture_of, site_of
from edgerec.formats.feeds.pictures import FULL, THUMBNAIL, Picture
from edgerec.text import strip_html

# feedparser takes `dc:date` for a date of change and a picture's caption for the entry's text, unless they are renamed.
_MISREAD = re.compile(rb"(</?(?:dc:date|media:description))(?:\s[^<>]*?)?(/?>)")
_is_recording = re.compile(r"\.(mp[34]|m4[av]|m3u8|mov|og[gv]|webm)(\?|$)", re.I).search
_REFERENCE = re.compile(rb"&#(?:[xX]([0-9a-fA-F]{4,20})|([0-9]{5,20}));")


def entries(data: bytes, content_type: str, url: str) -> Iterator[Entry] | None:
    """None if it is neither."""
    # With no charset at all, feedparser would put UTF-8 before a byte-order mark.
    headers = {"content-type": content_type if "charset" in content_type else "application/xml; charset=unknown-8bit"}
    try:
        text = _REFERENCE.sub(_if_a_character, _MISREAD.sub(rb"\1_own\2", convert_to_utf8(headers, data, {})))
        # A stream, since feedparser would take bare text for a file's name or an address.
        parsed = feedparser.parse(
            io.BytesIO(text),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except (ValueError, OverflowError, LookupError, AssertionError) as error:
        raise BadInput("bad feed", f"the feed cannot be parsed: {error}") from None
    if not parsed.get("version"):
        return None
    is_cut_off = not data.rstrip(b"\0 \t\r\n").endswith(b">") or not parsed.entries
    if isinstance(parsed.get("bozo_exception"), SAXException) and is_cut_off:
        raise BadInput("bad feed", f"the XML is cut off or broken: {parsed.bozo_exception}")
    # Only in Atom do entries inherit the feed's author. RSS names its managing editor there.
    authors = _authors(parsed.feed) if parsed.version.startswith("atom") else []
    return (_entry(item, parsed.feed, url or parsed.feed.get("link", ""), authors) for item in parsed.entries)


def _if_a_character(reference: re.Match[bytes]) -> bytes:
    """One reference to half an emoji would stop feedparser."""
    code = int(reference[1], 16) if reference[1] else int(reference[2])
    return b"" if 0xD800 <= code <= 0xDFFF or code > 0x10FFFF else reference[0]


def _entry(item: Any, feed: Any, base: str, feed_authors: list[str]) -> Entry:
    # A plain dict, as feedparser's own answers "updated" with "published".
    item = dict(item.items())
    title, detail = item.get("title"), item.get("title_detail", {})
    summary, bodies = item.get("summary", ""), [content.get("value", "") for content in item.get("content", ())]
    given = item.get("link") or ""
    # feedparser takes any guid for the link of an entry that has none.
    link = absolute(given, base) if "/" in given or given != item.get("id") else None
    return Entry(
        id=item.get("id"),
        url=link,
        title=strip_html(title) if title and ("html" in detail.get("type", "") or "<![CDATA[" in title) else title,
        html=max([summary, *bodies], key=len),
        summary=summary,
        authors=_authors(item) or feed_authors,
        image=picture_of([*_pictures(item)], " ".join([summary, *bodies]), link or base),
        categories=[tag.get("term") or "" for tag in item.get("tags", ())],
        source=item.get("source", {}).get("title") or feed.get("title"),
        language=item.get("language") or detail.get("language") or feed.get("language"),
        home=feed.get("link") or site_of(given),
        published=item.get("published") or item.get("dc_date_own"),
        modified=item.get("updated"),
    )


def _authors(holder: Any) -> list[str]:
    """feedparser leaves the end of a long top-level domain in the name, so the two are joined again."""
    authors = [author for author in holder.get("authors", ()) if author]
    if len(authors) < 2:
        return [*filter(None, [holder.get("author")])]
    pairs = [(author.get("email", ""), author.get("name", "")) for author in authors]
    return [email + name if name[:1].islower() else name for email, name in pairs]


def _pictures(item: dict[str, Any]) -> Iterator[Picture]:
    for name, assumed in (("media_content", FULL), ("links", FULL), ("media_thumbnail", THUMBNAIL)):
        for media in item.get(name, ()):
            url = media.get("url") or media.get("href") or ""
            kind = media.get("type") or media.get("medium") or ("video" if _is_recording(url) else "")
            if (kind or ("" if name == "links" else "image")).startswith("image"):
                yield Picture(url, media.get("width"), media.get("height"), assumed)
