"""Sitemaps, with Google's news and image extensions."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from edgerec.domain.errors import BadInput
from edgerec.formats.feeds.entry import Entry


def entries(data: bytes) -> Iterator[Entry]:
    try:
        root = ElementTree.fromstring(data)
    except (ParseError, ValueError, LookupError) as error:
        raise BadInput("bad feed", f"the sitemap is not valid XML: {error}") from None
    if root.tag.endswith("sitemapindex"):
        raise BadInput("bad feed", "it is an index of sitemaps, which is not followed: name the sitemaps that it lists")
    return map(_entry, root.iterfind("{*}url"))


def _entry(url: Element) -> Entry:
    def text(*path: str) -> str | None:
        return url.findtext("/".join(f"{{*}}{step}" for step in path), "").strip() or None

    return Entry(
        url=text("loc"),
        title=text("news", "title"),
        image=text("image", "loc"),
        categories=(text("news", "keywords") or "").split(","),
        source=text("news", "publication", "name"),
        language=text("news", "publication", "language"),
        published=text("news", "publication_date"),
        modified=text("lastmod"),
    )
