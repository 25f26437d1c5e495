"""Turns the visits of Matomo's `Live.getLastVisitsDetails` into one record for each action."""

import re
from contextlib import suppress
from functools import lru_cache

from edgerec.domain.errors import BadInput
from edgerec.formats.capture.cells import read_cell
from edgerec.formats.capture.json_records import Record, Records

# The list in JSON, and its first column in a table, with headers that are translated and that are not.
ACTION_FIELDS = ("actionDetails", "url (actionDetails 0)", "actionDetails_0_url")
_ACTION_COLUMN = re.compile(
    r"(\w+) ?\(action ?Details ?([0-9]+)\)|action[ _]?Details[ _]([0-9]+)[ _](\w+)", re.IGNORECASE
)
# Every time zone is a whole number of these from UTC.
_ZONE_STEP_SECONDS = 900


def actions(visits: Records) -> Records:
    for number, visit in visits:
        listed = visit.pop("actionDetails", None)
        if listed is None:
            visit, listed = _from_columns(visit)
        listed = [action for action in listed if isinstance(action, dict)] if isinstance(listed, list) else []
        if not listed:
            yield number, visit | {"type": "visit with no action"}
        _move_to_utc(listed, visit)
        for action in listed:
            yield number, visit | action
            # Only the visit has a referrer. A later page's is taken to be the page before it.
            if action.get("type") == "action":
                visit["referrerUrl"] = action.get("url")


def _from_columns(row: Record) -> tuple[Record, list[Record]]:
    visit: Record = {}
    listed: dict[int, Record] = {}
    for header, cell in row.items():
        if place := _place(header):
            listed.setdefault(place[0], {})[place[1]] = cell
        else:
            visit[header] = cell
    return visit, [listed[index] for index in sorted(listed)]


@lru_cache(maxsize=2**15)
def _place(header: str) -> tuple[int, str] | None:
    found = _ACTION_COLUMN.fullmatch(header)
    return found and (int(found[2] or found[3]), (found[1] or found[4]).lower())


def _move_to_utc(listed: list[Record], visit: Record) -> None:
    """An action's `timestamp` is shifted into the site's time zone, and the visit's `firstActionTimestamp` is not."""
    timed = [(action, seconds) for action in listed if (seconds := _seconds(action.get("timestamp")))]
    if timed and (start := _seconds(visit.get("firstActionTimestamp"))):
        shift = round((min(seconds for _, seconds in timed) - start) / _ZONE_STEP_SECONDS) * _ZONE_STEP_SECONDS
        for action, seconds in timed:
            action["timestamp"] = seconds - shift


def _seconds(value: object) -> int:
    text = str(value)
    with suppress(ValueError, BadInput):
        return int(text if text.isdigit() else str(read_cell("time", text)))
    return 0
