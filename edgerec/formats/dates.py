"""Parses times as people, spreadsheets and feeds write them. A doubtful one is refused, never guessed."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Literal

from dateutil import parser

from edgerec.domain.errors import BadInput, quoted
from edgerec.domain.times import from_datetime, parse_time

DateOrder = Literal["day-first", "month-first"]

# The kind of BadInput for a date whose day and month may be the other way round.
DOUBTFUL_ORDER = "ambiguous date"

_LONGEST = 80
_MICROSECONDS = re.compile(r"[1-9][0-9]{15}")
_LOG_TIME = re.compile(r"([0-9]{2})/([A-Z][a-z]{2})/([0-9]{4}):([0-9:]{8}) ?([-+][0-9]{4})?")
_ISO_DATE_AND_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9]{2}:[0-9:.]+)?")
# As epoch times these would pass for the 1970s or the 2600s.
_COMPACT_DATE = re.compile(r"20[0-9]{2}[01][0-9][0-3][0-9]([0-9]{4}|[0-9]{6})?")
_SPREADSHEET_DAYS = re.compile(r"[345][0-9]{4}([.,][0-9]+)?")
_ONLY_A_NUMBER = re.compile(r"[-+]?[0-9]*[.,]?[0-9]*")
_NUMERIC_DATE = re.compile(r"(?<![0-9:./-])([0-9]{1,2})([./-]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})(?![0-9])")
# A weekday in any language, but not the month of "May, 5 2020".
_WEEKDAY = re.compile(r"^[^\W\d]+\.?,(?! *[0-9]+,? +[0-9]{4})")
# dateutil reads GMT+2 as POSIX does, two hours behind, which is not what people mean.
_ZONE_BEFORE_OFFSET = re.compile(r"(GMT|UTC?)(?=[-+][0-9])")
# dateutil fills missing parts from a default, so a date is whole if two defaults give the same.
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))
# Some sites write an RSS date in their own language.
_MONTHS = {
    "Jan": "ene gen janv", "Feb": "fev fév févr", "Mar": "mär mrz mars", "Apr": "abr avr", "May": "mai mag",
    "Jun": "juin giu", "Jul": "juil lug", "Aug": "ago août", "Sep": "set sept", "Oct": "okt out ott",
    "Dec": "dez dic déc",
}  # fmt: skip
_ENGLISH = {spelling: month for month, spellings in _MONTHS.items() for spelling in spellings.split()}
_MONTH_NUMBERS = {names[0]: number for number, names in enumerate(parser.parserinfo.MONTHS, 1)}
# Hours ahead of UTC: the names of RFC 822, and others that feeds use.
_ZONE_NAMES = {
    "UT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
    "WET": 0, "BST": 1, "WEST": 1, "CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3,
    "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3,
}  # fmt: skip


def parse_date(text: str, zone: tzinfo = UTC, order: DateOrder | None = None, *, zone_names: bool = False) -> int:
    """Epoch milliseconds. `zone` is for text that names none.

    `zone_names` admits abbreviations such as CST, which RSS defines and which elsewhere can mean several zones.
    """
    text = text.strip()
    if _MICROSECONDS.fullmatch(text):
        return int(text) // 1000
    # Web servers and BigQuery write these on every row, and dateutil is too slow for that.
    if (logged := _LOG_TIME.fullmatch(text)) and (month := _MONTH_NUMBERS.get(logged[2])):
        return parse_time(f"{logged[3]}-{month:02}-{logged[1]}T{logged[4]}{logged[5] or ''}", zone)
    if text.endswith(" UTC") and _ISO_DATE_AND_TIME.fullmatch(text[:-4]):
        return parse_time(text[:-4], UTC)
    if _SPREADSHEET_DAYS.fullmatch(text):
        raise _bad_time(text, "looks like a spreadsheet's day number: format the column as a date and time")
    if not _COMPACT_DATE.fullmatch(text):
        try:
            return parse_time(text, zone)
        except BadInput:
            if len(text) > _LONGEST or _ONLY_A_NUMBER.fullmatch(text):
                raise
    return from_datetime(_spelled_out(text, order, zone_names), zone)


@lru_cache(maxsize=1024)
def _spelled_out(text: str, order: DateOrder | None, zone_names: bool) -> datetime:
    def offset(name: str | None, stated: int | None) -> int | None:
        if not name or stated is not None:
            return stated
        if zone_names and name in _ZONE_NAMES:
            return _ZONE_NAMES[name] * 3600
        raise _bad_time(name, "can mean several time zones: write an offset, or drop it and give --timezone")

    plain = _NUMERIC_DATE.sub(lambda date: _year_first(date, order), _ZONE_BEFORE_OFFSET.sub("", text))
    if _ISO_DATE_AND_TIME.fullmatch(plain):
        with suppress(ValueError):
            return datetime.fromisoformat(plain)
    plain = re.sub(r"([^\W\d]+)\.?", lambda word: _ENGLISH.get(word[1].lower(), word[0]), _WEEKDAY.sub("", plain))
    try:
        one, other = (parser.parse(plain, default=day, tzinfos=offset) for day in _DEFAULTS)
        one.utcoffset()  # Raises for an offset of a day or more.
    except (ValueError, ArithmeticError):
        raise _bad_time(text, "is not a time: use ISO 8601, or epoch milliseconds or seconds") from None
    if one != other:
        raise _bad_time(text, "lacks a year, a month or a day")
    return one


def _year_first(date: re.Match[str], order: DateOrder | None) -> str:
    first, is_dotted, second, year = int(date[1]), date[2] == ".", int(date[3]), date[4]
    if order is None:
        # With a short year, 17-10-01 could also start with the year.
        if len(year) == 2 or (not is_dotted and first != second and max(first, second) <= 12):
            reason = f"{quoted(date.string)} is ambiguous: give --date-order day-first or month-first"
            raise BadInput(DOUBTFUL_ORDER, reason)
        order = "day-first" if is_dotted or first > 12 else "month-first"
    day, month = (first, second) if order == "day-first" else (second, first)
    if month > 12:
        kind = DOUBTFUL_ORDER if day <= 12 and month <= 31 else "bad time"
        raise BadInput(kind, f"{quoted(date.string)} is not a {order} date (see --date-order)")
    return f"{year if len(year) == 4 else '20' + year}-{month:02}-{day:02}"


def _bad_time(text: str, why: str) -> BadInput:
    return BadInput("bad time", f"{quoted(text)} {why}")
