"""JSON Feed, versions 1 and 1.1. A field of the wrong type counts as absent."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from edgerec.formats.feeds.entry import Entry, absolute, picture_of, site_of
from edgerec.formats.feeds.pictures import Picture, largest

_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\ud800-\udfff]")


def entries(data: bytes, url: str) -> Iterator[Entry]:
    """Raises DecodeError, UnicodeError or RecursionError if it is not a JSON Feed."""
    feed = _decoded(data.decode(json.detect_encoding(data)))
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise msgspec.DecodeError("it has no list of `items`")
    return (_entry(item if isinstance(item, dict) else {}, feed, url) for item in feed["items"])


def _decoded(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError as error:
        # The standard parser also takes half an emoji, NaN and a line break in a string, but explains less.
        try:
            return json.loads(text, strict=False)
        except ValueError:
            raise error from None


def _entry(item: dict[str, Any], feed: dict[str, Any], url: str) -> Entry:
    home = _text(feed, "home_page_url") or _text(feed, "feed_url")
    link = absolute(_text(item, "url"), url or home)
    base, markup = link or url or home, _text(item, "content_html")
    summary, tags = html.escape(_text(item, "summary")), item.get("tags")
    stated = largest([Picture(_text(item, "image"))]) or largest([Picture(_text(item, "banner_image"))])
    attached = [each for each in _list(item.get("attachments")) if _text(each, "mime_type").startswith("image/")]
    return Entry(
        id=str(item["id"]) if type(item.get("id")) in (int, float) else _text(item, "id"),
        url=link,
        title=_text(item, "title"),
        html=markup or html.escape(_text(item, "content_text")) or summary,
        summary=summary,
        authors=_authors(item) or _authors(feed),
        image=absolute(stated, base) or picture_of([Picture(_text(each, "url")) for each in attached], markup, base),
        categories=_string(tags).split(",") if isinstance(tags, str) else [*map(_string, _list(tags))],
        source=_text(feed, "title"),
        language=_text(item, "language") or _text(feed, "language"),
        home=home or site_of(_text(item, "url")),
        published=_date(item, "date_published"),
        modified=_date(item, "date_modified"),
    )


def _authors(holder: dict[str, Any]) -> list[str]:
    authors = _list(holder.get("authors") or holder.get("author"))
    return [name for author in authors if (name := _string(author) or _text(author, "name"))]


def _date(item: dict[str, Any], name: str) -> str:
    return str(item[name]) if type(item.get(name)) is int else _text(item, name)


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(holder: object, name: str) -> str:
    return _string(holder.get(name)) if isinstance(holder, dict) else ""


def _string(value: object) -> str:
    """Without control codes, or lone surrogates, which could not be saved."""
    return _UNPRINTABLE.sub("", value).strip() if isinstance(value, str) else ""
