"""Inside edgerec every time is whole milliseconds since the epoch, and every span is milliseconds."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache, lru_cache, partial

from edgerec.domain.errors import BadInput, quoted

SECOND = 1000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

# How far a sender's clock may run ahead of ours.
MAX_SKEW = 5 * MINUTE
# How far back a request may ask for the most read.
LONGEST_WINDOW = 7 * DAY
# Logs that are grouped by visit run days out of order, as a visit can last that long.
REORDER_WINDOW = 7 * DAY

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}
_NUMBER = re.compile(r"[0-9]{1,20}(\.[0-9]{1,20})?")
# Read as milliseconds this is 1973, and as seconds the year 5138, so it tells the two apart.
LEAST_MILLISECONDS = 10**11
YEAR_9000 = 221_845_392_000_000


def parse_time(value: object, zone: tzinfo = UTC) -> int:
    """Epoch seconds, epoch milliseconds or ISO 8601. `zone` is for text that names none."""
    if isinstance(value, str):
        # Four or eight digits are a year or a date, and not a moment in 1970.
        if not _NUMBER.fullmatch(value) or len(value) in (4, 8):
            return _parse_iso(value, zone)
        value = float(value)
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < YEAR_9000:
        return round(value if value >= LEAST_MILLISECONDS else value * SECOND)
    raise _not_a_time(value)


def _parse_iso(text: str, zone: tzinfo) -> int:
    try:
        time = from_datetime(datetime.fromisoformat(text), zone)
    except ValueError:
        raise _not_a_time(text) from None
    if abs(time) >= YEAR_9000 or time < -400 * 365 * DAY:
        raise _not_a_time(text)
    return time


def _not_a_time(value: object) -> BadInput:
    return BadInput("bad time", f"{quoted(value)} is not a time: use epoch milliseconds or seconds, or ISO 8601")


def from_datetime(moment: datetime, zone: tzinfo = UTC) -> int:
    return ((moment if moment.tzinfo else moment.replace(tzinfo=zone)) - _EPOCH) // _MILLISECOND


def to_datetime(time: int, zone: tzinfo = UTC) -> datetime:
    return (_EPOCH + time * _MILLISECOND).astimezone(zone)


def iso(time: int, zone: tzinfo = UTC) -> str:
    return to_datetime(time, zone).isoformat(timespec="milliseconds" if time % SECOND else "seconds")


@cache
def iso_in(zone: tzinfo) -> Callable[[int], str]:
    """For times that recur, such as the dates of the articles on offer."""
    return lru_cache(maxsize=4096)(partial(iso, zone=zone))


class Span(int):
    """A length of time that people write as `90s`, `15m`, `72h` or `14d`."""

    @classmethod
    def parse(cls, text: object) -> "Span":
        match = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([smhd])", str(text))
        if not match or float(match[1]) * _UNITS[match[2]] < 1:
            raise ValueError(f'{quoted(text)} is not a length of time such as "90s", "15m", "72h" or "14d"')
        return cls(float(match[1]) * _UNITS[match[2]])

    def __str__(self) -> str:
        whole = (f"{self // size}{unit}" for unit, size in _UNITS.items() if self % size == 0)
        return next(whole, f"{self / SECOND:g}s")
