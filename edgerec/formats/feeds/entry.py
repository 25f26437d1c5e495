"""One entry of a feed, whatever the format."""

import re
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime

from edgerec.config import Limits
from edgerec.errors import BadInput, quoted
from edgerec.text import strip_html
from edgerec.times import from_datetime, iso, parse_time

# Some sites write an RSS date in their own language.
_MONTHS = {
    "Jan": "ene gen janv",
    "Feb": "fev fév févr",
    "Mar": "mär mrz mars",
    "Apr": "abr avr",
    "May": "mai mag",
    "Jun": "juin giu",
    "Jul": "juil lug",
    "Aug": "ago août",
    "Sep": "set sept",
    "Oct": "okt out ott",
    "Dec": "dez dic déc",
}
_ENGLISH = {spelling: month for month, spellings in _MONTHS.items() for spelling in spellings.split()}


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
            "source": self.source and self.source.strip()[: limits.id_length],
            "language": self.language,
            "published_at": _date(self.published) if self.published else None,
            # A change says only that the article existed by then.
            "seen_at": _date(self.modified) if self.modified and not self.published else None,
        }


def _date(text: str) -> str:
    english = re.sub(r"[^\W\d]+\.?", lambda word: _ENGLISH.get(word[0].lower().rstrip("."), word[0]), text.strip())
    try:
        return iso(from_datetime(parsedate_to_datetime(english.rpartition(",")[2])))
    except (ValueError, OverflowError):
        try:
            return iso(parse_time(text.strip()))
        except BadInput:
            raise BadInput("bad time", f"{quoted(text)} is neither an RSS date nor ISO 8601") from None
