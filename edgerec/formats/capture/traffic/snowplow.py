"""Reads Snowplow's enriched events in their own TSV, which has no header and no quoting."""

from collections.abc import Iterable
from operator import itemgetter

from edgerec.domain.errors import BadInput
from edgerec.formats.capture.json_records import Records
from edgerec.formats.capture.lines import Chunk, numbered
from edgerec.formats.capture.reading import Diagnostics

# Those of the 131 fields that are read or are worth filtering by.
PLACES = {
    "app_id": 0, "platform": 1, "collector_tstamp": 3, "dvce_created_tstamp": 4, "event": 5, "event_id": 6,
    "name_tracker": 8, "user_id": 12, "user_ipaddress": 13, "domain_userid": 15, "network_userid": 17,
    "geo_country": 18, "geo_region": 19, "page_url": 29, "page_title": 30, "page_referrer": 31, "page_urlhost": 33,
    "page_urlpath": 35, "refr_medium": 44, "useragent": 77, "br_lang": 83, "dvce_type": 101, "derived_tstamp": 124,
    "event_name": 126,
}  # fmt: skip
_WIDTH = 131
# An editor may strip the tabs of the empty fields at the end.
_LEAST_WIDTH = max(PLACES.values()) + 1
_EVENTS = ("page_view", "page_ping", "struct", "unstruct", "transaction", "transaction_item")
_HEADER = "app_id\tplatform\tetl_tstamp\tcollector_tstamp\tdvce_created_tstamp\tevent\t"
_pick = itemgetter(*PLACES.values())


def is_event(line: str) -> bool:
    """Or the header that people put above them."""
    if line.startswith(_HEADER):
        return line.count("\t") == _WIDTH - 1 and line.endswith("\ttrue_tstamp")
    return len(cells := _cells(line)) >= _LEAST_WIDTH and cells[PLACES["event"]] in _EVENTS


def records(chunks: Iterable[Chunk], diagnostics: Diagnostics) -> Records:
    for number, line in numbered(chunks):
        cells = _cells(line)
        if not _LEAST_WIDTH <= len(cells) <= _WIDTH:
            reason = f"the line has {len(cells)} fields, and Snowplow's enriched event has {_WIDTH}"
            diagnostics.bad_line(number, BadInput("wrong cell count", reason))
        elif not line.startswith(_HEADER):
            yield number, dict(zip(PLACES, _pick(cells), strict=False))


def _cells(line: str) -> list[str]:
    is_all_quoted = line.startswith('"') and line.endswith('"')
    return line[1:-1].split('"\t"') if is_all_quoted else line.split("\t")
