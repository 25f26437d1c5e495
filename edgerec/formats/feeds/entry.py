"""One entry of a feed, whatever the format."""

import re
from dataclasses import dataclass, field

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.settings import Limits
from edgerec.domain.times import iso
from edgerec.formats.dates import parse_date
from edgerec.text import strip_html


@dataclass
class Entry:
    id: str | None = None
    url: str | None = None
    title: str | None = None
    html: str | None = None
    image: str | None = None
    categories: list[str] = field(default_factory=list)
    source: str | None = None
    language: str | None = None
    # As the feed writes them.
    published: str | None = None
    modified: str | None = None

    def fields(self, limits: Limits) -> dict[str, object]:
        """As in a native event. A sender cannot shorten a feed, so what is too long is cut and not refused."""
        tags = [tag for tag in map(str.strip, self.categories) if 0 < len(tag) <= limits.id_length]
        title = " ".join((self.title or "").split())[: limits.label_length]
        return {
            "title": title or None,
            "text": strip_html((self.html or "")[: limits.text_length]) or None,
            "url": self.url,
            "image": self.image if len(self.image or "") <= limits.label_length else None,
            # Several are labels; only a lone one is surely the section.
            "category": tags[0] if len(tags) == 1 else None,
            "tags": tags[: limits.list_length] or None,
            "source": " ".join((self.source or "").split())[: limits.id_length],
            "language": self.language,
            "published_at": _date(self.published) if self.published else None,
            # A change says only that the article existed by then.
            "seen_at": _date(self.modified) if self.modified and not self.published else None,
        }


def _date(text: str) -> str:
    text = text.strip()
    # A sitemap may give only a year or a month.
    whole = f"{text}-01-01"[:10] if re.fullmatch(r"[0-9]{4}(-[0-9]{2})?", text) else text
    try:
        return iso(parse_date(whole, zone_names=True))
    except (BadInput, OverflowError):
        # The parser's advice names options that feeds do not have.
        reason = f"{quoted(text)} is not an unambiguous date with a known zone: use RFC 822 or ISO 8601"
        raise BadInput("bad time", reason) from None
