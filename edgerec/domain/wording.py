"""Times, spans, counts and lists as people write them."""

from collections.abc import Iterable, Sequence
from datetime import tzinfo
from difflib import get_close_matches

from edgerec.domain.times import DAY, HOUR, MINUTE, SECOND, to_datetime

_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def nearest(name: str, names: Iterable[str]) -> str:
    """By their first 40 characters, as comparing is quadratic. There must be one."""
    by_start = {each[:40]: each for each in names}
    return by_start[get_close_matches(name[:40], by_start, n=1, cutoff=0)[0]]


def ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def duration(span: float) -> str:
    """Rounded to the largest unit that it holds twice, or exactly."""
    for size, unit in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")):
        if span >= 2 * size or span == size:
            return counted(round(span / size), unit)
    return counted(round(span / SECOND), "second")


def moment(time: int, now: int, zone: tzinfo) -> str:
    """Such as "18:00 today" or "09:30 on 3 October"."""
    then, today = to_datetime(time, zone), to_datetime(now, zone).date()
    date = f"on {then.day} {then:%B}" + ("" if then.year == today.year else f" {then.year}")
    return f"{then:%H:%M} {_NEAR_DAYS.get((then.date() - today).days, date)}"
