"""Times as people and spreadsheets write them. Nothing is guessed: a doubtful one is refused."""

import re
from datetime import datetime
from functools import lru_cache

from dateutil import parser

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.times import SECOND, from_datetime, parse_time
from edgerec.formats.capture.reading import DateOrder, ReadOptions

TIME_FIELDS = ("time", "published_at", "expires_at")

_LONGEST = 80
# As epoch times these would pass for the 1970s or the 2600s.
_COMPACT_DATE = re.compile(r"20[0-9]{2}[01][0-9][0-3][0-9]([0-9]{4}|[0-9]{6})?")
_SPREADSHEET_DAYS = re.compile(r"[345][0-9]{4}([.,][0-9]+)?")
_ONLY_A_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]*")
_NUMERIC_DATE = re.compile(r"(?<![0-9:./-])([0-9]{1,2})([./-]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})(?![0-9])")
# dateutil reads GMT+2 as POSIX does, two hours behind, which is not what people mean.
_ZONE_BEFORE_OFFSET = re.compile(r"(GMT|UTC)(?=[-+][0-9])")
# dateutil fills missing parts from a default, so a date is whole if two defaults give the same.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))


def read_time(text: str, options: ReadOptions) -> int:
    if _SPREADSHEET_DAYS.fullmatch(text):
        raise _bad_time(text, "looks like a spreadsheet's day number: format the column as a date and time")
    if _COMPACT_DATE.fullmatch(text):
        return _spelled_out(text, options)
    try:
        return parse_time(text, options.timezone)
    except BadInput:
        if len(text) > _LONGEST or _ONLY_A_NUMBER.fullmatch(text):
            raise
    return _spelled_out(text, options)


def with_times_read(fields: dict[str, object], options: ReadOptions) -> dict[str, object]:
    """Rewrites an event's times, in place, as native JSON would have them."""
    for name in TIME_FIELDS:
        if isinstance(text := fields.get(name), str):
            fields[name] = _as_epoch(read_time(text.strip(), options)) if text.strip() else None
    return fields


def _as_epoch(time: int) -> float:
    """Milliseconds before 1973 would be taken for seconds, so those are given as seconds."""
    return time if parse_time(time) == time else time / SECOND


def _spelled_out(text: str, options: ReadOptions) -> int:
    return from_datetime(_moment(text, options.date_order), options.timezone)


@lru_cache(maxsize=1024)
def _moment(text: str, order: DateOrder | None) -> datetime:
    plain = _NUMERIC_DATE.sub(lambda date: _year_first(date, order), _ZONE_BEFORE_OFFSET.sub("", text))
    try:
        one, other = (parser.parse(plain, default=day, tzinfos=_stated_offset) for day in _DEFAULTS)
        one.utcoffset()  # Raises for an offset of a day or more.
    except (ValueError, ArithmeticError):
        raise _bad_time(text, "is not a time: use ISO 8601, or epoch milliseconds or seconds") from None
    if one != other:
        raise _bad_time(text, "lacks a year, a month or a day")
    return one


def _year_first(date: re.Match[str], order: DateOrder | None) -> str:
    first, second, year = int(date[1]), int(date[3]), date[4]
    if order is None:
        # With a short year, 17-10-01 could also start with the year.
        if len(year) == 2 or (first != second and max(first, second) <= 12):
            reason = f"{quoted(date.string)} is ambiguous: give --date-order day-first or month-first"
            raise BadInput("ambiguous date", reason)
        order = "day-first" if first > 12 else "month-first"
    day, month = (first, second) if order == "day-first" else (second, first)
    if month > 12:
        raise _bad_time(date.string, f"is not a {order} date (see --date-order)")
    return f"{year if len(year) == 4 else '20' + year}-{month:02}-{day:02}"


def _stated_offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise _bad_time(name, "can mean several time zones: write an offset, or drop it and give --timezone")
    return offset


def _bad_time(text: str, why: str) -> BadInput:
    return BadInput("bad time", f"{quoted(text)} {why}")
