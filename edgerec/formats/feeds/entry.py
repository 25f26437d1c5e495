"""One entry of a feed, whatever the format."""

import re
from dataclasses import dataclass, field
from datetime import tzinfo
from urllib.parse import urljoin

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.settings import Limits
from edgerec.domain.times import DAY, iso
from edgerec.formats.dates import parse_date
from edgerec.formats.feeds import pictures, sections, teaser
from edgerec.text import strip_html


@dataclass
class Entry:
    id: str | None = None
    url: str | None = None
    title: str | None = None
    html: str | None = None
    # The feed's own short description, as HTML.
    summary: str | None = None
    authors: list[str] = field(default_factory=list)
    image: str | None = None
    categories: list[str] = field(default_factory=list)
    # Free labels: the first of them is no likelier to be the section than any other.
    has_keywords: bool = False
    # For an entry with no categories.
    section: str | None = None
    source: str | None = None
    language: str | None = None
    # The site that the feed itself says it belongs to, which is the same however the feed was fetched.
    home: str | None = None
    # As the feed writes them.
    published: str | None = None
    modified: str | None = None

    def fields(self, limits: Limits) -> dict[str, object]:
        """As in a native event. A sender cannot shorten a feed, so what is too long is cut and not refused."""
        tags = [tag for tag in dict.fromkeys(map(str.strip, self.categories)) if 0 < len(tag) <= limits.id_length]
        title = " ".join((self.title or "").split())[: limits.label_length]
        summary = teaser.summary_of(self.summary or "", title) or teaser.summary_of(self.html or "", title)
        return {
            "title": title or None,
            "summary": summary,
            "author": teaser.author_of(self.authors),
            "text": strip_html((self.html or "")[: limits.text_length]) or None,
            "image": self.image,
            "category": self._section(tags),
            "tags": tags[: limits.list_length] or None,
            "source": " ".join((self.source or "").split())[: limits.id_length],
            "language": self.language,
        }

    def dates(self, zone: tzinfo) -> tuple[dict[str, object], BadInput | None]:
        """The first date that can be read, as a field, and what was wrong with one before it."""
        fault = None
        # A change says only that the article existed by then.
        for name, text in (("published_at", self.published), ("seen_at", self.modified)):
            try:
                if text and text.strip():
                    return {name: _date(text.strip(), zone)}, fault
            except BadInput as error:
                fault = fault or error
        return {}, fault

    def _section(self, tags: list[str]) -> str | None:
        if len(tags) < 2:
            return tags[0] if tags else self.section
        return sections.section_among(tags, self.url) or (None if self.has_keywords else sections.first_telling(tags))


def absolute(link: str | None, base: str) -> str | None:
    try:
        return urljoin(base, link.strip()) if link and link.strip() else None
    except ValueError:
        return None


def site_of(link: str) -> str | None:
    found = re.match(r"https?://[^/?#]+", link.strip(), re.I)
    return found[0] if found else None


def picture_of(offered: list[pictures.Picture], html: str, base: str) -> str | None:
    return absolute(pictures.largest([*offered, *pictures.first_in(html)]), base)


def _date(text: str, zone: tzinfo) -> str:
    # A sitemap may give only a year or a month.
    whole = f"{text}-01-01"[:10] if re.fullmatch(r"[0-9]{4}(-[0-9]{2})?", text) else text
    try:
        # Templates write the first day of 1970, or of the year 1, for a date that is missing.
        if (time := parse_date(whole, zone, zone_names=True)) > DAY:
            return iso(time)
    except (BadInput, OverflowError, ValueError):
        pass
    # The parser's advice names options that feeds do not have.
    raise BadInput("bad time", f"{quoted(text)} is not an unambiguous date with a known zone: use RFC 822 or ISO 8601")
