"""Sitemaps, with Google's news and image extensions."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from edgerec.domain.errors import BadInput, quoted
from edgerec.formats.feeds.entry import Entry
from edgerec.formats.feeds.pictures import Picture, largest


def entries(data: bytes) -> Iterator[Entry]:
    """Raises ParseError, ValueError or LookupError if it is not a sitemap."""
    root = ElementTree.fromstring(data)
    name = root.tag.rpartition("}")[2]
    if name == "sitemapindex":
        raise BadInput("bad feed", "it is an index of sitemaps, which is not followed: name the sitemaps that it lists")
    if name != "urlset":
        raise ValueError(f"its root element is {quoted(name)}")
    return map(_entry, root.iterfind("{*}url"))


def _entry(url: Element) -> Entry:
    def text(*path: str) -> str | None:
        return url.findtext("/".join(f"{{*}}{step}" for step in path), "").strip() or None

    return Entry(
        url=text("loc"),
        title=text("news", "title"),
        image=largest(Picture(loc.text or "") for loc in url.iterfind("{*}image/{*}loc")),
        categories=(text("news", "keywords") or "").split(","),
        has_keywords=True,
        source=text("news", "publication", "name"),
        language=text("news", "publication", "language"),
        published=text("news", "publication_date"),
        modified=text("lastmod"),
    )


def listed_sitemaps(data: bytes) -> list[str]:
    """Empty unless it is an index of sitemaps."""
    with suppress(ElementTree.ParseError, ValueError, LookupError):
        root = ElementTree.fromstring(data.removeprefix(BOM_UTF8).lstrip())
        return [loc.text.strip() for loc in root.iterfind("{*}sitemap/{*}loc") if loc.text]
    return []
