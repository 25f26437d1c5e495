"""One entry of a feed, whatever the format."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from dateutil import parser

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.settings import Limits
from edgerec.domain.times import from_datetime, iso, parse_time
from edgerec.text import strip_html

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
_ZONES = {
    "UT": 0,
    "WET": 0,
    "BST": 1,
    "WEST": 1,
    "CET": 1,
    "MEZ": 1,
    "CEST": 2,
    "MESZ": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
}
_ZONES |= {"JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_WEEKDAY = re.compile(r"^[^\W\d]+\.?,")
_NO_DATE = datetime(1000, 1, 1)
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
    text = text.strip()
    if re.fullmatch(r"[0-9]{4}(-[0-9]{2}){0,2}([T ].*)?", text):
        # A sitemap may give only a year or a month.
        return iso(parse_time(text if len(text) >= 10 else f"{text}-01-01"[:10]))
    english = re.sub(
        r"[^\W\d]+\.?", lambda word: _ENGLISH.get(word[0].lower().rstrip("."), word[0]), _WEEKDAY.sub("", text)
    )
    # In GMT+1 the library would read the sign as POSIX does, which is the other way round.
    english = re.sub(r"\b(GMT|UTC?)(?=[+-])", "", english)
    try:
        moment = parser.parse(english, default=_NO_DATE, tzinfos=_zone)
        if moment.year > _NO_DATE.year:
            return iso(from_datetime(moment))
    except (ValueError, OverflowError, ArithmeticError):
        pass
    raise BadInput("bad time", f"{quoted(text)} is not a date with a known zone")


def _zone(name: str | None, offset: int | None) -> int:
    """In seconds. An unknown name is an error: taken as UTC, it could put breaking news under embargo."""
    if offset is None and name and name not in _ZONES:
        raise ValueError(name)
    return round(_ZONES.get(name or "", 0) * 3600) if offset is None else offset
