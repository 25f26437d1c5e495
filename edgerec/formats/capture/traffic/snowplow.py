"""Reads Snowplow's enriched events in their own TSV, which has no header and no quoting."""

import re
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
_WIDTHS = range(max(PLACES.values()) + 1, _WIDTH + 1)
_HEADER = "app_id\tplatform\tetl_tstamp\tcollector_tstamp\tdvce_created_tstamp\tevent\t"
_starts_as_event = re.compile(r"(?:[^\t]*\t){3}[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][^\t]+\t[^\t]*\t[a-z_]*\t").match
_pick = itemgetter(*PLACES.values())


def is_event(line: str) -> bool:
    """Or the header that people put above them."""
    if line.startswith(_HEADER):
        return line.count("\t") == _WIDTH - 1 and line.endswith("\ttrue_tstamp")
    return line.count("\t") + 1 in _WIDTHS and bool(_starts_as_event(line))


def records(chunks: Iterable[Chunk], diagnostics: Diagnostics) -> Records:
    for number, line in numbered(chunks):
        cells = line.split("\t")
        if len(cells) < _WIDTHS.start or any(cells[_WIDTH:]):
            reason = f"the line has {len(cells)} fields, and an enriched event has {_WIDTH}"
            diagnostics.bad_line(number, BadInput("wrong cell count", reason))
        elif not line.startswith(_HEADER):
            yield number, dict(zip(PLACES, _pick(cells), strict=False))
